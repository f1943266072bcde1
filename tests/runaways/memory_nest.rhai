memory.a = [];
loop { memory.a = [memory.a]; }
