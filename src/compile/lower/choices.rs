//! What a spell leaves to its caster: each `choose`, and each field that says `ask`.

use crate::compile::builder::Builder;
use crate::compile::check::Scratch;
use crate::compile::context::Context;
use crate::compile::declare::Definition;
use crate::compile::domains::{self, Written};
use crate::compile::errors::SheetError;
use crate::ir::{self, Domain, Names};
use crate::syntax::ast::{Entry, Name};

struct Chosen<'a> {
    layer: usize,
    name: Name,
    entry: &'a Entry,
}

/// Each choice joins `context`, so that later choices and the spell's fields can read it.
pub(super) fn lower<'a>(
    builder: &mut Builder<'a>,
    definitions: &[Definition<'a>],
    layers: &[&'a [Entry]],
    context: &mut Context,
) -> Vec<ir::Choice> {
    let mut choices = Vec::new();
    for Chosen { name, entry, .. } in after_amendments(builder, layers).into_values() {
        let (written, default, hint) = match entry {
            Entry::Choice(field) => {
                (domains::read(builder, context.system, &field.domain), field.default.as_ref(), None)
            }
            Entry::Ask(_, hint) => {
                let program = &builder.program;
                let Some(field) = program.field(program[context.system].spell, name.word) else { continue };
                let Domain { ty, only, written, .. } = &program[field].domain;
                let domain = Domain { only: only.clone(), written: written.clone(), ..ty.clone().into() };
                let limits = definitions[field.0 as usize].limits;
                (Written { domain, limits }, None, hint.as_ref().map(|hint| hint.text.clone()))
            }
            _ => continue,
        };
        let Written { mut domain, limits } = written;
        [domain.low, domain.high] = limits.lower(builder, context, &mut Scratch::default(), &domain.ty);
        let default = default.map(|default| builder.lower(context, |checker| checker.expect(default, &domain.ty)));
        context.choices.push((name.word, domain.ty.clone()));
        builder.findings.index.declare_choice(name);
        choices.push(ir::Choice { name: name.word, span: name.span, domain, default, hint });
    }
    choices
}

fn after_amendments<'a>(builder: &mut Builder, layers: &[&'a [Entry]]) -> Names<Chosen<'a>> {
    let mut chosen: Names<Chosen> = Names::default();
    for (layer, entries) in layers.iter().enumerate() {
        for entry in *entries {
            match entry {
                Entry::Choice(field) => {
                    let name = field.name;
                    if let Some(earlier) = chosen.insert(name.word, Chosen { layer, name, entry })
                        && earlier.layer == layer
                    {
                        builder.report(SheetError::WrittenTwice(name.word).at(name.span).at(earlier.name.span));
                    }
                }
                &Entry::Ask(name, _) => _ = chosen.insert(name.word, Chosen { layer, name, entry }),
                // An amendment may give a figure where the spell asked for one.
                Entry::Setting(name, _)
                    if matches!(chosen.get(&name.word), Some(Chosen { entry: Entry::Ask(..), .. })) =>
                {
                    chosen.shift_remove(&name.word);
                }
                _ => {}
            }
        }
    }
    chosen
}
