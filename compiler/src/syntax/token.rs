//! Cuts text into tokens. Bad text gets its message here and becomes a token too.

use logos::Logos;

use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

const LONGEST_NAME: usize = 128;
const LONGEST_TEXT: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0c\u{a0}\u{200b}\u{202f}\u{3000}\u{feff}]+")]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")] Name,
    #[regex(r"([0-9][0-9_]*(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?[a-zA-Z]*")] Number,
    #[regex(r#""[^"\n]*""#)] Text,
    #[regex(r"//[^\n]*", allow_greedy = true)] Comment,
    #[token("\n")] LineEnd,
    /// Ends an entry. `layout` turns the line ends that count into this.
    #[token(";")] End,

    #[token("{")] OpenBrace, #[token("}")] CloseBrace,
    #[token("(")] OpenParen, #[token(")")] CloseParen,
    #[token("[")] OpenBracket, #[token("]")] CloseBracket,
    #[token(",")] Comma, #[token(":")] Colon, #[token(".")] Dot, #[token("..")] Range,
    #[token("_", priority = 5)] Rest, #[token("->")] Gives, #[token("=>")] Then,
    #[token("=")] Assign, #[token("+=")] AddAssign, #[token("-=")] SubtractAssign,
    #[token("+")] Plus, #[token("-")] Minus, #[token("*")] Star, #[token("/")] Slash, #[token("%")] Percent,
    #[token("==")] Equal, #[token("!=")] Unequal,
    #[token("<")] Less, #[token("<=")] LessOrEqual, #[token(">")] Greater, #[token(">=")] GreaterOrEqual,

    // The reserved words. No more may ever be added: scripts use every other word as a name.
    #[token("play")] Play, #[token("start")] Start, #[token("stop")] Stop, #[token("wait")] Wait,
    #[token("during")] During, #[token("emit")] Emit, #[token("glide")] Glide, #[token("on")] On,
    #[token("let")] Let, #[token("if")] If, #[token("match")] Match, #[token("loop")] Loop,
    #[token("while")] While, #[token("repeat")] Repeat, #[token("for")] For, #[token("break")] Break,
    #[token("continue")] Continue, #[token("return")] Return, #[token("move")] Move,
    #[token("transfer")] Transfer, #[token("remove")] Remove, #[token("expect")] Expect,
    #[token("and")] And, #[token("or")] Or, #[token("not")] Not, #[token("else")] Else,
    #[token("with")] With, #[token("until")] Until, #[token("in")] In, #[token("true")] True,
    #[token("false")] False, #[token("none")] None, #[token("self")] Own,

    // Names that `layout` makes keywords where they can be nothing else.
    Module, Use, Override, Global, Input, State, Const, Enum, Record, Command, Curve, Bucket, Sound, Channel, Bus,
    Scene, Test, Fn, Strings, To, Over, Of, Facing, Cue, BucketInPlace,
    /// A comma between the changes of one `with`.
    WithComma,

    // What other languages and word processors leave behind.
    #[regex(r"&&?|\|\|?|!|\u{2212}|\u{2013}|===")] Foreign,
    #[regex(r"#[^\n]*", allow_greedy = true)] #[regex(r"/\*([^*]|\*+[^*/])*\*+/")] ForeignComment,
    #[regex(r#"'[^'\n]*'|[“”„][^“”"\n]*[“”"]"#)] ForeignText,
    #[regex(r#""[^"\n{})]*"#)] OpenText,
    /// Stands for text that has had its error.
    Broken,
}

pub fn lex(file: u32, source: &Source, diagnostics: &mut Vec<Diagnostic>) -> Vec<Lexeme> {
    let mut lexemes: Vec<Lexeme> = Vec::new();
    for (token, range) in Token::lexer(&source.text).spanned() {
        if diagnostics.len() >= super::HOPELESS {
            break;
        }
        let bytes =
            source.text.floor_char_boundary(range.start)..source.text.ceil_char_boundary(range.end);
        let span = Span { file, start: bytes.start as u32, end: bytes.end as u32 };
        let text = source.slice(span);
        let mut refuse = |message: String, fix: &str, instead: Token| {
            diagnostics.push(Diagnostic::error(span, message).fix(fix));
            instead
        };
        let token = match token {
            Ok(Token::Foreign) => {
                let (word, instead) = match text {
                    "&" | "&&" => ("and", Token::And),
                    "|" | "||" => ("or", Token::Or),
                    "!" => ("not", Token::Not),
                    "===" => ("==", Token::Equal),
                    _ => ("-", Token::Minus),
                };
                refuse(
                    format!("`{text}` is not part of the language"),
                    &format!("write `{word}`"),
                    instead,
                )
            }
            Ok(Token::ForeignComment) => {
                refuse("this is not how a comment begins".into(), "write `//`", Token::Comment)
            }
            Ok(Token::ForeignText) => {
                refuse("these are not plain double quotes".into(), "write `\"`", Token::Broken)
            }
            Ok(Token::OpenText) => {
                refuse("these quotes are never closed".into(), "end them with `\"`", Token::Broken)
            }
            Ok(Token::Name) if text.chars().nth(LONGEST_NAME).is_some() => refuse(
                format!("a name has at most {LONGEST_NAME} letters"),
                "shorten it",
                Token::Broken,
            ),
            Ok(Token::Text) if text.chars().nth(LONGEST_TEXT + 2).is_some() => refuse(
                format!("text in quotes has at most {LONGEST_TEXT} letters"),
                "shorten it",
                Token::Broken,
            ),
            Ok(token) => token,
            Err(()) if lexemes.last().is_some_and(|last| last.token == Token::Broken) => continue,
            Err(()) => {
                let stray = text.chars().next().unwrap_or_default().escape_debug();
                refuse(format!("`{stray}` has no meaning here"), "remove it", Token::Broken)
            }
        };
        lexemes.push(Lexeme { token, span });
    }
    lexemes
}

const DECLARATIONS: [(&str, Token); 19] = [
    ("module", Token::Module),
    ("use", Token::Use),
    ("override", Token::Override),
    ("global", Token::Global),
    ("input", Token::Input),
    ("state", Token::State),
    ("const", Token::Const),
    ("enum", Token::Enum),
    ("record", Token::Record),
    ("command", Token::Command),
    ("curve", Token::Curve),
    ("bucket", Token::Bucket),
    ("sound", Token::Sound),
    ("channel", Token::Channel),
    ("bus", Token::Bus),
    ("scene", Token::Scene),
    ("test", Token::Test),
    ("fn", Token::Fn),
    ("strings", Token::Strings),
];

pub fn declaration_words() -> impl Iterator<Item = &'static str> {
    DECLARATIONS.iter().map(|(word, _)| *word)
}

impl Token {
    pub fn declaration(word: &str) -> Option<Self> {
        DECLARATIONS.iter().find(|(known, _)| *known == word).map(|(_, token)| *token)
    }

    pub fn is_reserved(self) -> bool {
        (Self::Play as u8..=Self::Own as u8).contains(&(self as u8))
    }

    pub fn begins_statement(self) -> bool {
        (Self::Play as u8..=Self::Expect as u8).contains(&(self as u8))
    }

    pub fn closer(self) -> Option<Self> {
        match self {
            Self::OpenBrace => Some(Self::CloseBrace),
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseBrace | Self::CloseParen | Self::CloseBracket)
    }

    pub fn ends_value(self) -> bool {
        use Token::*;
        self.is_closer()
            || matches!(self, Name | Number | Text | True | False | None | Own | Broken)
    }

    pub fn needs_more(self) -> bool {
        use Token::*;
        (Gives as u8..=GreaterOrEqual as u8).contains(&(self as u8))
            || matches!(self, Comma | WithComma | Colon | Range | And | Or | Not | With | Until)
    }
}
