loop { memory.a = memory; memory.b = memory; }
