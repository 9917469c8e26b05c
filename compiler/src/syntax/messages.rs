//! Puts a syntax error into words. The common mistakes have messages of their own.

use spirant_vm::program::Unit;
use spirant_vm::suggest::did_you_mean;

use super::token::{Lexeme, Token, declaration_words};
use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// The words for which a misspelling at the start of a statement is recognised.
const STATEMENT_WORDS: [&str; 20] = [
    "play", "start", "stop", "wait", "during", "emit", "glide", "let", "if", "else", "match",
    "loop", "while", "repeat", "for", "return", "move", "transfer", "remove", "expect",
];

/// The terminals that could follow any value, and so say little about what was meant.
const AFTER_ANY_VALUE: [&str; 18] = [
    "+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or", ".", "..", "(", "[",
    "with",
];

/// Describes an error at the token `at`, in the entry that begins at the token `entry_start`.
/// `expected` has the terminals that the grammar would have taken there.
pub fn describe(
    lexemes: &[Lexeme],
    entry_start: usize,
    at: usize,
    expected: &[String],
    source: &Source,
) -> Diagnostic {
    let last = lexemes[lexemes.len() - 1];
    let end_of_input = Lexeme { token: Token::Semicolon, span: last.span.just_after() };
    let error = SyntaxError {
        before: &lexemes[entry_start.min(at)..at],
        found: lexemes.get(at).copied().unwrap_or(end_of_input),
        next: lexemes.get(at + 1).copied(),
        expected: expected.iter().map(|terminal| terminal.trim_matches('"')).collect(),
        source,
    };
    if at == 0 {
        return error.not_a_declaration();
    }
    error
        .misspelt_statement()
        .or_else(|| error.mistaken_number())
        .or_else(|| error.mistaken_operator())
        .or_else(|| error.mistaken_construct())
        .unwrap_or_else(|| error.unexpected_token())
}

struct SyntaxError<'a> {
    /// The tokens of the entry, up to the error.
    before: &'a [Lexeme],
    found: Lexeme,
    next: Option<Lexeme>,
    expected: Vec<&'a str>,
    source: &'a Source,
}

impl SyntaxError<'_> {
    fn text(&self, lexeme: Lexeme) -> &str {
        self.source.slice(lexeme.span)
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    fn previous(&self) -> Option<Lexeme> {
        self.before.last().copied()
    }

    fn follows(&self, token: Token) -> bool {
        self.previous().is_some_and(|previous| previous.token == token)
    }

    fn follows_value(&self) -> bool {
        self.previous().is_some_and(|previous| previous.token.ends_value())
    }

    fn precedes(&self, token: Token) -> bool {
        self.next.is_some_and(|next| next.token == token)
    }

    fn entry_begins_with(&self, token: Token) -> bool {
        self.before.first().is_some_and(|first| first.token == token)
    }

    fn error(&self, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.found.span, message).fix(fix)
    }

    fn not_a_declaration(&self) -> Diagnostic {
        let word = self.text(self.found);
        if self.found.token == Token::Let {
            let message = "`let` only stands inside a sound or function";
            return self.error(message, "out here, write `const` or `state`");
        }
        if self.found.token.begins_statement() {
            let message = format!("`{word}` only stands inside a sound, scene, test or function");
            return self.error(message, "put it in `sound NAME { … }`");
        }
        let fix = did_you_mean(word, declaration_words()).unwrap_or_else(|| {
            "begin with a word such as `sound`, `bucket`, `input` or `curve`".into()
        });
        self.error(format!("a declaration cannot begin with `{word}`"), fix)
    }

    fn misspelt_statement(&self) -> Option<Diagnostic> {
        let first = *self.before.first()?;
        let second = self.before.get(1).unwrap_or(&self.found);
        // A name may rightly begin a setting, an assignment or a path.
        if first.token != Token::Name
            || matches!(second.token, Token::Colon | Token::Assign | Token::Dot)
        {
            return None;
        }
        let word = self.text(first);
        let fix = did_you_mean(word, STATEMENT_WORDS)?;
        Some(Diagnostic::error(first.span, format!("no statement begins with `{word}`")).fix(fix))
    }

    /// Recognises `200 ms`, `0,5` and `30%`.
    fn mistaken_number(&self) -> Option<Diagnostic> {
        let word = self.text(self.found);
        let previous = self.text(self.previous()?);
        let error = match self.found.token {
            Token::Name if self.follows(Token::Number) && Unit::read("1", word).is_some() => {
                let is_negative = match self.before {
                    [.., earlier, sign, _] => {
                        sign.token == Token::Minus && !earlier.token.ends_value()
                    }
                    _ => false,
                };
                let sign = if is_negative { "-" } else { "" };
                let fix = format!("write `{sign}{previous}{word}`");
                self.error("a unit stands right after its number", fix)
            }
            Token::Comma if self.follows(Token::Number) && self.precedes(Token::Number) => {
                let decimals = self.next.filter(|next| next.span.start == self.found.span.end)?;
                let fix = format!("write `{previous}.{}`", self.text(decimals));
                self.error("decimals are written with a point", fix)
            }
            Token::CloseParen | Token::Semicolon if self.follows(Token::Percent) => {
                self.error("there are no percentages", "write a share of 1, such as `0.3`")
            }
            _ => return None,
        };
        Some(error)
    }

    fn mistaken_operator(&self) -> Option<Diagnostic> {
        let error = match self.found.token {
            Token::Assign if self.follows(Token::Name) && self.before.len() == 1 => {
                let fix = format!("write `{}: …`", self.text(self.before[0]));
                self.error("a setting is written with `:`", fix)
            }
            Token::Assign if self.expects("==") => {
                self.error("`=` gives a value, and does not compare", "write `==`")
            }
            Token::Equal if self.expects("=") => {
                self.error("`==` compares, and does not give a value", "write `=`")
            }
            Token::Star | Token::Slash if self.precedes(Token::Assign) => {
                let fix = format!("write `x = x {} …`", self.text(self.found));
                self.error("only `+=` and `-=` have a short form", fix)
            }
            Token::Less
            | Token::LessOrEqual
            | Token::Greater
            | Token::GreaterOrEqual
            | Token::Equal
            | Token::NotEqual
                if self.expects("and") =>
            {
                self.error("comparisons cannot be chained", "write `a < b and b < c`")
            }
            Token::WithComma => self.error(
                "what follows could be another change or another argument",
                "put the value and its changes in `( )`",
            ),
            Token::With if self.follows_value() => {
                let fix = "put the value and its changes in `( )`";
                self.error("`with` cannot stand bare here", fix)
            }
            Token::DotDot if self.entry_begins_with(Token::Text) => self.error(
                "an entry's changes are single values",
                "give the range as a setting of the bucket, on a line of its own",
            ),
            Token::DotDot if self.follows_value() => {
                let fix = "for a random value, write `random(low, high)`";
                self.error("a range cannot stand here", fix)
            }
            _ => return None,
        };
        Some(error)
    }

    fn mistaken_construct(&self) -> Option<Diagnostic> {
        let word = self.text(self.found);
        let error = match self.found.token {
            Token::Loop if self.precedes(Token::Colon) => {
                let fix = "to loop a take, write `play … with looped: true`";
                self.error("`loop` is a statement", fix)
            }
            Token::Else if self.precedes(Token::FatArrow) => {
                self.error("a `match` has no `else`", "write `_` for the rest")
            }
            Token::Name | Token::Number | Token::Underscore if self.is_new_line_in_list() => {
                let message = "inside `( )` and `[ ]`, a new line does not part values";
                Diagnostic::error(self.previous()?.span.just_after(), message).fix("add a comma")
            }
            Token::Play | Token::Start if self.expects("number") && !self.before.is_empty() => {
                let fix = format!("keep its result first: `let result = {word} …`");
                self.error(format!("`{word}` cannot be part of a value"), fix)
            }
            Token::Text if self.before.is_empty() && self.expects("play") => {
                self.error("a take does not play by itself", format!("write `play {word}`"))
            }
            Token::Semicolon if self.is_in_braced_value() => self.error(
                "the braces of a value `if` hold one value",
                "work out the rest before the `if`",
            ),
            Token::With if self.before.is_empty() => return None,
            token if token.is_reserved() && self.is_meant_as_name() => {
                let message = format!("`{word}` is a reserved word, and cannot be a name");
                self.error(message, "choose another name")
            }
            Token::Name | Token::Text if self.before.len() == 1 => self.nested_declaration()?,
            Token::Semicolon | Token::OpenBrace | Token::Assign | Token::OpenParen
                if self.entry_begins_with(Token::Name) =>
            {
                self.nested_declaration()?
            }
            _ => return None,
        };
        Some(error)
    }

    fn is_new_line_in_list(&self) -> bool {
        let line = |offset| self.source.line_at(offset);
        let is_first_on_line =
            self.previous().is_some_and(|last| line(last.span.end) < line(self.found.span.start));
        self.expects(",") && !self.expects(";") && is_first_on_line
    }

    fn is_in_braced_value(&self) -> bool {
        self.expected == ["}"] || (self.expects("}") && !self.expects(";") && self.expects("with"))
    }

    /// Where a value could stand too, a keyword that has an operand was meant as a keyword.
    fn is_meant_as_name(&self) -> bool {
        let has_operand = self.precedes(Token::Name)
            || self.precedes(Token::Number)
            || self.precedes(Token::Text);
        self.expects("name") && !(self.expects("number") && has_operand)
    }

    fn nested_declaration(&self) -> Option<Diagnostic> {
        let first = self.before[0];
        let word = self.text(first);
        let is_followed_by_name =
            self.before.get(1).is_none_or(|second| second.token == Token::Name);
        if Token::declaration(word).is_none() || !is_followed_by_name {
            return None;
        }
        let message = format!("`{word}` cannot be declared inside braces");
        Some(Diagnostic::error(first.span, message).fix("move it out, or close the `{` before it"))
    }

    /// The message for an error that is none of the common mistakes.
    fn unexpected_token(&self) -> Diagnostic {
        let text = self.text(self.found);
        let is_line_end = self.found.token == Token::Semicolon && text != ";";
        let (found, span) = match self.previous() {
            Some(previous) if is_line_end => {
                ("the end of the line".into(), previous.span.just_after())
            }
            _ => (format!("`{}`", text.escape_debug()).replace("\\\"", "\""), self.found.span),
        };
        let message = format!("expected {}, and found {found}", self.describe_expected());
        Diagnostic::error(span, message).maybe_fix(self.usual_form())
    }

    fn describe_expected(&self) -> String {
        if self.expects("play") && self.before.is_empty() {
            return "a statement".into();
        }
        if self.expects("number") {
            return "a value".into();
        }

        let is_after_value = self.expects("*");
        let mut alternatives: Vec<String> = self
            .expected
            .iter()
            .filter(|terminal| !(is_after_value && AFTER_ANY_VALUE.contains(terminal)))
            .filter_map(|terminal| describe_terminal(terminal))
            .collect();
        match alternatives.pop() {
            None => "the end of the line".into(),
            Some(only) if alternatives.is_empty() => only,
            Some(last) => format!("{} or {last}", alternatives.join(", ")),
        }
    }

    /// Shows how the entry's first keyword is used.
    fn usual_form(&self) -> Option<String> {
        let mut tokens = self.before.iter().map(|lexeme| lexeme.token);
        let form = match tokens.find(|token| !matches!(token, Token::Global | Token::Override))? {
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
        Some(format!("the form is `{form}`"))
    }
}

/// Names a terminal of the grammar, unless it is one that a script cannot write.
fn describe_terminal(terminal: &str) -> Option<String> {
    match terminal {
        "name" => Some("a name".into()),
        "text" => Some("text in quotes".into()),
        ";" => Some("the end of the line".into()),
        "broken" | "with ," => None,
        _ => Some(format!("`{terminal}`")),
    }
}
