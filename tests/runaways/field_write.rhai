loop { caster.hits -= 1; }
