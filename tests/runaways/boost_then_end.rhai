for n in 0..400 { boost(caster, "st", 1); }
end_spell(this_spell);
loop {}
