//! The errors of `command`.
