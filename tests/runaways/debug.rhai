debug("to the terminal");
