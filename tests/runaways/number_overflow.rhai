let n = 2;
loop { n *= n; }
