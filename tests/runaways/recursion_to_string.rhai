fn to_string(x) { `${x}` }
loop { to_string(#{}); }
