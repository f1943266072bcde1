fn fan(n) { if n > 0 { for i in 0..10 { fan(n - 1); } } }
fan(14);
