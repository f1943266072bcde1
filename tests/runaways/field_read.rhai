loop { caster.conscious; }
