fraction(1, 0);
