//! Hooks: in Rhai, or refused in a build without the `hooks` feature.

#[cfg(not(feature = "hooks"))]
mod absent;
#[cfg(feature = "hooks")]
mod hooks;

#[cfg(not(feature = "hooks"))]
pub(crate) use absent::{Hooks, NoHooks};
#[cfg(feature = "hooks")]
pub(crate) use hooks::{Habit, HookError, HookLimit, Hooks, ScriptError};
