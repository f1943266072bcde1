let f = fraction(1, 3);
loop { f = f * f; }
