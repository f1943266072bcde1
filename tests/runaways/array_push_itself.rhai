let a = [0];
loop { a.push(a); }
