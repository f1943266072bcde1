1 / (caster.st - caster.st);
