//! Every integration test, in one binary.

mod manual;
mod spell_files;
mod support;
