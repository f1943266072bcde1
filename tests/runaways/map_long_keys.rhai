let s = "x";
for n in 0..13 { s += s; }
let m = #{};
for n in 0..100000000 { m[s + n] = n; }
