//! Every integration test, in one binary.

mod campaign;
mod command_line;
mod errors;
mod files;
mod gurps_properties;
mod import;
mod import_real;
mod layers;
mod library_api;
mod limits;
mod manual;
mod odds;
#[cfg(unix)]
mod prompt;
#[cfg(unix)]
mod runaways;
mod spell_files;
mod support;
