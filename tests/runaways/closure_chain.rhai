let f = || 0;
loop { let g = f; f = || g.call(); }
