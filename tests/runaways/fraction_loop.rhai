loop { fraction(1, 3) + fraction(1, 7); }
