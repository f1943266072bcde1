//! An action from start to finish: its options, its checks, its steps.

use super::{Fault, FaultKind, Outcome, Run};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, SheetId, Value, Word};
use crate::ir::{ActionId, Domain, Op, Program, RuleId, Sort, Subject, slot};

/// An action with everything that was typed for it, resolved.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Call {
    pub action: ActionId,
    pub caster: RecordId,
    pub spell: Option<SheetId>,
    pub subject: Option<RecordId>,
    /// `none` or a list.
    pub targets: Value,
    pub options: Vec<(RuleId, Value)>,
    pub choices: Vec<(Word, Value)>,
    /// The clock set it off.
    pub unasked: bool,
}

/// What `name=value` sets: an option, a choice of the spell, or both where they share a name.
#[derive(Clone, Copy)]
pub(crate) struct Choosable {
    name: Word,
    pub option: Option<RuleId>,
    pub is_choice: bool,
}

impl Call {
    pub fn choosable<'p>(&self, program: &'p Program, name: Word) -> Option<(Choosable, &'p Domain)> {
        let spell = self.spell.map(|spell| &program[spell]).filter(|spell| spell.action == Some(self.action));
        let choice = spell.and_then(|spell| spell.choices.iter().find(|choice| choice.name == name));
        let option = program[self.action].options.iter().copied().find(|&option| program[option].name == name);
        let domain = choice.map(|choice| &choice.domain).or(option.map(|option| &program[option].domain))?;
        Some((Choosable { name, option, is_choice: choice.is_some() }, domain))
    }

    pub fn choose(&mut self, Choosable { name, option, is_choice }: Choosable, value: Value) {
        if is_choice {
            self.choices.retain(|earlier| earlier.0 != name);
            self.choices.push((name, value.clone()));
        }
        self.options.retain(|earlier| Some(earlier.0) != option);
        self.options.extend(option.map(|option| (option, value)));
    }
}

impl Run<'_> {
    #[inline]
    pub fn perform(&mut self, call: &Call) -> Outcome<()> {
        self.begin(call)?;
        self.run(&self.program()[call.action].steps)?;
        self.conclude()
    }

    /// Sets the frame, with no checks. The action's rules can then be read.
    #[inline]
    pub fn open(&mut self, call: &Call) {
        let (program, machine) = (self.program(), &mut *self.machine);
        let frame = &mut machine.frame;
        (frame.action, frame.caster, frame.spell, frame.subject) =
            (Some(call.action), call.caster, call.spell, call.subject);
        (frame.running, frame.unasked, frame.opened) = (None, call.unasked, machine.state.journal.len());
        frame.targets.clone_from(&call.targets);
        if !(frame.choices.is_empty() && call.choices.is_empty()) {
            frame.choices.clone_from(&call.choices);
        }
        frame.cells.resize_with(program[call.action].cells.len(), || None);
        frame.cells.iter_mut().for_each(|cell| *cell = None);
        frame.typed.clear();
        for (option, value) in &call.options {
            frame.typed.push(*option);
            frame.cells[program[*option].slot] = Some(value.clone());
        }
        if let Some(entry) = call.subject {
            frame.spell = machine.state.value(entry, slot::SPELL).sheet();
            if program[call.action].targets.is_none() {
                frame.targets = machine.state.value(entry, slot::SUBJECTS).clone();
            }
            self.machine.frame.running = self.is_spell_entry(entry).then_some(entry);
        }
    }

    /// All that comes before the dice: the action is refused, or it may go ahead.
    #[inline]
    pub fn begin(&mut self, call: &Call) -> Outcome<()> {
        let action = &self.program()[call.action];
        self.open(call);
        if action.has_one_target() && call.targets.items().len() != 1 {
            return Err(Fault::refused(
                Problem::new(Code::OneTarget, format!("`{}` needs one target", action.name))
                    .help("name them with `on NAME`"),
            ));
        }
        let chosen = call.spell.map_or(Ok(()), |spell| self.complete_choices(spell, call.action));
        match chosen.and_then(|()| self.check_options(call)) {
            Ok(()) => self.run(&action.checks),
            Err(fault) => Err(self.likelier_cause(call, fault)?),
        }
    }

    /// A check that refuses whatever is chosen comes before a question about a choice. And a limit that cannot be
    /// worked out usually rests on something that a check refuses in plain words.
    #[cold]
    fn likelier_cause(&mut self, call: &Call, fault: Box<Fault>) -> Outcome<Box<Fault>> {
        let program = self.program();
        // A check would read such an option's own default, and not what is still to be chosen.
        let stands_in = |name: Word| {
            let option = program.value(call.action, name).map(|option| &program[option]);
            let is_written = |field: RuleId| call.spell.is_some_and(|spell| self.is_written(spell, field));
            option.is_some_and(|option| {
                option.body.is_some() && !matches!(option.sort, Sort::Option(Some(field)) if is_written(field))
            })
        };
        match fault.kind {
            FaultKind::Broken | FaultKind::MetNone => {}
            FaultKind::Missing(name) if !stands_in(name) => {}
            _ => return Ok(fault),
        }
        let checks = &program[call.action].checks.code;
        let mut at = 0;
        while let Some(instruction) = checks.get(at) {
            at = match (self.execute(instruction), &instruction.op) {
                (Ok(next), _) => next.after(at),
                (Err(halt), _) if halt.kind == FaultKind::Halted => return Err(halt),
                (Err(_), Op::JumpUnless(_, past)) => *past,
                (Err(refusal), _) if refusal.kind == FaultKind::Refused => return Ok(refusal),
                (Err(_), _) => at + 1,
            };
        }
        Ok(fault)
    }

    /// All that comes after the last step.
    #[inline]
    pub fn conclude(&mut self) -> Outcome<()> {
        let frame = &self.machine.frame;
        if frame.spell.is_none()
            && frame.running.is_none()
            && frame.action.is_none_or(|action| self.program()[action].handlers.is_empty())
        {
            return Ok(());
        }
        self.conclude_fully()
    }

    fn conclude_fully(&mut self) -> Outcome<()> {
        let frame = &self.machine.frame;
        let casts = frame.spell.is_none_or(|spell| self.program()[spell].action == frame.action);
        if casts {
            self.fire("always", None)?;
        } else {
            // A spell's own `always` belongs to its cast, not to each later action on it.
            let spell = self.machine.frame.spell.take();
            let fired = self.fire("always", None);
            self.machine.frame.spell = spell;
            fired?;
        }
        if let Some(entry) = self.machine.frame.running.filter(|&entry| Some(entry) != self.machine.frame.subject) {
            self.complete_memory(entry)?;
            self.handlers_of(entry).iter().try_for_each(|handler| self.tick_interval(handler).map(drop))?;
            self.keep_or_forget(entry);
        }
        Ok(())
    }

    fn complete_choices(&mut self, spell: SheetId, action: ActionId) -> Outcome<()> {
        let sheet = &self.program()[spell];
        for choice in sheet.choices.iter().filter(|_| sheet.action == Some(action)) {
            let typed =
                self.machine.frame.choices.iter().find(|typed| typed.0 == choice.name).map(|typed| typed.1.clone());
            let value = match (typed, &choice.default) {
                (Some(typed), _) => typed,
                (None, Some(default)) => {
                    let value = self.value(default)?;
                    self.machine.frame.choices.push((choice.name, value.clone()));
                    value
                }
                (None, None) => {
                    return Err(self.missing(&sheet.name, choice.name, &choice.domain, choice.hint.as_deref()));
                }
            };
            self.admit(choice.name, &choice.domain, &value)?;
        }
        Ok(())
    }

    #[inline]
    fn check_options(&mut self, call: &Call) -> Outcome<()> {
        let program = self.program();
        for (option, value) in &call.options {
            if !value.as_whole().is_some_and(|whole| program[*option].domain.plainly_allows(whole)) {
                self.admit(program[*option].name, &program[*option].domain, value)?;
            }
        }
        for &option in &program[call.action].required {
            self.cell(option)?;
        }
        Ok(())
    }

    #[inline]
    fn admit(&mut self, name: Word, domain: &Domain, value: &Value) -> Outcome<()> {
        match self.objection(domain, value)? {
            None => Ok(()),
            Some(allowed) => {
                let problem =
                    Problem::new(Code::OutOfRange, format!("{name} is {}, and must be {allowed}", self.written(value)));
                Err(Fault::refused(problem.maybe_help(self.example(name, domain, value.amount()))))
            }
        }
    }

    /// Something allowed to type instead, as near as may be to `wanted`.
    #[cold]
    fn example(&mut self, name: Word, domain: &Domain, wanted: Option<crate::base::value::Number>) -> Option<String> {
        let [low, high] = self.limits(domain).ok()?;
        let measure = domain.ty.shape.measure().unwrap_or(crate::base::value::Measure::Plain);
        let nearest = high.filter(|&high| wanted.is_some_and(|wanted| wanted > high)).or(low).or(high);
        let listed = domain.only.first().cloned().or(domain.ty.words.first().copied().map(Value::Word));
        let example = nearest
            .map(|amount| Value::Amount(amount, measure))
            .or(listed)
            .map_or("...".into(), |value| value.to_string());
        Some(format!("write it like `{name}={example}`"))
    }

    #[cold]
    fn missing(&mut self, asker: &str, name: Word, domain: &Domain, hint: Option<&str>) -> Box<Fault> {
        let [low, high] = self.limits(domain).unwrap_or_default();
        let hint = hint.map(|hint| format!(" ({hint})")).unwrap_or_default();
        let problem = Problem::new(
            Code::MissingOption,
            format!("{asker} needs `{name}`: {}{hint}", domain.allowed(low, high, self.program())),
        );
        Fault::new(FaultKind::Missing(name), problem.maybe_help(self.example(name, domain, None)))
    }

    /// An option that was not typed: what the spell or entry has for it, or else its default.
    pub(super) fn default_of(&mut self, option: RuleId, inherited: Option<RuleId>) -> Outcome<Value> {
        let (program, frame) = (self.program(), &self.machine.frame);
        let (rule, action) = (&program[option], &program[frame.action.unwrap_or_default()]);
        let source = match (action.subject, inherited) {
            (Subject::Entry(..), Some(_)) => frame.subject.map(Value::Record),
            (_, Some(field)) => {
                frame.spell.filter(|&spell| program[spell].setting(program[field].slot).is_some()).map(Value::Sheet)
            }
            _ => None,
        };
        match (source.zip(inherited), &rule.body) {
            (Some((source, field)), _) => {
                let value = self.get(&source, field)?;
                self.admit(rule.name, &rule.domain, &value).map(|()| value)
            }
            (None, Some(default)) => self.value(default),
            (None, None) => Err(self.missing(&format!("`{}`", action.name), rule.name, &rule.domain, None)),
        }
    }

    /// The options and choices that were typed, for a receipt's first line.
    pub fn typed_options(&self, call: &Call) -> Vec<(Word, Value)> {
        let options = call.options.iter().map(|(option, value)| (&self.program()[*option], value));
        let options = options.filter(|(rule, _)| {
            matches!(rule.sort, Sort::Option(_)) && call.choices.iter().all(|choice| choice.0 != rule.name)
        });
        call.choices.iter().cloned().chain(options.map(|(rule, value)| (rule.name, value.clone()))).collect()
    }
}
