loop { summon("Wolf"); }
