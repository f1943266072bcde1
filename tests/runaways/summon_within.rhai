for n in 0..999 { summon("Wolf"); }
loop { within(caster, miles(1)); }
