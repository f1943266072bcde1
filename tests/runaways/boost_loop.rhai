loop { boost(caster, "st", 1); }
