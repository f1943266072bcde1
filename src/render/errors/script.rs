//! The errors of `script`.
