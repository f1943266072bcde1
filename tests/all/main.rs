//! Every integration test, in one binary.

mod authoring;
mod campaign;
mod command_line;
mod corrections;
mod dice;
mod edited_games;
mod editor;
mod endless_play;
mod errors;
mod fights;
mod files;
mod formatting;
mod forms;
mod freeform;
mod gurps_properties;
mod honest_odds;
mod hooks;
mod ide;
mod import;
mod import_magery;
mod import_real;
mod language_server;
mod layers;
mod library_api;
mod limit_cases;
mod limits;
mod manual;
mod odds;
mod own_names;
#[cfg(unix)]
mod prompt;
mod random_systems;
#[cfg(unix)]
mod runaways;
mod saved_values;
mod spell_files;
mod support;
mod temporary_changes;
mod typing;
mod unusual_systems;
