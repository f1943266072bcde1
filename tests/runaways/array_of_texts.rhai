let s = "x";
for n in 0..13 { s += s; }
let a = [];
loop { a.push(s + a.len()); }
