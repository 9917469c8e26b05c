//! Words for a syntax error. The common slips get their own.

use spirant_vm::program::Unit;
use spirant_vm::suggest::did_you_mean;

use super::token::{Lexeme, Token, declaration_words};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

const STATEMENT_WORDS: &str = "play start stop wait during emit glide let if else match loop while repeat for return move transfer remove expect";

/// `first` is the first token of the entry, and `at` the one that the grammar could not take.
pub fn complain(
    lexemes: &[Lexeme],
    first: usize,
    at: usize,
    expected: &[String],
    source: &Source,
) -> Diagnostic {
    let last = lexemes[lexemes.len() - 1];
    let found = lexemes
        .get(at)
        .copied()
        .unwrap_or(Lexeme { token: Token::End, span: Span { start: last.span.end, ..last.span } });
    let expected: Vec<&str> = expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
    let slip = Slip {
        read: &lexemes[first.min(at)..at],
        found,
        next: lexemes.get(at + 1).copied(),
        expected: &expected,
        source,
    };
    let known = if at == 0 { Some(slip.no_declaration()) } else { slip.known() };
    known.unwrap_or_else(|| slip.plain())
}

struct Slip<'a> {
    /// The entry up to the error.
    read: &'a [Lexeme],
    found: Lexeme,
    next: Option<Lexeme>,
    expected: &'a [&'a str],
    source: &'a Source,
}

impl Slip<'_> {
    fn text(&self, lexeme: Lexeme) -> &str {
        self.source.slice(lexeme.span)
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    fn error(&self, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.found.span, message).fix(fix)
    }

    fn no_declaration(&self) -> Diagnostic {
        let word = self.text(self.found);
        match self.found.token {
            Token::Let => self.error(
                "`let` only stands inside a sound or function",
                "out here, write `const` or `state`",
            ),
            token if token.begins_statement() => self.error(
                format!("`{word}` only stands inside a sound, scene, test or function"),
                "put it in `sound NAME { … }`",
            ),
            _ => self
                .error(
                    format!("a declaration cannot begin with `{word}`"),
                    "begin with a word such as `sound`, `bucket`, `input` or `curve`",
                )
                .maybe_fix(did_you_mean(word, declaration_words())),
        }
    }

    fn known(&self) -> Option<Diagnostic> {
        use Token::*;
        let (found, word) = (self.found, self.text(self.found));
        let (before, next) = (self.read.last().copied(), self.next.map(|next| next.token));
        let follows = |token| before.is_some_and(|before| before.token == token);
        let is_misspelt = matches!(self.read, [Lexeme { token: Name, .. }, rest @ ..] if !matches!(rest.first().unwrap_or(&found).token, Colon | Assign | Dot));
        if is_misspelt
            && let Some(fix) = did_you_mean(self.text(self.read[0]), STATEMENT_WORDS.split(' '))
        {
            let message = format!("no statement begins with `{}`", self.text(self.read[0]));
            return Some(Diagnostic::error(self.read[0].span, message).fix(fix));
        }
        Some(match found.token {
            Name if follows(Number) && Unit::read("1", word).is_some() => {
                let is_negative = matches!(self.read, [.., earlier, sign, _] if sign.token == Minus && !earlier.token.ends_value());
                let sign = if is_negative { "-" } else { "" };
                self.error(
                    "a unit stands right after its number",
                    format!("write `{sign}{}{word}`", self.text(before?)),
                )
            }
            Loop if next == Some(Colon) => self
                .error("`loop` is a statement", "to loop a take, write `play … with looped: true`"),
            Comma
                if follows(Number)
                    && next == Some(Number)
                    && self.next?.span.start == found.span.end =>
            {
                self.error(
                    "decimals are written with a point",
                    format!("write `{}.{}`", self.text(before?), self.text(self.next?)),
                )
            }
            Assign if follows(Name) && self.read.len() == 1 => self.error(
                "a setting is written with `:`",
                format!("write `{}: …`", self.text(before?)),
            ),
            Else if next == Some(Then) => {
                self.error("a `match` has no `else`", "write `_` for the rest")
            }
            Star | Slash if next == Some(Assign) => self
                .error("only `+=` and `-=` have a short form", format!("write `x = x {word} …`")),
            CloseParen | End if follows(Percent) => {
                self.error("there are no percentages", "write a share of 1, such as `0.3`")
            }
            Name | Number | Rest
                if self.expects(",")
                    && !self.expects(";")
                    && self.source.line_at(before?.span.end)
                        < self.source.line_at(found.span.start) =>
            {
                Diagnostic::error(
                    Span { start: before?.span.end, ..before?.span },
                    "inside `( )` and `[ ]`, a new line does not part values",
                )
                .fix("add a comma")
            }
            Assign if self.expects("==") => {
                self.error("`=` gives a value, and does not compare", "write `==`")
            }
            Equal if self.expects("=") => {
                self.error("`==` compares, and does not give a value", "write `=`")
            }
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | Unequal
                if self.expects("and") =>
            {
                self.error("comparisons cannot be chained", "write `a < b and b < c`")
            }
            WithComma => self.error(
                "what follows could be another change or another argument",
                "put the value and its changes in `( )`",
            ),
            With if before?.token.ends_value() => self
                .error("`with` cannot stand bare here", "put the value and its changes in `( )`"),
            Range if self.read.first()?.token == Text => self.error(
                "an entry's changes are single values",
                "give the range as a setting of the bucket, on a line of its own",
            ),
            Range if before?.token.ends_value() => self.error(
                "a range cannot stand here",
                "for a random value, write `random(low, high)`",
            ),
            Play | Start if self.expects("number") && !self.read.is_empty() => self.error(
                format!("`{word}` cannot be part of a value"),
                format!("keep its result first: `let result = {word} …`"),
            ),
            Text if self.read.is_empty() && self.expects("play") => {
                self.error("a take does not play by itself", format!("write `play {word}`"))
            }
            End if self.expected == ["}"]
                || (self.expects("}") && !self.expects(";") && self.expects("with")) =>
            {
                self.error(
                    "the braces of a value `if` hold one value",
                    "work out the rest before the `if`",
                )
            }
            token
                if token.is_reserved()
                    && self.expects("name")
                    && (!self.expects("number") || !matches!(next, Some(Name | Number | Text))) =>
            {
                self.error(
                    format!("`{word}` is a reserved word, and cannot be a name"),
                    "choose another name",
                )
            }
            Name | Text if matches!(self.read, [first] if Token::declaration(self.text(*first)).is_some()) => {
                self.nested_declaration()?
            }
            End | OpenBrace | Assign | OpenParen
                if self.read.first().is_some_and(|first| first.token == Name) =>
            {
                self.nested_declaration()?
            }
            _ => return Option::None,
        })
    }

    fn nested_declaration(&self) -> Option<Diagnostic> {
        let (first, word) = (self.read[0], self.text(self.read[0]));
        Token::declaration(word)
            .filter(|_| self.read.get(1).is_none_or(|second| second.token == Token::Name))?;
        let error =
            Diagnostic::error(first.span, format!("`{word}` cannot be declared inside braces"));
        Some(error.fix("move it out, or close the `{` before it"))
    }

    fn plain(&self) -> Diagnostic {
        let wanted = if self.expects("play") && self.read.is_empty() {
            "a statement".into()
        } else if self.expects("number") {
            "a value".into()
        } else {
            // After a value any operator could follow, which is seldom what was meant.
            let is_telling = |terminal: &str| {
                !self.expects("*")
                    || !"+ - * / % == != < <= > >= and or . .. ( [ with"
                        .split(' ')
                        .any(|operator| operator == terminal)
            };
            let mut wanted: Vec<String> = self
                .expected
                .iter()
                .filter(|terminal| is_telling(terminal))
                .filter_map(|terminal| describe(terminal))
                .collect();
            match wanted.pop() {
                Some(last) if !wanted.is_empty() => format!("{} or {last}", wanted.join(", ")),
                last => last.unwrap_or_else(|| "the end of the line".into()),
            }
        };
        let (found, span) = match (self.found.token, self.read.last()) {
            (Token::End, Some(before)) if self.text(self.found) != ";" => {
                ("the end of the line".into(), Span { start: before.span.end, ..before.span })
            }
            _ => (
                format!("`{}`", self.text(self.found).escape_debug()).replace("\\\"", "\""),
                self.found.span,
            ),
        };
        Diagnostic::error(span, format!("expected {wanted}, and found {found}"))
            .maybe_fix(self.pattern())
    }

    /// How the entry's first word is used.
    fn pattern(&self) -> Option<String> {
        let pattern = match self
            .read
            .iter()
            .find(|lexeme| !matches!(lexeme.token, Token::Global | Token::Override))?
            .token
        {
            Token::Input => "input NAME: TYPE = DEFAULT",
            Token::State => "state NAME: TYPE = DEFAULT",
            Token::Const => "const NAME = VALUE",
            Token::Command => "command NAME(PARAM: TYPE, …)",
            Token::Fn => "fn NAME(PARAM: TYPE, …) -> TYPE { … }",
            Token::Test => "test \"what it shows\" { … }",
            Token::Let => "let NAME = VALUE",
            Token::Glide => "glide STATE to VALUE over TIME",
            Token::For => "for NAME in ENUM { … }",
            Token::Move => "move EMITTER to (x, y, z)",
            _ => return None,
        };
        Some(format!("the form is `{pattern}`"))
    }
}

fn describe(terminal: &str) -> Option<String> {
    Some(match terminal {
        "name" => "a name".into(),
        "text" => "text in quotes".into(),
        ";" => "the end of the line".into(),
        "broken" | "with ," => return None,
        _ => format!("`{terminal}`"),
    })
}
