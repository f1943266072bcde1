//! An action's options as they now stand. Whatever lists an option's values does it here: `Table::form`, completion,
//! `advise`, `compare`, offers and the spell list.

use crate::base::code::Code;
use crate::base::value::{Measure, RecordId, SheetId, Value, Word};
use crate::engine::{Call, Choosable, FaultKind, Outcome, Run, if_known};
use crate::ir::{
    Choice, Decision, DecisionId, Domain, ExprKind, KindId, Owner, Pattern, Program, Role, RuleId, Shape, Subject,
};

/// A range of more whole numbers than this is typed, and not picked from.
pub(crate) const FEW: i64 = 24;

/// What `name=value` can set: an option of the action, a choice of its spell, or both.
#[derive(Clone, Copy)]
pub(crate) struct Parameter<'p> {
    pub name: Word,
    pub domain: &'p Domain,
    pub choice: Option<&'p Choice>,
    choosable: Choosable,
}

/// The spell's choices, then the action's options.
pub(crate) fn parameters<'p>(program: &'p Program, call: &Call) -> Vec<Parameter<'p>> {
    let choices = call.spell.iter().flat_map(|&spell| &program[spell].choices).map(|choice| choice.name);
    let options = program[call.action].options.iter().map(|&option| program[option].name);
    let names: indexmap::IndexSet<Word> = choices.chain(options).collect();
    names.into_iter().filter_map(|name| Parameter::named(program, call, name)).collect()
}

/// The places where a command may meet a decision: its own steps and effects, and whatever those set off.
pub(crate) fn decisions<'p>(
    program: &'p Program,
    call: Option<&Call>,
) -> impl Iterator<Item = (DecisionId, &'p Decision)> + use<'p> {
    let action = call.map(|call| call.action);
    let may_be_met = move |(_, decision): &(DecisionId, &Decision)| {
        let place = &decision.surroundings;
        let is_step = place.action.is_some() && !place.is_in_effect;
        match (action, place.action) {
            (Some(action), own) => program[action].system == place.system && (!is_step || own == Some(action)),
            // The clock may set off an action on a running spell or record.
            (None, own) => !is_step || own.is_some_and(|own| matches!(program[own].subject, Subject::Entry(..))),
        }
    };
    (0..).map(DecisionId).zip(&program.decisions).filter(may_be_met)
}

impl<'p> Parameter<'p> {
    pub fn named(program: &'p Program, call: &Call, name: Word) -> Option<Self> {
        let (choosable, domain) = call.choosable(program, name)?;
        let spell = call.spell.filter(|_| choosable.is_choice);
        let choice = spell.and_then(|spell| program[spell].choices.iter().find(|choice| choice.name == name));
        Some(Self { name, domain, choice, choosable })
    }

    pub fn option(self) -> Option<RuleId> {
        self.choosable.option
    }

    /// It has no default.
    pub fn is_required(self, program: &Program) -> bool {
        match (self.choice, self.option()) {
            (Some(choice), _) => choice.default.is_none(),
            (None, Some(option)) => {
                matches!(program[option].owner, Owner::Action(action) if program[action].required.contains(&option))
            }
            (None, None) => false,
        }
    }

    pub fn give(self, call: &mut Call, value: Value) {
        call.choose(self.choosable, value);
    }

    pub fn given(self, call: &Call) -> Option<&Value> {
        let chosen = call.choices.iter().find(|(name, _)| *name == self.name).map(|(_, value)| value);
        chosen.or(call.options.iter().find(|(option, _)| Some(*option) == self.option()).map(|(_, value)| value))
    }

    /// What it is when it is not given. `None` if it must be.
    pub fn default(self, run: &mut Run, call: &Call) -> Outcome<Option<Value>> {
        let mut without = call.clone();
        without.choices.retain(|(name, _)| *name != self.name);
        without.options.retain(|(option, _)| Some(*option) != self.option());
        run.open(&without);
        match (self.choice, self.option()) {
            (Some(Choice { default: Some(default), .. }), _) => if_known(run.value(default)),
            (None, Some(option)) => if_known(run.cell(option)),
            _ => Ok(None),
        }
    }

    /// The values worth trying: the rungs of its ladders and the keys of its tables; or else its words, and the whole
    /// numbers within `reach` of `near` or of a limit. Its action must be open.
    pub fn values(self, run: &mut Run, near: &Value, reach: i64) -> Outcome<Vec<Value>> {
        let keys = self.keys(run);
        if keys.is_empty() { run.listed_values(self.domain, near, reach) } else { Ok(keys) }
    }

    /// Those values that a player would pick from, with the things that it may name. Its action must be open.
    pub fn candidates(self, run: &mut Run) -> Outcome<Vec<Value>> {
        let keys = self.keys(run);
        if keys.is_empty() { candidates(run, self.domain, run.machine.frame.caster) } else { Ok(keys) }
    }

    /// A time or distance has no few values of its own, but the rules that price it do.
    fn keys(self, run: &Run) -> Vec<Value> {
        let program = run.program();
        let is_measured = self.domain.ty.has(Shape::AMOUNT - Shape::NUMBER);
        let Some(action) = run.machine.frame.action.filter(|_| is_measured && self.option().is_some()) else {
            return Vec::new();
        };
        let measure = self.domain.ty.shape.measure().unwrap_or(Measure::Plain);
        let key_of = |pattern: &Pattern| match pattern {
            Pattern::Is(value) => Some(value.clone()),
            Pattern::Among(words) => words.first().cloned(),
            Pattern::Range(low, high) => high.or(*low).map(|end| Value::Amount(end, measure)),
        };
        let bodies = program[action].scope.values().flatten().filter_map(|&rule| program[rule].body.as_ref());
        let mut keys = Vec::new();
        for (expr, _) in bodies.flat_map(|body| body.expr.walk()) {
            match &expr.kind {
                ExprKind::Ladder(ladder) if ladder.key.rule() == self.option() => {
                    keys.extend(ladder.rungs.iter().map(|rung| rung.key.clone()))
                }
                ExprKind::Table(table) if table.key.rule() == self.option() => {
                    keys.extend(table.rows.iter().flat_map(|row| &row.0).filter_map(key_of))
                }
                _ => {}
            }
        }
        keys
    }

    /// Why the action refuses it whatever its value, if it does. This is found by trying it.
    pub fn barred(self, run: &mut Run, call: &Call) -> Outcome<Option<String>> {
        let mut trial = call.clone();
        fill_in(run, &mut trial, |_| true)?;
        if bar(run, &trial)?.is_some() {
            // Some option that was given is barred, and would take the blame for this one.
            let required = &run.program()[call.action].required;
            trial.options.retain(|(option, _)| required.contains(option));
        }
        let default = self.default(run, &trial)?;
        let Some(value) =
            default.or(self.values(run, &Value::None, 1).ok().and_then(|values| values.into_iter().next()))
        else {
            return Ok(None);
        };
        self.give(&mut trial, value);
        bar(run, &trial)
    }
}

fn bar(run: &mut Run, call: &Call) -> Outcome<Option<String>> {
    match run.begin(call) {
        Err(fault) if fault.kind == FaultKind::Halted => Err(fault),
        Err(fault) if fault.problem.code() == Code::Barred => Ok(Some(fault.problem.words().message)),
        _ => Ok(None),
    }
}

/// Gives its least value to each wanted parameter that must be given and is not.
fn fill_in(run: &mut Run, call: &mut Call, is_wanted: impl Fn(Parameter) -> bool) -> Outcome<()> {
    let program = run.program();
    let choices =
        call.spell.iter().flat_map(|&spell| &program[spell].choices).filter(|choice| choice.default.is_none());
    let options = program[call.action].required.iter().map(|&option| program[option].name);
    let required: Vec<Word> = choices.map(|choice| choice.name).chain(options).collect();
    for name in required {
        let Some(parameter) = Parameter::named(program, call, name) else { continue };
        if parameter.given(call).is_some() || !is_wanted(parameter) {
            continue;
        }
        run.open(call);
        let values = if_known(run.listed_values(parameter.domain, &Value::None, 1))?;
        if let Some(least) = values.into_iter().flatten().next() {
            parameter.give(call, least);
        }
    }
    Ok(())
}

/// A cast with each `choose` at its least. What the spell leaves to the GM stays open.
pub(crate) fn smallest_cast(run: &mut Run, caster: RecordId, spell: SheetId) -> Outcome<Option<Call>> {
    let sheet = &run.program()[spell];
    let Some(action) = sheet.action else { return Ok(None) };
    let mut call = Call { action, caster, spell: Some(spell), ..Call::default() };
    let is_chosen = |choice: &Choice| sheet.settings.iter().all(|setting| setting.span != choice.span);
    fill_in(run, &mut call, |parameter| parameter.choice.is_some_and(is_chosen))?;
    Ok(Some(call))
}

/// What a player would pick from, for an option or a field.
pub(crate) fn candidates(run: &mut Run, domain: &Domain, owner: RecordId) -> Outcome<Vec<Value>> {
    let items = domain.ty.items();
    let mut values = items.kind.map(|kind| things(run, kind, owner)).unwrap_or_default();
    let mut listed = if_known(run.listed_values(domain, &Value::None, FEW))?.unwrap_or_default();
    let is_few = match if_known(run.limits(domain))? {
        Some([Some(low), Some(high)]) => high.floor().saturating_sub(low.floor()) <= FEW,
        _ => false,
    };
    if domain.only.is_empty() && !(is_few && domain.ty.has(Shape::NUMBER)) {
        listed.retain(|value| value.amount().is_none());
    }
    values.extend(listed);
    let unlisted_words: Vec<Value> =
        items.words.into_iter().map(Value::Word).filter(|word| !values.contains(word)).collect();
    values.extend(unlisted_words);
    Ok(values)
}

/// The characters of a kind, or the parts or records of it that `owner` holds. Spells are too many to list.
pub(crate) fn things(run: &Run, kind: KindId, owner: RecordId) -> Vec<Value> {
    let program = run.program();
    let state = run.state();
    match (program[kind].role, program[kind].holder) {
        (Role::Character, _) => state.present().filter(|&one| state[one].kind == kind).map(Value::Record).collect(),
        (_, Some((holder, list))) if holder == state[owner].kind => {
            state.value(owner, program[list].slot).items().to_vec()
        }
        _ => Vec::new(),
    }
}

/// For a sweep: each whole number between two limits, up to `most` past the first; or else each word, from `none` and
/// `no` upwards.
pub(crate) fn every_value(run: &mut Run, domain: &Domain, most: i64) -> Outcome<Vec<Value>> {
    let is_range =
        domain.only.is_empty() && matches!(run.limits(domain)?, [Some(_), Some(_)]) && domain.ty.has(Shape::NUMBER);
    let mut values = run.listed_values(domain, &Value::None, most)?;
    values.retain(|value| match value {
        Value::Amount(..) => is_range || !domain.only.is_empty(),
        Value::None => !is_range && !domain.ty.words.is_empty(),
        _ => !is_range,
    });
    values.sort_by_key(|value| match value {
        Value::None => 0,
        Value::YesNo(yes) => 2 + u8::from(*yes),
        _ => 1,
    });
    Ok(values)
}
