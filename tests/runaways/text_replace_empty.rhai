let s = "x";
for n in 0..13 { s += s; }
s.replace("", s);
