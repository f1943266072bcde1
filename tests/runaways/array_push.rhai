let a = [];
loop { a.push(0); }
