loop { end_spell(this_spell); }
