let s = "10000d6";
for n in 0..10 { s = s + "+" + s; }
loop { roll(s); }
