//! The commands that say who is at the table, and what they have: `add`, `remove`, `give` and `take`.

use super::arguments::{characters, settings};
use super::play::{hooks_option, supplied};
use super::{Expected, Parser};
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::command::error::{CommandError, Wanted};
use crate::command::line::Line;
use crate::command::tree::{AddLine, PartLine, RemoveLine};
use crate::syntax::command::TokenKind;

/// `add [N] CREATURE [as NAME] [field=value ...]`
pub(in crate::command) fn add(parser: &Parser, line: Line) -> Result<AddLine, Problem> {
    let (line, supplied) = supplied(parser, line, 0)?;
    let (line, fields) = settings(parser, line)?;
    // A creature's name may start with a number, and may have `as` in it.
    let is_a_name = |line| parser.word_of(line).is_some_and(|name| parser.names.is_sheet(name));
    let counted = line.count().filter(|_| !is_a_name(line) && !parser.is_on_first_word(line));
    let (count, line) = counted.unwrap_or((1, line));
    let (creature, name) = if is_a_name(line) { (line, None) } else { line.cut("as") };
    let name = name.map(|name| name.something(Wanted::NewName).map(|_| parser.name_of(name))).transpose()?;
    Ok(AddLine {
        count,
        creature: parser.name(creature, Wanted::Creature, Expected::Creature)?,
        name,
        fields,
        supplied,
    })
}

pub(in crate::command) fn remove(parser: &Parser, line: Line) -> Result<RemoveLine, Problem> {
    let (line, supplied) = supplied(parser, line, 0)?;
    let (line, with_hooks) = hooks_option(parser, line)?;
    if let Some(creature) = line.after("all").filter(|_| !parser.is_on_first_word(line)) {
        parser.expect(creature, Expected::Creature);
    }
    Ok(RemoveLine { leaving: characters(parser, line, Expected::Character)?, with_hooks, supplied })
}

/// What follows `give` or `take`: `CHARACTER KIND NAME [FIGURE] [field=value ...]`
pub(in crate::command) fn part(parser: &Parser, line: Line) -> Result<PartLine, Problem> {
    parser.expect(line, Expected::Character);
    let (line, supplied) = supplied(parser, line, 0)?;
    let (line, fields) = settings(parser, line)?;
    let is_kind =
        |&at: &usize| Word::known(&line.tokens[at].text).is_some_and(|word| parser.names.is_kind_of_part(word));
    let known = parser.longest(line, |name| parser.names.is_character(name), |_| true);
    let Some(at) = known.or_else(|| (1..line.len()).find(is_kind)).filter(|&at| at < line.len()) else {
        parser.expect_word(line, Expected::KindOfPart);
        return Err(CommandError::Lacks(Wanted::Part).at(line.whole));
    };
    if parser.is_on_first_word(line.slice(at..)) {
        parser.expect(line.slice(at..), Expected::KindOfPart);
    }
    let rest = line.slice(at + 1..);
    let is_known = |name| parser.names.is_part(name) || parser.names.is_spell(name);
    let ends_with_figure = rest.len() > 1
        && rest.slice(rest.len() - 1..).count().is_some()
        && (rest.tokens[0].kind == TokenKind::Quoted || !parser.word_of(rest).is_some_and(is_known));
    let (name, first) = match ends_with_figure {
        true => (rest.slice(..rest.len() - 1), Some(parser.name_of(rest.slice(rest.len() - 1..)))),
        false => (rest, None),
    };
    Ok(PartLine {
        owner: parser.name_of(line.slice(..at)),
        kind: parser.name_of(line.slice(at..at + 1)),
        name: parser.name(name, Wanted::Part, Expected::Spell)?,
        first,
        fields,
        supplied,
    })
}
