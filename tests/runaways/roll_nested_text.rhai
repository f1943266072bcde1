let s = "(";
for n in 0..13 { s += s; }
roll(s);
