loop { dismiss(summon("Wolf")); }
