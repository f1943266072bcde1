loop { caster.knows["X"].skill; }
