let row = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]";
let loops = `a in ${row}`;
for n in 0..12 { loops += `, b${n} in ${row}`; }
roll(`count(each ${loops} where a < 0)`);
