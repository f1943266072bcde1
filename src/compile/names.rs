//! What a name means where it stands, and what follows a dot or stands in square brackets.

use super::checker::{Checker, Typed};
use super::context::Place;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Value, Word};
use crate::ir::{Builtin, Contextual, ExprKind as Ir, KindId, Owner, Role, RuleId, Shape, Sort, Subject, Type, slot};
use crate::syntax::ast::{self, ExprKind, Name};

type Arguments<'a> = Option<&'a [ast::Expr]>;

impl Checker<'_> {
    pub(super) fn name(&mut self, word: Word, span: Span, hint: Option<&Type>) -> Typed {
        let constant = |value| Typed::constant(span, value);
        let hinted = hint.map(Type::items).map(|hint| hint.words).unwrap_or_default();
        let is_local = self.scratch.locals.iter().any(|local| local.name == word);
        match word.as_str() {
            "yes" | "true" => return constant(Value::YesNo(true)),
            "no" | "false" => return constant(Value::YesNo(false)),
            "none" => return constant(Value::None),
            _ if hinted.contains(&word) && !is_local => return constant(Value::Word(word)),
            _ => {}
        }
        if let Some(found) = self.lookup(Name { word, span }, None) {
            return found;
        }
        let is_declared = self.program[self.context.system].word_sets.iter().any(|set| set.contains(&word));
        if is_declared && (hinted.is_empty() || self.context.place != Place::Constant) {
            return constant(Value::Word(word));
        }
        let problem = self.unknown_name(word, span, hint, hinted);
        self.report(span, problem)
    }

    fn unknown_name(&self, word: Word, span: Span, hint: Option<&Type>, hinted: Vec<Word>) -> Problem {
        let written = self.sources.text(span);
        let about = self.context.about.as_ref().map(|(field, owner)| format!("the {} of {owner}", field.spoken()));
        if let Some(hint) = hint.filter(|_| about.is_some() || self.context.place == Place::Constant) {
            let problem =
                Problem::new(Code::UnknownName, format!("{} cannot be `{written}`", about.unwrap_or("this".into())));
            let problem = problem.mark(span, format!("{} is needed here", hint.describe(self.program)));
            if hint.items().has(Shape::TEXT) || hint.items().kind.is_some() {
                return problem.help(format!("put it in quotes: `\"{written}\"`"));
            } else if hint.has(Shape::YES_NO) {
                return problem.help("write `yes` or `no`");
            } else if self.context.place == Place::Constant || !hint.has(Shape::AMOUNT) {
                return problem.suggest(written, hinted);
            }
        }
        let problem = Problem::new(Code::UnknownName, format!("nothing here is called `{written}`")).at(span);
        if !self.program.take_suggestion() {
            return problem;
        }
        let scopes = [
            self.context.action.map(|action| &self.program[action].scope),
            self.context.this.map(|kind| &self.program[kind].scope),
        ];
        let system = &self.program[self.context.system];
        let rules = scopes
            .into_iter()
            .flatten()
            .chain([&self.program[system.scene].scope])
            .flat_map(|scope| self.program.visible(scope));
        let mut known: Vec<String> = hinted.iter().map(Word::to_string).collect();
        known.extend(self.scratch.locals.iter().map(|local| local.name.to_string()));
        known.extend(self.context.choices.iter().map(|choice| choice.0.to_string()));
        known.extend(rules.map(|rule| self.program[rule].name.to_string()));
        known.extend(
            ["caster", "target", "targets", "spell"]
                .iter()
                .filter(|_| self.context.action.is_some())
                .map(|&name| name.into()),
        );
        known.extend(self.people.iter().flat_map(|people| people.names()));
        if let Some((owner, field)) = written.split_once("'s ").or(written.split_once("’s ")) {
            return problem.help(format!("a field is read with a dot: `{owner}.{}`", field.trim().replace(' ', "_")));
        } else if let Some((owner, part)) = self.part_called(word) {
            return problem.help(format!("write `{owner}.{part}`"));
        } else if system.types.contains(&word) {
            return problem.help(format!(
                "`{word}` is a type; a table for any value of it is written `table NAME(key: {word}) {{ ... }}`"
            ));
        }
        let holders = [(system.character, "caster"), (system.spell, "spell")];
        match holders
            .iter()
            .find(|(kind, _)| self.context.action.is_some() && self.program.field(*kind, word).is_some())
        {
            Some((_, "caster")) if matches!(self.context.place, Place::Spell | Place::Effect) => {
                problem.help(format!("say whose it is: `target.{word}` or `caster.{word}`"))
            }
            Some((_, holder)) => problem.help(format!("did you mean `{holder}.{word}`?")),
            None => match problem.clone().suggest(written, &known) {
                suggested if suggested.fix.is_some() => suggested,
                _ if !hinted.is_empty() => problem.suggest(written, hinted),
                _ if self.context.place == Place::Spell && hint.is_none_or(|hint| hint.has(Shape::NUMBER)) => {
                    problem.help(format!("to let the caster pick it, add `choose {word}: 1..5`"))
                }
                _ if self.context.place == Place::Rule && hint.is_none() => {
                    problem.help(format!("if it is a word of your own, declare it: `type my_words = {word} | ...`"))
                }
                _ => problem,
            },
        }
    }

    /// At the prompt, a part with this name: whose it is, and how it is written.
    fn part_called(&self, name: Word) -> Option<(&str, String)> {
        let program = self.program;
        let mut parts = self.people.and(Some(&program.sheets))?.iter().filter(|sheet| !program[sheet.kind].is_static);
        let (part, owner) = parts.find_map(|sheet| Some(sheet).zip(sheet.owner).filter(|_| sheet.key == name))?;
        Some((&program[owner].name, format!("{}[\"{}\"]", program[part.kind].name, part.name)))
    }

    /// Innermost first: locals, the cast, the record, the scene, then the people at the table.
    pub(super) fn lookup(&mut self, name: Name, arguments: Arguments) -> Option<Typed> {
        let (word, span, context, program) = (name.word, name.span, self.context, self.program);
        let find = |owner: KindId, origin| program.find(&program[owner].scope, word, origin);
        if arguments.is_none() {
            if let Some(local) = self.scratch.locals.iter().rfind(|local| local.name == word) {
                return Some(Typed::new(span, Ir::Local(local.local), local.ty.clone()));
            } else if context.place == Place::Constant {
                return None;
            } else if let (true, Some(previous)) = (word == "previous", context.previous) {
                return Some(self.previous(previous, span));
            } else if let Some((_, ty)) = context.choices.iter().find(|choice| choice.0 == word) {
                return Some(Typed::new(span, Ir::Recall(word), ty.clone()));
            } else if let Some(found) = self.of_the_cast(name) {
                return Some(found);
            }
        }
        let is_callable = |rule: &RuleId| arguments.is_none() || matches!(program[*rule].sort, Sort::Function(_));
        if let Some(rule) = context
            .action
            .and_then(|action| program.find(&program[action].scope, word, self.origin))
            .filter(is_callable)
        {
            return Some(match (context.place, &program[rule].sort) {
                (Place::Spell | Place::Effect, Sort::Function(_)) => self.report(
                    span,
                    Problem::new(Code::Misplaced, format!("`{word}` belongs to the action, and a spell cannot use it")),
                ),
                (Place::Spell | Place::Effect, _) => Typed::new(span, Ir::Recall(word), self.type_of(rule)),
                _ => self.read(span, None, rule, arguments),
            });
        }
        if let Some(kind) = context.this {
            let itself = if matches!(context.place, Place::Spell | Place::Effect) {
                Contextual::Spell
            } else {
                Contextual::This
            };
            let this = Typed::new(span, Ir::Contextual(itself), kind);
            if word == "this" {
                return Some(this);
            } else if find(kind, self.origin).filter(is_callable).is_some()
                || (arguments.is_none() && self.has_property(kind, word))
            {
                return Some(self.field(this, name, arguments));
            }
        }
        let person = self.people.filter(|_| arguments.is_none()).and_then(|people| people.named(word));
        if let Some((person, kind)) = person {
            return Some(Typed::new(span, Ir::Constant(Value::Record(person)), kind));
        }
        let others = program.system_ids().filter(|_| context.place == Place::Command);
        for system in std::iter::once(context.system).chain(others) {
            if let Some(rule) = find(program[system].scene, self.origin).filter(is_callable) {
                let scene = Typed::new(span, Ir::Constant(Value::Record(system.scene())), program[system].scene);
                return Some(self.read(span, Some(scene), rule, arguments));
            }
        }
        let character = program[context.system].character;
        let (contextual, ty) = match word.as_str() {
            _ if arguments.is_some() => return None,
            "clock" => (Contextual::Clock, Shape::DURATION.into()),
            "resting" => (Contextual::Resting, Shape::YES_NO.into()),
            "characters" => (Contextual::Characters(character), Type::from(character).list()),
            _ => {
                let (actor, kind) = self.people?.actor().filter(|actor| find(actor.1, None).is_some())?;
                return Some(self.field(Typed::new(span, Ir::Constant(Value::Record(actor)), kind), name, None));
            }
        };
        Some(Typed::new(span, Ir::Contextual(contextual), ty))
    }

    /// `caster`, `spell`, `target` and their like.
    fn of_the_cast(&mut self, name: Name) -> Option<Typed> {
        let in_spell = matches!(self.context.place, Place::Spell | Place::Effect);
        let action = self.context.action.map(|action| &self.program[action]);
        if action.is_none() && !in_spell {
            return None;
        }
        let system = &self.program[self.context.system];
        let (one, many) = (Type::from(system.character), Type::from(system.character).list());
        let subject = action.map_or(Subject::Nothing, |action| action.subject);
        let (contextual, ty) = match (name.word.as_str(), subject) {
            ("caster", _) => (Contextual::Caster, one),
            ("targets", _) if in_spell => (Contextual::Reached, many),
            ("target", _) if in_spell => (Contextual::Aim, one.or(Shape::NONE)),
            _ if action.is_some_and(|action| action.scope.contains_key(&name.word)) => return None,
            ("spell", Subject::Spell { .. }) => (Contextual::Spell, system.spell.into()),
            ("spell", _) => (Contextual::Spell, Type::from(system.spell).or(Shape::NONE)),
            ("unasked", _) => (Contextual::Unasked, Shape::YES_NO.into()),
            (_, Subject::Entry(word, kind)) if word == name.word => (Contextual::Subject, kind.into()),
            _ if action?.targets == Some(name.word) && name.word != "target" => (Contextual::Targets, many),
            ("target", _) if action?.targets.is_some() => {
                let targets = Typed::new(name.span, Ir::Contextual(Contextual::Targets), many).expr;
                return Some(Typed::new(
                    name.span,
                    Ir::Builtin(Builtin::First, vec![targets]),
                    if action?.has_one_target() { one } else { one.or(Shape::NONE) },
                ));
            }
            _ => return None,
        };
        Some(Typed::new(name.span, Ir::Contextual(contextual), ty))
    }

    pub(super) fn previous(&mut self, rule: RuleId, span: Span) -> Typed {
        let this = self.context.this.map(|kind| Typed::new(span, Ir::Contextual(Contextual::This), kind));
        let Sort::Function(parameters) = &self.program[rule].sort else { return self.read(span, this, rule, None) };
        let arguments =
            parameters.iter().map(|(local, ty)| Typed::new(span, Ir::Local(*local), ty.clone()).expr).collect();
        Typed::new(span, Ir::Call(this.map(Typed::boxed), rule, arguments), self.type_of(rule))
    }

    pub(super) fn read(&mut self, span: Span, base: Option<Typed>, id: RuleId, arguments: Arguments) -> Typed {
        let rule = &self.program[id];
        let absent = base.as_ref().map_or(Shape::empty(), |base| base.ty.shape & Shape::NONE);
        let ty = self.type_of(id).or(absent);
        let of_spell = matches!(rule.owner, Owner::Kind(kind) if self.program[kind].role == Role::Spell);
        let kind = match (&rule.sort, base, arguments) {
            (Sort::Function(parameters), base, Some(arguments)) if parameters.len() == arguments.len() => {
                let arguments =
                    parameters.iter().zip(arguments).map(|((_, ty), argument)| self.expect(argument, ty)).collect();
                Ir::Call(base.map(Typed::boxed), id, arguments)
            }
            (Sort::Function(parameters), ..) => {
                let needed = crate::base::diagnostic::counted(parameters.len(), "value");
                return self.report(
                    span,
                    Problem::new(Code::WrongCount, format!("`{}` needs {needed} in brackets after it", rule.name)),
                );
            }
            (_, Some(base), Some([target])) if of_spell => {
                let target = self.expect(target, &self.program[self.context.system].character.into());
                Ir::Aimed(Box::new(target), Typed::new(span, Ir::Get(base.boxed(), id), ty.clone()).boxed())
            }
            (_, _, Some(_)) => {
                return self.report(
                    span,
                    Problem::new(Code::WrongCount, format!("`{}` takes nothing in brackets", rule.name)),
                );
            }
            (_, Some(base), None) => Ir::Get(base.boxed(), id),
            (_, None, None) => Ir::Cell(id),
        };
        Typed::new(span, kind, ty)
    }

    /// What stands before a dot. In a command, a name in quotes is a character.
    pub(super) fn record(&mut self, base: &ast::Expr) -> Typed {
        let (name, capitalised) = match &base.kind {
            ExprKind::Text(text) => (Word::new(&text.text), true),
            ExprKind::Name(name) => (*name, self.sources.text(base.span).starts_with(char::is_uppercase)),
            _ => return self.check(base, None),
        };
        match (self.people, self.people.and_then(|people| people.named(name))) {
            (_, Some((person, kind))) if capitalised => {
                Typed::new(base.span, Ir::Constant(Value::Record(person)), kind)
            }
            (Some(people), None)
                if capitalised && self.lookup(Name { word: name, span: base.span }, None).is_none() =>
            {
                let written = self.sources.text(base.span).trim_matches('"');
                let problem = Problem::new(Code::UnknownCharacter, format!("nobody at the table is called {written}"));
                let help = self.part_called(name).map(|(owner, part)| format!("write `{owner}.{part}`"));
                self.report(base.span, help.into_iter().fold(problem.suggest(written, people.names()), Problem::help))
            }
            _ => self.name(name, base.span, None),
        }
    }

    fn has_property(&self, kind: KindId, word: Word) -> bool {
        let kind = &self.program[kind];
        match word.as_str() {
            "name" => kind.role != Role::Scene,
            "owner" => kind.holder.is_some(),
            "summons" => matches!(kind.role, Role::Character | Role::Entry),
            "remaining" => kind.role == Role::Entry,
            _ => false,
        }
    }

    pub(super) fn field(&mut self, base: Typed, name: Name, arguments: Arguments) -> Typed {
        let span = base.expr.span.to(name.span);
        let Some(kind) = base.ty.kind else {
            if base.ty.is_unknown() {
                return Typed::unknown(span);
            }
            let written = self.sources.text(base.expr.span);
            let problem = Problem::new(
                Code::WrongType,
                format!("`{written}` is {}, which has no fields", base.ty.describe(self.program)),
            );
            let help = format!(
                "pick one with `{written}[\"Name\"]`, or go through them with `each x in {written}: x.{}`",
                name.word
            );
            return self.report(span, if base.ty.item.is_some() { problem.help(help) } else { problem });
        };
        let declared = &self.program[kind];
        if let Some(rule) = self.program.find(&declared.scope, name.word, self.origin) {
            return self.read(span, Some(base), rule, arguments);
        }
        if !self.has_property(kind, name.word) {
            let known = self.program.visible(&declared.scope).map(|rule| self.program[rule].name);
            let problem = Problem::new(Code::UnknownField, format!("a {} has no `{}`", declared.name, name.word));
            let problem = match self.part_called(name.word) {
                Some((_, part)) => problem.help(format!("write `{part}`")),
                None => problem
                    .help(format!("`help {}` lists its fields", declared.name))
                    .suggest(name.word.as_str(), known),
            };
            return self.report(name.span, problem);
        }
        let absent = base.ty.shape & Shape::NONE;
        let (builtin, ty) = match (name.word.as_str(), declared.holder) {
            ("owner", Some((holder, _))) => (Builtin::Owner, holder.into()),
            ("summons", _) => (Builtin::Summons, Type::from(self.program[declared.system].character).list()),
            ("remaining", _) => {
                let due = self.read(span, Some(base), declared.slots[slot::DUE], None);
                let clock = Typed::new(span, Ir::Contextual(Contextual::Now), Shape::DURATION);
                return self.arithmetic(span, Arithmetic::Subtract, due, clock);
            }
            _ => (Builtin::Name, Shape::TEXT.into()),
        };
        Typed::new(span, Ir::Builtin(builtin, vec![base.expr]), Type::or(ty, absent))
    }

    pub(super) fn index(&mut self, span: Span, base: &ast::Expr, key: &ast::Expr) -> Typed {
        let base = self.unrolled_choices(base);
        let item = base.ty.items();
        let of_spell = item.kind.is_some_and(|kind| self.program[kind].role == Role::Part { of_spell: true });
        let key = match (&key.kind, item.kind) {
            (ExprKind::Text(text), Some(kind)) if of_spell => {
                match super::checker::find_spell(self.program, self.program[kind].system, text) {
                    Ok(spell) => Typed::constant(text.span, Value::Text(self.program[spell].name.clone())),
                    Err(problem) => self.report(text.span, problem),
                }
            }
            _ => self.check(key, None),
        };
        if base.ty.is_unknown() || key.ty.is_unknown() {
            return Typed::unknown(span);
        } else if base.ty.item.is_none() {
            let written = self.sources.text(base.expr.span);
            return self.report(
                span,
                Problem::new(Code::WrongType, format!("`{written}` is {}, not a list", base.ty.describe(self.program))),
            );
        }
        let by_name = item.kind.is_some() && !key.ty.has(Shape::NUMBER);
        let key = if by_name { key } else { self.fit(key, &Shape::WHOLE.into()) };
        Typed::new(
            span,
            Ir::Builtin(if by_name { Builtin::Part } else { Builtin::Nth }, vec![base.expr, key.expr]),
            item.or(Shape::NONE),
        )
    }
}
