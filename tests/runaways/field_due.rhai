loop { this_spell.due += minutes(1); }
