fn same(x) { x }
let f = Fn("same");
loop { f = f.curry(f); }
