let s = "x";
for n in 0..13 { s += s; }
loop { s[0..1] = s; }
