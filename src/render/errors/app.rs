//! The errors of `app`.
