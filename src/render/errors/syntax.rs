//! The errors of `syntax`.
