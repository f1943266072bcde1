//! `help` in words.

use super::commands::{About, about};
use crate::base::diagnostic::series;
use crate::command::Verb;
use crate::report::{Form, Input, InputKind, Member, MemberKind, Section, Subject, Targets, Topic, Usage};

/// Each way to write dice, and what it means.
const DICE: [(&str, &str); 24] = [
    ("3d6, d20, 3d", "dice, added up; six sides unless stated"),
    ("d%, d00; 4dF", "1 to 100; Fate dice"),
    ("(n)d6, 2d(n + 2)", "a formula for the count, or for the sides"),
    ("2d[0, 0, 1, 2], d[0..9]", "listed faces"),
    ("6dx2, 1d20 mod 3", "multiplied; the remainder"),
    ("4d6kh3, 2d20kl", "keep the highest or lowest: one, unless stated"),
    ("4d6dl1, 4d6dh1", "drop the lowest or highest"),
    ("{1d8!, 1d6!}kh1", "keep or drop among totals"),
    ("1d20+5 adv, 1d20 dis", "roll the d20 twice, and keep the better or worse"),
    ("2d6ro FACES", "reroll once; with no FACES, the lowest"),
    ("2d6rr FACES", "reroll until another face shows"),
    ("8d6min2, 8d6max5", "each die counts as at least 2; at most 5"),
    ("d6!, d10! FACES", "explode: roll again and add, 9 times at most"),
    ("d6! up to 3 times, 3d6xo", "another limit; a limit of 1"),
    ("5d6!!", "explode, and stay one die even when counted"),
    ("d6!p", "the same, with each further roll worth 1 less"),
    ("5d10 counting 8..", "how many dice show those faces; also `5d10cs>=8`"),
    ("5d10 counting 8.., 1", "several counts, as a list"),
    ("5d10cs>=8df=1", "a count, less one for each 1"),
    ("8d6sa, 8d6sd", "sort the faces on the receipt, up or down"),
    ("highest(2d20)", "list functions see the kept faces"),
    ("8d6[fire], 8d6 # fireball", "labels, which change no figure"),
    ("1d8+3 slashing, 6d(2) cr", "after `roll`, bare words are labels too"),
    ("rolled 9, rolled [3 4 2]", "real dice: a total, or each face"),
];

fn dice_section() -> Section {
    let about = "FACES is `9`, `=9`, `>=9`, `>8`, `<=2` or `<3`, and touches its dice: `2d6ro<3`. \
        What tools read in two ways is refused, with both readings.";
    let mut section = Section::new("Dice", about);
    for (written, meaning) in DICE {
        section.row([written, meaning]);
    }
    section
}

pub(super) fn section(topic: &Topic) -> Section {
    match topic {
        Topic::Commands { shadowed } => commands(shadowed),
        Topic::Command { name } => name.parse().map(command).unwrap_or_default(),
        Topic::Dice => dice_section(),
        Topic::Actions { rules, actions } => {
            let how = "Add `option=value` to any of these, and `rolled 9` to use real dice.";
            let mut section = Section::new(format!("Actions of {rules}"), how);
            for action in actions {
                section.row([&usage(action), &action.doc]);
            }
            section
        }
        Topic::Rules { name, doc } => Section::new(name, doc),
        Topic::Action(Form { usage: action, inputs }) => with_inputs(Section::new(usage(action), &action.doc), inputs),
        Topic::Decisions { action, decisions } => {
            let how = "To answer one beforehand, type it like an option.";
            with_inputs(Section::new(format!("Decisions of {action}"), how), decisions)
        }
        Topic::Outline { action, members } => outline(action, members),
        Topic::Kind { name, holder, doc, fields } => {
            let title = holder.as_ref().map_or(name.clone(), |holder| format!("{name} \"Name\", in a {holder}"));
            with_inputs(Section::new(title, doc), fields)
        }
    }
}

/// A member that has nothing to say of itself shares a row with the others of its kind.
fn outline(action: &str, members: &[Member]) -> Section {
    let how = format!("A house rule edits these by name, inside `in {action} {{ }}`.");
    let mut section = Section::new(format!("Rules of {action}"), how);
    let kinds = [
        (MemberKind::Rule, "", "other rules"),
        (MemberKind::Value, "", "from its steps"),
        (MemberKind::Check, "check ", "checks"),
        (MemberKind::Step, "step ", "steps"),
    ];
    for (kind, keyword, heading) in kinds {
        let of_kind = || members.iter().filter(|member| member.kind == kind);
        let has_own_row = |member: &Member| match kind {
            // Their order matters.
            MemberKind::Check | MemberKind::Step => of_kind().any(|member| !member.doc.is_empty()),
            _ => !member.doc.is_empty() || !member.terms.is_empty(),
        };
        let mut plain = Vec::new();
        for member in of_kind() {
            let from = super::phrases::from(member.house_rule.as_deref());
            if !has_own_row(member) {
                plain.push(format!("{}{from}", member.name));
                continue;
            }
            let terms = match member.terms.as_slice() {
                [] => String::new(),
                terms => format!(" Terms: {}.", terms.join(", ")),
            };
            section.row([&format!("{keyword}{}", member.name), format!("{}{terms}{from}", member.doc).trim()]);
        }
        if !plain.is_empty() {
            let heading = if section.rows.is_empty() { heading.trim_start_matches("other ") } else { heading };
            section.row([heading, &plain.join(", ")]);
        }
    }
    section
}

fn commands(shadowed: &[String]) -> Section {
    let mut section = Section::new("Commands", "");
    if !shadowed.is_empty() {
        let typed = series(shadowed.iter().map(|name| format!("`/{name}`")), "and");
        section.text = format!("Where an action has the same name, the command is typed {typed}.");
    }
    for About { usage, does, .. } in Verb::all().map(about) {
        section.row([usage, does]);
    }
    section
}

fn command(verb: Verb) -> Section {
    let About { usage, does, more } = about(verb);
    let (first, rest) = does.split_at(1);
    Section::new(usage, format!("{}{rest}. {more}", first.to_uppercase()).trim_end())
}

fn usage(usage: &Usage) -> String {
    let subject = match &usage.subject {
        Subject::Nothing => String::new(),
        Subject::Spell => " SPELL".into(),
        Subject::SpellWithout(field) => format!(" SPELL (with no {field})"),
        Subject::Record => " [SPELL]".into(),
    };
    let targets = match usage.targets {
        Targets::Nobody => "",
        Targets::One => " on TARGET",
        Targets::Any => " [on TARGET]",
    };
    format!("{}{subject}{targets}", usage.action)
}

fn with_inputs(mut section: Section, inputs: &[Input]) -> Section {
    for input in inputs {
        section.row([&input.name, &described(input)]);
    }
    section
}

fn described(input: &Input) -> String {
    let range = match (&input.low, &input.high) {
        (Some(low), Some(high)) => format!(", from {low} to {high}"),
        (Some(low), None) => format!(", at least {low}"),
        (None, Some(high)) => format!(", at most {high}"),
        (None, None) => String::new(),
    };
    let takes = match input.kind {
        InputKind::Parts => format!("See `help {}`.", input.name),
        _ => format!("Takes {}{range}.", input.takes),
    };
    let default = match &input.default {
        _ if input.is_required => " Needed.".into(),
        _ if input.is_inherited => " Default: as it was.".into(),
        Some(default) => format!(" Default: {default}."),
        None => String::new(),
    };
    format!("{} {takes}{default}{}", input.doc, super::phrases::from(input.house_rule.as_deref())).trim().into()
}
