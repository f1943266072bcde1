let s = "x";
for n in 0..13 { s += s; }
let m = #{};
m[s] = 1;
loop { m[`${m}`] = m; }
