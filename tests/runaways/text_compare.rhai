let s = "x";
for n in 0..13 { s += s; }
let t = s + "y";
loop { s < t; }
