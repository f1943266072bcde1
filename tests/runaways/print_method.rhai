"to the terminal".print();
