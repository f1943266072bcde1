let s = "x";
loop { s = `${s}${s}`; }
