let s = "x";
for n in 0..13 { s += s; }
let m = #{};
for n in 0..50 { m[s + n] = n; }
loop { m.keys(); m.values(); }
