fn same(x) { x }
let f = same;
loop { f = curry(f, f); }
