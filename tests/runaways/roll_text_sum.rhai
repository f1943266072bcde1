let s = "1";
for n in 0..10 { s = s + "+" + s; }
loop { roll(s); }
