sleep(5);
