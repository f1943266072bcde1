let a = [0];
loop { a[0] = a; }
