fn down(a) { let b = a; let c = a; down(a) }
let a = [0];
for n in 0..14 { a = a + a; }
down(a);
