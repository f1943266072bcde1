let a = [0];
for n in 0..14 { a = a + a; }
loop { caster.position = a; }
