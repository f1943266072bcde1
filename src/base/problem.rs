//! An error as data. Each layer names its own kinds in an enum, and `render::errors` implements [`ProblemKind`] and [`Hint`]
//! for them. So a layer raises errors without knowing a word of them.

use super::code::Code;
use super::diagnostic::{Diagnostic, Location, PendingFix};
use super::source::{Sources, Span};
use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

/// What went wrong.
pub(crate) trait ProblemKind: Any + Debug + Send + Sync {
    fn words(&self) -> Words;
}

/// Advice that a caller adds, because it knows more than the place that raised the error.
pub(crate) trait Hint: Debug + Send + Sync {
    fn words(&self) -> String;
}

/// An error, worded.
pub(crate) struct Words {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    /// One for each place that [`Problem::at`] was given, in order.
    pub labels: Vec<String>,
}

impl Words {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: None, labels: Vec::new() }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.labels.push(label.into());
        self
    }
}

/// An error on its way to the user, with spans into sources that it does not hold.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    kind: Arc<dyn ProblemKind>,
    /// The first is the main one.
    pub marks: Vec<Mark>,
    /// Takes the place of the kind's own help.
    hint: Option<Arc<dyn Hint>>,
    pub fix: Option<Arc<Fix>>,
    /// Follows whatever help there is.
    postscript: Option<Arc<dyn Hint>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub span: Span,
    label: Label,
}

#[derive(Clone, Debug)]
enum Label {
    None,
    /// An index into [`Words::labels`].
    OfKind(usize),
    Given(Arc<dyn Hint>),
}

/// A slip that touches an error's main place, and what was probably meant.
#[derive(Debug)]
pub(crate) struct Fix {
    pub typed: String,
    pub meant: String,
    pub is_spaced_name: bool,
}

/// The names that would have been known, when they are few.
#[derive(Debug)]
pub(crate) struct Choices(pub Vec<String>);

const MOST_CHOICES: usize = 24;

impl Problem {
    pub fn of(kind: impl ProblemKind) -> Self {
        Self { kind: Arc::new(kind), marks: Vec::new(), hint: None, fix: None, postscript: None }
    }

    /// Adds a place, which gets the kind's next label.
    pub fn at(mut self, span: Span) -> Self {
        let earlier = self.marks.iter().filter(|mark| matches!(mark.label, Label::OfKind(_))).count();
        self.marks.push(Mark { span, label: Label::OfKind(earlier) });
        self
    }

    /// Makes `span` the main place.
    pub fn lead_with(&mut self, span: Span, label: Option<Arc<dyn Hint>>) {
        self.marks.insert(0, Mark { span, label: label.map_or(Label::None, Label::Given) });
    }

    pub fn help(mut self, hint: impl Hint + 'static) -> Self {
        self.set_help(hint);
        self
    }

    pub fn set_help(&mut self, hint: impl Hint + 'static) {
        self.hint = Some(Arc::new(hint));
        self.fix = None;
    }

    pub fn postscript(self, hint: impl Hint + 'static) -> Self {
        Self { postscript: Some(Arc::new(hint)), ..self }
    }

    /// Suggests the closest of `known` to `typed`, or else lists them if they are few.
    pub fn suggest<S: AsRef<str>>(mut self, typed: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: indexmap::IndexSet<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let known: Vec<String> = known.into_iter().collect();
        if (1..=MOST_CHOICES).contains(&known.len()) {
            self.set_help(Choices(known.clone()));
        }
        self.suggest_closest(typed, &known)
    }

    pub fn suggest_closest(self, typed: &str, known: &[String]) -> Self {
        match closest(typed, known).filter(|name| *name != typed) {
            Some(name) => self.correct(Fix { typed: typed.into(), meant: name.clone(), is_spaced_name: false }),
            None => self,
        }
    }

    /// The fix takes the place of the help so far, unless the text fails with it as it did without.
    pub fn correct(self, fix: Fix) -> Self {
        Self { fix: Some(Arc::new(fix)), ..self }
    }

    /// The same places and advice, for a kind that tells this error as part of its own.
    pub fn within<K: ProblemKind>(self, outer: impl FnOnce(Problem) -> K) -> Self {
        let marks = self.marks.clone();
        let fix = self.fix.clone();
        Self { marks, fix, ..Self::of(outer(self)) }
    }

    /// Its kind, if that is a `K`.
    pub fn kind<K: ProblemKind>(&self) -> Option<&K> {
        (&*self.kind as &dyn Any).downcast_ref()
    }

    pub fn code(&self) -> Code {
        self.kind.words().code
    }

    pub fn place(&self) -> Option<Span> {
        self.marks.first().map(|mark| mark.span)
    }

    pub fn has_help(&self) -> bool {
        self.fix.is_some() || self.words().help.is_some()
    }

    /// For `render`, and for a kind that holds this one. The help leaves out any fix, which is not tried yet.
    pub fn words(&self) -> Words {
        let words = self.kind.words();
        let help = self.hint.as_ref().map(|hint| hint.words()).or(words.help);
        Words { help: help.map(|help| self.with_postscript(help)), ..words }
    }

    fn with_postscript(&self, help: String) -> String {
        match &self.postscript {
            Some(postscript) => format!("{help} ({})", postscript.words()),
            None => help,
        }
    }

    pub fn locate(self, sources: Sources) -> Diagnostic {
        let Words { code, message, mut help, labels } = self.words();
        let locate = |mark: &Mark| {
            let label = match &mark.label {
                Label::None => String::new(),
                Label::OfKind(index) => labels.get(*index).cloned().unwrap_or_default(),
                Label::Given(label) => label.words(),
            };
            Location::new(sources.get(mark.span.source)?, mark.span, label)
        };
        let locations = self.marks.iter().filter_map(locate).collect();
        let fix = self
            .fix
            .clone()
            .map(|fix| Box::new(PendingFix { other_help: help.replace(self.with_postscript(fix.words())), fix }));
        Diagnostic { code: format!("spell::{code}"), message, locations, help, kind: code, fix }
    }
}

pub(crate) fn closest<'a>(typed: &str, known: &'a [String]) -> Option<&'a String> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let slack = (length / 3).clamp(1, 4);
    let distance = |name: &String| {
        let name = name.to_lowercase();
        let near = name.chars().count().abs_diff(length) <= slack && length < 200;
        let edits = near.then(|| strsim::osa_distance(&typed, &name)).filter(|&edits| edits <= slack && edits < length);
        // Of two letters, one that differs is another word: `hp` is no slip for `ht`.
        let edits = edits.filter(|_| length > 2 || typed.chars().all(|letter| name.contains(letter)));
        edits.or((length >= 3 && name.starts_with(&typed)).then_some(slack + 1))
    };
    known.iter().filter_map(|name| Some((distance(name)?, name))).min_by_key(|found| found.0).map(|found| found.1)
}
