//! What `help` says of each command.

use crate::command::Verb;

pub(super) struct About {
    pub usage: &'static str,
    /// One line, for the list of commands.
    pub does: &'static str,
    /// For `help COMMAND`.
    pub more: &'static str,
}

pub(super) fn about(verb: Verb) -> About {
    let (usage, does, more) = match verb {
        Verb::As => ("as NAME", "choose who acts", ""),
        Verb::Quote => (
            "quote ACTION",
            "all that is known before the dice",
            "It changes nothing. `quote PART field=value ...` tries a design for a part, such as a pool.",
        ),
        Verb::Why => (
            "why VALUE",
            "the rules and lines behind a figure",
            "It reads the last action's values, or a field such as `Aldric.will`. Add `in full` for the conditions too.",
        ),
        Verb::Again => (
            "again option=value",
            "the last action, corrected, on the same dice",
            "It also takes `on NAME` and `rolled N`.",
        ),
        Verb::Odds => (
            "odds [K times] ACTION",
            "exact odds; also `odds roll DICE`",
            "Join steps with `then`, as in `odds cast X then rest 10 min then cast X`, and repeat them all with `3 rounds of`. A step may start with `as NAME`, and end with `if CONDITION` or `until CONDITION`. `for a, b` asks about your own values, conditions and totals such as `sum(x)`, and `exactly` gives fractions.",
        ),
        Verb::Simulate => ("simulate N trials of ACTION", "the same by sampling", "It takes all that `odds` does."),
        Verb::Compare => (
            "compare ACTION under A vs B",
            "rules or options side by side",
            "Each of A and B is a set of rules, options, or both; or write `with and without HOUSE_RULE`, or `ACTION vs ACTION`. `over FIELD=1..5` sweeps a field or option, `for a, b` says what to measure, and `to FILE.html` or `to FILE.csv` writes it out.",
        ),
        Verb::Advise => (
            "advise ACTION",
            "the options that nothing else beats",
            "`for highest a, lowest b` sets the goals, `if CONDITION` must be certain, and `over a, b` names the options to vary.",
        ),
        Verb::Show => ("show [NAME]", "the table, or one character, spell or value", "`show all` leaves nobody out."),
        Verb::Spells => (
            "spells [WORD]",
            "search the spells, and see what can be cast",
            "`spells all` lists the library, `spells ready` what can be cast now, and `spells field=value` filters.",
        ),
        Verb::Learn => ("learn SPELL", "a short path to it from what is known", "It changes nothing."),
        Verb::Wait => ("wait [TIME]", "move the clock; alone, to what is due next", ""),
        Verb::Rest => ("rest [TIME]", "the same, with everyone resting", ""),
        Verb::End => (
            "end SPELL",
            "end a running spell",
            "Give its name, its name and `on TARGET`, or its number. `end all` ends everyone's. `hooks=no` ends it without its hooks.",
        ),
        Verb::Roll => ("roll DICE", "roll dice", "Such as `3d6`, `4d6kh3` or `1d20+5 adv`. `help dice` has them all."),
        Verb::Set => (
            "set FIELD = VALUE",
            "the GM's override of any field",
            "Such as `set Goblin 2.hits -= 2d6`. Setting the first field of a part that a character lacks gives it to them.",
        ),
        Verb::Reset => {
            ("reset FIELD", "give a field back to the sheet", "`reset NAME` does so for all of a character's.")
        }
        Verb::Add => (
            "add [N] CREATURE",
            "creatures join the table",
            "`as NAME` names one, and `field=value` changes it. With fields, it need not be in any file: `add Bandit st=12`. It also brings back a character who was removed.",
        ),
        Verb::Give => (
            "give NAME KIND PART",
            "a character gains an item, a spell or another part",
            "Add `field=value` for each field. `help character` lists the kinds.",
        ),
        Verb::Take => ("take NAME KIND PART", "a character loses one", ""),
        Verb::Note => ("note TEXT", "put a line in the log", ""),
        Verb::Remove => ("remove NAME", "someone leaves the table", "`remove all Goblin` removes every one."),
        Verb::Rules => {
            ("rules [SYSTEM with ...]", "list or choose house rules", "Those that are not named are switched off.")
        }
        Verb::Write => (
            "write NAME",
            "keep the last improvisation as a spell",
            "It is added to the caster's file, or with `to FILE` to that one.",
        ),
        Verb::Log => {
            ("log [N]", "what has happened", "`log all` shows everything, and `log to FILE.md` writes it as Markdown.")
        }
        Verb::Undo => ("undo [to N]", "take back commands, dice and all", "`undo to N` keeps the log up to number N."),
        Verb::Redo => ("redo", "put back what was undone", ""),
        Verb::Reload => ("reload", "take in edited files", "If they have errors, the old library stays."),
        Verb::Expect => (
            "expect CONDITION",
            "check something, as tests do",
            "`expect refused` holds if the command before was turned down.",
        ),
        Verb::Help => (
            "help [TOPIC]",
            "a command, an action, `dice`, `character`, `spell`, `scene`, a system or a house rule",
            "",
        ),
        Verb::Quit => ("quit", "leave", ""),
    };
    About { usage, does, more }
}
