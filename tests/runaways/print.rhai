print("to the terminal");
