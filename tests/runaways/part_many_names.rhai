let s = "x";
for n in 0..13 { s += s; }
for n in 0..100000000 { caster.knows[s + n]; }
