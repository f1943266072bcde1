let m = #{};
for n in 0..100000000 { m[`${n}`] = n; }
