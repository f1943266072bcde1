for n in range(0, 1, 0) {}
