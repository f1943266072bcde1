//! Serves several tables from one compiled library, each on a thread of its own.
//! Standard input stands in for the chat: each line is `CHANNEL: COMMAND`.

use spellwright::render::{self, Look};
use spellwright::{Library, Table};
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc::{Receiver, channel};

fn serve(name: &str, library: &Library, commands: Receiver<String>) {
    let mut table = Table::new(library, RandomState::new().hash_one(name));
    for command in commands {
        let reply = match table.command(&command) {
            Ok(report) => render::text(&report, Look::Plain),
            Err(error) => render::error(&error, Look::Plain),
        };
        // A real bot would add `table.take_unsaved()` to its store here, and start from `Table::open`.
        print!("[{}] {reply}", render::clean(name));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = &Library::demo().map_err(|errors| render::diagnostics(&errors, Look::Plain))?;
    std::thread::scope(|threads| {
        let mut channels = HashMap::new();
        for line in std::io::stdin().lines() {
            let line = line?;
            let Some((name, command)) = line.split_once(':') else { continue };
            let table = channels.entry(name.to_owned()).or_insert_with_key(|name| {
                let (name, (sender, commands)) = (name.clone(), channel());
                threads.spawn(move || serve(&name, library, commands));
                sender
            });
            table.send(command.to_owned())?;
        }
        Ok(())
    })
}
