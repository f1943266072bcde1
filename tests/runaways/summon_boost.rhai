for n in 0..999 { summon("Wolf"); }
loop { for wolf in caster.summons { boost(wolf, "st", 1); } }
