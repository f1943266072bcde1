let a = [];
loop { a = [a, a]; }
