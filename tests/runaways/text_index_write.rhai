let s = "x";
for n in 0..13 { s += s; }
loop { s[8000] = 'y'; }
