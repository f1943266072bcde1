//! The errors of `import`.
