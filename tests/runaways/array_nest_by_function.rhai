fn wrap(a) { [[[[[[[[a]]]]]]]] }
let a = [];
loop { a = wrap(wrap(wrap(a))); }
