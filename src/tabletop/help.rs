//! `help`. All that it says of a system comes from that system's own files.

use super::error::Attempt;
use super::line::Line;
use super::{Report, Section, Table};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::ir::{ActionId, Formula, KindId, Origin, Role, RuleId, Sort, Subject, SystemId};

/// A longer default or limit is left to its doc line.
const SHORT_FORMULA: usize = 24;

/// Each command's usage, what it does, and more for `help COMMAND`.
const COMMANDS: [(&str, &str, &str); 27] = [
    ("as NAME", "choose who acts", ""),
    (
        "quote ACTION",
        "all that is known before the dice",
        "It changes nothing. `quote PART field=value ...` tries a design for a part, such as a pool.",
    ),
    (
        "why VALUE",
        "the rules and lines behind a figure",
        "It reads the last action's values, or a field such as `Aldric.will`. Add `in full` for the conditions too.",
    ),
    ("again option=value", "the last action, corrected, on the same dice", "It also takes `on NAME` and `rolled N`."),
    (
        "odds [K times] ACTION",
        "exact odds; also `odds roll DICE`",
        "Join steps with `then`, as in `odds cast X then rest 10 min then cast X`, and repeat them all with `3 rounds of`. `for a, b` asks about your own values or conditions, and `exactly` gives fractions.",
    ),
    ("simulate N trials of ACTION", "the same by sampling", "It takes all that `odds` does."),
    (
        "compare ACTION under A vs B",
        "rules or options side by side",
        "Each of A and B is a set of rules, options, or both. `over FIELD=1..5` sweeps a field or option, `for a, b` says what to measure, and `to FILE.html` or `to FILE.csv` writes it out.",
    ),
    (
        "advise ACTION",
        "the options that nothing else beats",
        "`for highest a, lowest b` sets the goals, `if CONDITION` must be certain, and `over a, b` names the options to vary.",
    ),
    ("show [NAME]", "the table, or one character, spell or value", "`show all` leaves nobody out."),
    (
        "spells [WORD]",
        "search the spells, and see what can be cast",
        "`spells all` lists the library, `spells ready` what can be cast now, and `spells field=value` filters.",
    ),
    ("learn SPELL", "a short path to it from what is known", "It changes nothing."),
    ("wait [TIME]", "move the clock; alone, to what is due next", ""),
    ("rest [TIME]", "the same, with everyone resting", ""),
    (
        "end SPELL",
        "end a running spell",
        "Give its name, its name and `on TARGET`, or its number. `hooks=no` ends it without its hooks.",
    ),
    ("roll DICE", "roll dice", "Such as `3d6`, `4d6kh3` or `1d20+5 adv`. `help dice` has them all."),
    (
        "set FIELD = VALUE",
        "the GM's override of any field",
        "Such as `set Goblin 2.hits -= 2d6`. Setting the first field of a part that a character lacks gives it to them.",
    ),
    ("add [N] CREATURE", "creatures join the table", "It also brings back a character who was removed."),
    ("remove NAME", "someone leaves the table", "`remove all Goblin` removes every one."),
    ("rules [SYSTEM with ...]", "list or choose house rules", "Those that are not named are switched off."),
    (
        "write NAME",
        "keep the last improvisation as a spell",
        "It is added to the caster's file, or with `to FILE` to that one.",
    ),
    ("log [N]", "what has happened", "`log all` shows everything, and `log to FILE.md` writes it as Markdown."),
    ("undo [to N]", "take back commands, dice and all", "`undo to N` keeps the log up to number N."),
    ("redo", "put back what was undone", ""),
    ("reload", "take in edited files", "If they have errors, the old library stays."),
    (
        "expect CONDITION",
        "check something, as tests do",
        "`expect refused` holds if the command before was turned down.",
    ),
    ("help [TOPIC]", "a command, an action, `dice`, `character`, `spell`, `scene`, a system or a house rule", ""),
    ("quit", "leave", ""),
];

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

impl Table {
    pub(super) fn help(&self, line: Line) -> Attempt<Report> {
        let (program, topic) = (self.program(), Word::new(self.name_in(line)));
        let systems: Vec<SystemId> =
            self.actor().map_or_else(|| program.system_ids().collect(), |actor| vec![self.system_of(actor)]);
        if line.is_empty() {
            let mut commands = Section::new("Commands", "");
            COMMANDS.iter().for_each(|(usage, does, _)| commands.row([usage, does]));
            return Ok(systems
                .iter()
                .map(|&system| self.actions_section(system))
                .chain([commands])
                .collect::<Vec<_>>()
                .into());
        } else if let Some((usage, does, more)) =
            COMMANDS.iter().find(|command| command.0.split(' ').next() == Some(topic.as_str()))
        {
            return Ok(vec![Section::new(
                *usage,
                format!("{}{}. {more}", does[..1].to_uppercase(), &does[1..]).trim_end(),
            )]
            .into());
        }
        let about = |system: SystemId| {
            let declared = &program[system];
            let kinds = [declared.scene, declared.character, declared.spell]
                .into_iter()
                .chain(declared.kinds.values().copied());
            let mut sections: Vec<_> = declared
                .actions
                .get(&topic)
                .into_iter()
                .flatten()
                .map(|&action| self.action_section(action, None))
                .collect();
            sections
                .extend(kinds.filter(|&kind| program[kind].name == topic).map(|kind| self.kind_section(kind, None)));
            sections
        };
        let mut sections: Vec<Section> = systems.iter().flat_map(|&system| about(system)).collect();
        if sections.is_empty() {
            sections = program.system_ids().flat_map(about).collect();
        }
        for system in program.system_ids() {
            match program[system].variants.get(&topic) {
                _ if program[system].name == topic => sections.extend(self.reference(system, None)),
                Some(&variant) if program[variant].on => sections.extend(self.reference(system, Some(variant))),
                Some(&variant) => {
                    let mut rules = self.rules.clone();
                    rules[system.0 as usize] = self.library.complete_rules(system, &[program[variant].name]);
                    let mut table = Self::new(&self.library, 0);
                    table.switch_rules(rules)?;
                    sections.extend(table.reference(system, Some(variant)));
                }
                None => {}
            }
        }
        if topic == "dice" {
            sections.push(dice_section());
        }
        if sections.is_empty() {
            let problem = Problem::new(Code::UnknownName, format!("there is no help on `{topic}`")).at(line.span());
            return Err(problem.help("`help` lists the commands").suggest(topic.as_str(), self.help_topics()).into());
        }
        Ok(sections.into())
    }

    pub(super) fn help_topics(&self) -> Vec<&'static str> {
        let systems =
            self.program().systems.iter().flat_map(|system| {
                std::iter::once(&system.name).chain(system.variants.keys()).chain(system.kinds.keys())
            });
        self.verbs()
            .into_iter()
            .chain(["dice", "character", "spell", "scene"])
            .chain(systems.map(|name| name.as_str()))
            .collect()
    }

    fn usage(&self, action: ActionId) -> String {
        let action = &self.program()[action];
        let subject = match action.subject {
            Subject::Nothing => "",
            Subject::Spell { without: Some(field) } => &format!(" SPELL (with no {})", self.program()[field].name),
            Subject::Spell { .. } => " SPELL",
            Subject::Entry(..) => " [SPELL]",
        };
        format!(
            "{}{subject}{}",
            action.name,
            if action.has_one_target() {
                " on TARGET"
            } else if action.targets.is_some() {
                " [on TARGET]"
            } else {
                ""
            }
        )
    }

    fn actions_section(&self, system: SystemId) -> Section {
        let mut section = Section::new(
            format!("Actions of {}", self.rules_title(system)),
            "Add `option=value` to any of these, and `rolled 9` to use real dice.",
        );
        for action in self.program()[system].actions.values().filter_map(|actions| actions.first()) {
            section.row([&self.usage(*action), &self.program()[*action].doc]);
        }
        section
    }

    /// What a system, or one house rule, lets its users write and type.
    fn reference(&self, system: SystemId, origin: Origin) -> Vec<Section> {
        let (program, declared) = (self.program(), &self.program()[system]);
        let (name, doc) =
            origin.map_or((declared.name, &declared.doc), |variant| (program[variant].name, &program[variant].doc));
        let kinds =
            [declared.scene, declared.character, declared.spell].into_iter().chain(declared.kinds.values().copied());
        let kinds = kinds
            .filter(|&kind| program[kind].role != Role::Entry)
            .map(|kind| self.kind_section(kind, Some(origin)))
            .filter(|section| !section.rows.is_empty());
        let actions = declared
            .actions
            .values()
            .flatten()
            .map(|&action| (program[action].origin, self.action_section(action, Some(origin))));
        let actions =
            actions.filter(|(own, section)| *own == origin || !section.rows.is_empty()).map(|action| action.1);
        std::iter::once(Section::new(name.as_str(), doc)).chain(kinds).chain(actions).collect()
    }

    /// With `only`, what one system or house rule declares; otherwise all that is on.
    fn action_section(&self, action: ActionId, only: Option<Origin>) -> Section {
        let mut section = Section::new(self.usage(action), &self.program()[action].doc);
        self.program()[action].options.iter().for_each(|&option| self.describe_rule(option, only, &mut section));
        section
    }

    fn kind_section(&self, kind: KindId, only: Option<Origin>) -> Section {
        let (program, declared) = (self.program(), &self.program()[kind]);
        let title = declared.holder.map_or(declared.name.to_string(), |(holder, _)| {
            format!("{} \"Name\", in a {}", declared.name, program[holder].name)
        });
        let mut section = Section::new(title, &declared.doc);
        let is_told = |rule: &RuleId| {
            program[*rule].is_writable()
                || (only.is_none()
                    && matches!(program[*rule].sort, Sort::Holds(part) if program[part].role != Role::Entry))
        };
        program
            .visible(&declared.scope)
            .filter(is_told)
            .for_each(|field| self.describe_rule(field, only, &mut section));
        section
    }

    fn describe_rule(&self, id: RuleId, only: Option<Origin>, section: &mut Section) {
        let (program, rule) = (self.program(), &self.program()[id]);
        if !only.map_or(program.is_on(rule.definer), |only| rule.definer == only) {
            return;
        }
        let limit = |limit: &Option<Formula>| {
            limit.as_ref().map(|limit| self.text(limit.expr.span)).filter(|limit| limit.len() <= SHORT_FORMULA)
        };
        let range = match (limit(&rule.domain.low), limit(&rule.domain.high)) {
            (Some(low), Some(high)) => format!(", from {low} to {high}"),
            (Some(low), None) => format!(", at least {low}"),
            (None, Some(high)) => format!(", at most {high}"),
            (None, None) => String::new(),
        };
        let allowed = match rule.sort {
            Sort::Holds(_) => format!("See `help {}`.", rule.name),
            _ => format!("Takes {}{range}.", rule.domain.allowed(None, None, program).replace('`', "")),
        };
        let is_inherited = matches!((&rule.sort, rule.owner), (Sort::Option(Some(_)), crate::ir::Owner::Action(action)) if matches!(program[action].subject, Subject::Entry(..)));
        let default = rule.body.as_ref().map(|body| match (body.expr.constant(), self.text(body.expr.span)) {
            _ if is_inherited => " Default: as it was.".into(),
            (Some(value), _) => format!(" Default: {value}."),
            (_, formula) if formula.len() <= SHORT_FORMULA && rule.origin == rule.definer && !formula.contains('(') => {
                format!(" Default: {formula}.")
            }
            _ => String::new(),
        });
        let default =
            default.unwrap_or_else(|| if matches!(rule.sort, Sort::Holds(_)) { "" } else { " Needed." }.into());
        let from = program
            .house_rule(rule.definer)
            .filter(|_| only.is_none())
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        section.row([rule.name.as_str(), format!("{} {allowed}{default}{from}", rule.doc).trim()]);
    }
}
