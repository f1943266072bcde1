let s = "";
loop { s += 'x'; }
