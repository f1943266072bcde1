loop { caster.st += 1; }
