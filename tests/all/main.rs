//! Every integration test, in one binary.

mod authoring;
mod campaign;
mod command_line;
mod dice;
mod editor;
mod errors;
mod files;
mod formatting;
mod gurps_properties;
mod import;
mod import_real;
mod language_server;
mod layers;
mod library_api;
mod limit_cases;
mod limits;
mod manual;
mod odds;
#[cfg(unix)]
mod prompt;
mod random_systems;
#[cfg(unix)]
mod runaways;
mod spell_files;
mod support;
