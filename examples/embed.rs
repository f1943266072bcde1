//! The least that a program needs in order to cast.

use spellwright::{Action, Library, Table, render};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Library::demo().map_err(|errors| render::diagnostics(&errors, render::Look::Plain))?;
    let mut table = Table::new(&library, 42);
    table.command("as Aldric")?;
    let receipt = table.act_on(&Action::new("cast").spell("Shield").on("Brenna").option("bonus", 2))?;
    print!("{}", render::text(&receipt, render::Look::Plain));
    println!("The saved game is {} bytes.", table.save().len());
    Ok(())
}
