let s = "x";
for n in 0..13 { s += s; }
for n in 0..100000000 { memory[s + n] = n; }
