let s = "x";
for n in 0..13 { s += s; }
loop { s.to_upper().to_lower(); }
