let a = [0];
loop { a.append(a); }
