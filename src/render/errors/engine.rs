//! The errors of `engine`.
