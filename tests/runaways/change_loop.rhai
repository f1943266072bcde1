for n in 0..100000000 { change(caster, "st", n); }
