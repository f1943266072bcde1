"loop {}".eval();
