//! The errors of `compile`.
