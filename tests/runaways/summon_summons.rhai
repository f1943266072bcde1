for n in 0..999 { summon("Wolf"); }
loop { caster.summons; }
