//! The tokens of the language.

use logos::Logos;

use crate::source::Span;

/// A token at a place in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

/// The order of the variants matters, because the methods below test for runs of them.
#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0c\u{a0}\u{200b}\u{202f}\u{3000}\u{feff}]+")]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")] Name,
    #[regex(r"([0-9][0-9_]*(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?[a-zA-Z]*")] Number,
    #[regex(r#""[^"\n]*""#)] Text,
    #[regex(r"//[^\n]*", allow_greedy = true)] Comment,
    #[token("\n")] LineEnd,
    /// Ends an entry. `layout` turns each line end that ends an entry into this token.
    #[token(";")] Semicolon,

    #[token("{")] OpenBrace, #[token("}")] CloseBrace,
    #[token("(")] OpenParen, #[token(")")] CloseParen,
    #[token("[")] OpenBracket, #[token("]")] CloseBracket,
    #[token(",")] Comma, #[token(":")] Colon, #[token(".")] Dot, #[token("..")] DotDot,
    #[token("_", priority = 5)] Underscore,

    // The operators, from `Arrow` to `GreaterOrEqual`. A line that ends with one goes on.
    #[token("->")] Arrow, #[token("=>")] FatArrow,
    #[token("=")] Assign, #[token("+=")] AddAssign, #[token("-=")] SubtractAssign,
    #[token("+")] Plus, #[token("-")] Minus,
    #[token("*")] Star, #[token("/")] Slash, #[token("%")] Percent,
    #[token("==")] Equal, #[token("!=")] NotEqual,
    #[token("<")] Less, #[token("<=")] LessOrEqual,
    #[token(">")] Greater, #[token(">=")] GreaterOrEqual,

    // The reserved words, from `Play` to `SelfValue`. Those up to `Expect` begin a statement. No
    // more may ever be added, because scripts use every other word as a name.
    #[token("play")] Play, #[token("start")] Start, #[token("stop")] Stop, #[token("wait")] Wait,
    #[token("during")] During, #[token("emit")] Emit, #[token("glide")] Glide, #[token("on")] On,
    #[token("let")] Let, #[token("if")] If, #[token("match")] Match, #[token("loop")] Loop,
    #[token("while")] While, #[token("repeat")] Repeat, #[token("for")] For,
    #[token("break")] Break, #[token("continue")] Continue, #[token("return")] Return,
    #[token("move")] Move, #[token("transfer")] Transfer, #[token("remove")] Remove,
    #[token("expect")] Expect,
    #[token("and")] And, #[token("or")] Or, #[token("not")] Not, #[token("else")] Else,
    #[token("with")] With, #[token("until")] Until, #[token("in")] In, #[token("true")] True,
    #[token("false")] False, #[token("none")] None, #[token("self")] SelfValue,

    // The contextual keywords: names that `layout` makes keywords where they can be nothing else.
    Module, Use, Override, Global, Input, State, Const, Enum, Record, Command, Curve, Bucket, Sound,
    Channel, Bus, Scene, Test, Fn, Strings, Preset, To, Over, Of, Facing, At, Cue,
    Pause, Resume, Language,
    /// The word `bucket` where it begins a value.
    InlineBucket,
    /// A comma between the changes of one `with`.
    WithComma,

    // Text from other languages and from word processors, which gets a message of its own.
    #[regex(r"&&?|\|\|?|!|\u{2212}|\u{2013}|===")] ForeignOperator,
    #[regex(r"#[^\n]*", allow_greedy = true)] #[regex(r"/\*([^*]|\*+[^*/])*\*+/")] ForeignComment,
    #[regex(r#"'[^'\n]*'|[“”„][^“”"\n]*[“”"]"#)] ForeignText,
    #[regex(r#""[^"\n{})]*"#)] UnclosedText,
    /// Stands for text whose error has been reported.
    Error,
}

const DECLARATIONS: [(&str, Token); 20] = [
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
    ("preset", Token::Preset),
];

pub fn declaration_words() -> impl Iterator<Item = &'static str> {
    DECLARATIONS.iter().map(|(word, _)| *word)
}

impl Token {
    /// The keyword that a word is when it begins a declaration.
    pub fn declaration(word: &str) -> Option<Self> {
        DECLARATIONS.iter().find(|(known, _)| *known == word).map(|(_, token)| *token)
    }

    fn is_between(self, first: Self, last: Self) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    pub fn is_reserved(self) -> bool {
        self.is_between(Self::Play, Self::SelfValue)
    }

    pub fn begins_statement(self) -> bool {
        self.is_between(Self::Play, Self::Expect)
    }

    /// The closing bracket for this token, if it is an opening one.
    pub fn closer(self) -> Option<Self> {
        match self {
            Self::OpenBrace => Some(Self::CloseBrace),
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            _ => None,
        }
    }

    pub fn is_opener(self) -> bool {
        self.closer().is_some()
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseBrace | Self::CloseParen | Self::CloseBracket)
    }

    pub fn ends_value(self) -> bool {
        self.is_closer()
            || matches!(self, Self::Name | Self::Number | Self::Text | Self::Error)
            || matches!(self, Self::True | Self::False | Self::None | Self::SelfValue)
    }

    /// Whether something must follow this token, so that a line end after it ends nothing.
    pub fn needs_more(self) -> bool {
        self.is_between(Self::Arrow, Self::GreaterOrEqual)
            || matches!(self, Self::Comma | Self::WithComma | Self::Colon | Self::DotDot)
            || matches!(self, Self::And | Self::Or | Self::Not | Self::With | Self::Until)
    }
}

/// The keyword that a name is where it begins a statement, and a name or a text follows it.
pub fn statement_word(before: Token, word: &str, after: Option<Token>) -> Option<Token> {
    let is_first =
        matches!(before, Token::LineEnd | Token::Semicolon | Token::OpenBrace | Token::FatArrow);
    let token = match word {
        "pause" => Token::Pause,
        "resume" => Token::Resume,
        "language" => Token::Language,
        _ => return None,
    };
    (is_first && matches!(after, Some(Token::Name | Token::Text))).then_some(token)
}

/// Whether a name reads as a keyword between two values, as `to` does in `glide x to 1`. This is
/// for colouring and formatting, which do not parse. The parser's own test is in `layout`.
pub fn is_infix_word(before: Token, word: &str) -> bool {
    before.ends_value() && matches!(word, "to" | "over" | "of" | "facing" | "at")
}
