fn down() { down!() }
down!();
