let a = [0];
loop { a += a; }
