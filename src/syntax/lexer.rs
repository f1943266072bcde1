//! The one scanner beside the grammar. It knows where texts, comments and a hook's Rhai begin and end, and it
//! never fails, so it also serves files that are broken or half typed.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, a keyword, a number, or dice with all that touches them.
    Word,
    /// With its quotes. Outside Rhai, one that is never closed runs to the end of its line.
    Text,
    Comment,
    /// A bracket of any shape.
    Open,
    Close,
    LineEnd,
    /// Any other one character.
    Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Lexeme<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// All of `text` but its spaces.
pub(crate) fn lexemes(text: &str) -> impl Iterator<Item = Lexeme<'_>> {
    Lexer { text, at: 0, language: Language::Spell { starts_item: true } }
}

/// The lexemes that carry meaning: texts that agree in these differ only in white space and comments.
pub(crate) fn essence(text: &str) -> impl Iterator<Item = &str> {
    lexemes(text).filter(|lexeme| !matches!(lexeme.kind, Kind::Comment | Kind::LineEnd)).map(|lexeme| lexeme.text)
}

#[derive(Clone, Copy)]
enum Language {
    Spell {
        starts_item: bool,
    },
    /// After an item's first word `hook`. It is a field's name unless an event follows.
    AfterHook,
    /// From a hook's event to its brace.
    HookHeading,
    Rhai {
        braces: usize,
    },
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    language: Language,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    #[inline]
    fn next(&mut self) -> Option<Lexeme<'a>> {
        let rest = &self.text[self.at..];
        let rest = &rest[run(rest, is_blank)..];
        let first = rest.chars().next()?;
        let is_rhai = matches!(self.language, Language::Rhai { .. });
        let (kind, length) = match first {
            '\n' | '\r' => (Kind::LineEnd, 1),
            '(' | '[' | '{' => (Kind::Open, 1),
            ')' | ']' | '}' => (Kind::Close, 1),
            '/' if rest.starts_with("//") => (Kind::Comment, line_length(rest)),
            '/' if is_rhai && rest.starts_with("/*") => closed(Kind::Comment, through(rest, 2, "*/")),
            '`' if is_rhai => closed(Kind::Text, through(rest, 1, "`")),
            '"' | '\'' if is_rhai => closed(Kind::Text, straight_text(rest, first)),
            '“' | '„' if is_rhai => (Kind::Mark, first.len_utf8()),
            '"' | '“' | '„' => (Kind::Text, text_length(rest, first)),
            _ if is_letter(first) => (Kind::Word, word_length(rest)),
            _ => (Kind::Mark, first.len_utf8()),
        };
        let lexeme = Lexeme { kind, text: &rest[..length], start: self.text.len() - rest.len() };
        self.at = lexeme.end();
        self.language = self.language.after(lexeme);
        Some(lexeme)
    }
}

impl Language {
    #[inline]
    fn after(self, lexeme: Lexeme) -> Self {
        match (self, lexeme.text) {
            (Self::Spell { starts_item: false }, _) if matches!(lexeme.kind, Kind::Word | Kind::Text) => self,
            (Self::Rhai { braces }, "{") => Self::Rhai { braces: braces + 1 },
            (Self::Rhai { braces: 1 }, "}") => Self::Spell { starts_item: false },
            (Self::Rhai { braces }, "}") => Self::Rhai { braces: braces - 1 },
            (Self::Rhai { .. }, _) => self,
            (Self::Spell { starts_item: true }, word) if word.eq_ignore_ascii_case("hook") => Self::AfterHook,
            (Self::AfterHook, _) if lexeme.kind == Kind::Word => Self::HookHeading,
            (Self::HookHeading, "{") => Self::Rhai { braces: 1 },
            (Self::HookHeading, mark) if mark != ";" && mark != "}" => self,
            (_, mark) => Self::Spell { starts_item: lexeme.kind == Kind::LineEnd || mark == "{" || mark == ";" },
        }
    }
}

/// The length of the start of `text` that `is_inside` holds for. ASCII, which is nearly all, needs no decoding.
#[inline(always)]
fn run(text: &str, is_inside: impl Fn(char) -> bool) -> usize {
    let ascii = text.bytes().position(|byte| !byte.is_ascii() || !is_inside(byte.into())).unwrap_or(text.len());
    match text.as_bytes().get(ascii) {
        Some(byte) if !byte.is_ascii() => text.len() - text[ascii..].trim_start_matches(is_inside).len(),
        _ => ascii,
    }
}

#[inline]
fn is_blank(letter: char) -> bool {
    match letter {
        ' ' | '\t' | '\u{200B}' | '\u{FEFF}' => true,
        _ => !letter.is_ascii() && letter.is_whitespace(),
    }
}

#[inline]
fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| byte == b'\n' || byte == b'\r').unwrap_or(text.len())
}

/// In Rhai, what is never closed is one mark, so that the hook's brace is still found.
fn closed(kind: Kind, length: Option<usize>) -> (Kind, usize) {
    length.map_or((Kind::Mark, 1), |length| (kind, length))
}

fn through(text: &str, from: usize, closer: &str) -> Option<usize> {
    text[from..].find(closer).map(|at| from + at + closer.len())
}

/// A text in which a backslash escapes, if it is closed on its line.
#[inline]
fn straight_text(text: &str, quote: char) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'\n' => return None,
            _ if byte == quote as u8 => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// Word processors mix straight and curly quotes, so failing a straight pair any quote closes any other.
#[inline]
fn text_length(text: &str, quote: char) -> usize {
    if quote == '"'
        && let Some(length) = straight_text(text, quote)
    {
        return length;
    }
    let opened = quote.len_utf8();
    match text[opened..].match_indices(['"', '“', '”', '\n', '\r']).next() {
        Some((at, "\n" | "\r")) => opened + at,
        Some((at, closer)) => opened + at + closer.len(),
        None => text.len(),
    }
}

/// `3min` is two words, as `3 min` is. `3d6!>=5` is one, since a space in it would change its meaning.
#[inline]
fn word_length(text: &str) -> usize {
    let digits = run(text, |letter| letter.is_ascii_digit());
    let is_dice = match &text.as_bytes()[digits..] {
        [b'd' | b'D', next, ..] => {
            next.is_ascii_digit() || b"%!".contains(next) || (digits > 0 && b"fF".contains(next))
        }
        _ => false,
    };
    match digits {
        _ if is_dice => run(text, |letter| is_letter(letter) || "%!<>=≤≥".contains(letter)),
        0 => run(text, is_letter),
        _ => digits,
    }
}
