eval("loop {}");
