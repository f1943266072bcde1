//! Every stated limit. `docs/limits.md` lists them for users.

/// Bytes in one source file.
pub const SOURCE_BYTES: usize = 32 << 20;
/// Bytes in one file to import.
pub const IMPORT_BYTES: usize = 64 << 20;
/// Brackets, blocks and expressions inside one another.
pub const NESTING: usize = 64;
/// Terms in one expression.
pub const TERMS: usize = 2_000;
/// Depth of an expression together with the rules that it reads. Keeps evaluation on the stack.
pub const RULE_DEPTH: usize = 2_500;
/// Statements in a library once procedures are written out where they are used.
pub const STATEMENTS: usize = 1_000_000;
/// Dice in one roll.
pub const DICE: i64 = 10_000;
/// Sides of one die.
pub const SIDES: i64 = 1_000_000;
/// Times that one die may explode.
pub const EXPLOSIONS: i64 = 100;
/// Dice times sides, explosions included, in a term that rerolls until a face fits.
pub const REROLLS: usize = 1_000_000;
/// Formulas inside one another in dice that are not rolled yet, such as `max(1, min(10, 3d6))`.
pub const DICE_NESTING: usize = 16;
/// Items in a list that a rule or hook makes.
pub const LIST_ITEMS: usize = 100_000;
/// Bytes in a text that a rule or hook makes.
pub const TEXT_BYTES: usize = 65_536;
/// Steps of work in one command.
pub const WORK: u64 = 50_000_000;
/// Actions, hooks and endings that set one another off.
pub const CHAIN: usize = 32;
/// Creatures that play has added to the table.
pub const CREATURES: usize = 10_000;
/// Operations in one hook.
pub const HOOK_OPERATIONS: u64 = 1_000_000;
/// Bytes that one hook may make or copy, in all.
pub const HOOK_BYTES: usize = 64 << 20;
/// Bytes of text in one value of a hook.
pub const HOOK_TEXT: usize = 16_384;
/// Bytes in one text or name as it is written in a hook.
pub const HOOK_LITERAL: usize = 512;
/// Items in one array or map of a hook.
pub const HOOK_ITEMS: usize = 20_000;
/// A hook's functions calling one another.
pub const HOOK_CALLS: usize = 16;
/// Creatures that one hook summons.
pub const HOOK_SUMMONS: usize = 1_000;
/// Multiplications spent on the exact spread of one term of dice.
pub const SPREAD_WORK: u64 = 30_000_000;
/// Steps of work, and values kept, for one exact answer. Past it, odds are sampled.
pub const ODDS_WORK: usize = 100_000_000;
/// Fields that odds chart unasked.
pub const FIELDS_CHARTED: usize = 24;
/// Trials when exact odds fall back to sampling.
pub const FALLBACK_TRIALS: usize = 100_000;
/// Actions in all when exact odds fall back to sampling; a long sequence gets fewer trials.
pub const FALLBACK_PLAYS: usize = 2_000_000;
/// Actions in a row in one question.
pub const PLAYS: usize = 100_000;
/// Turns of an `until` with no limit, in one trial of a sample.
pub const TRIES: usize = 1_000;
/// Actions in all the trials of one simulation.
pub const SIMULATED_PLAYS: usize = 1_000_000_000;
/// Points in one sweep.
pub const SWEEP: usize = 10_000;
/// Sets of options that `advise` tries.
pub const ADVICE: usize = 300_000;
/// Diagnostics printed for one run; the rest are counted.
pub const DIAGNOSTICS_SHOWN: usize = 100;
/// Misspelled names in a library that get a suggestion. Each looks through every name.
pub const SUGGESTIONS: usize = 100;
