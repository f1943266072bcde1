let a = [];
loop { a = [a]; }
