let a = [];
for n in 0..1000 { a = [a]; }
memory.a = a;
