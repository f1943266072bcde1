//! The errors of `library`.
