caster.hits -= 1;
exit();
