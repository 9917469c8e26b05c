//! The tree that the grammar builds: what was written, with nothing resolved.

use spirant_vm::program::{Role, Unit};

use crate::source::Span;

/// A name, or text in quotes without them.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub span: Span,
    pub overrides: Option<Span>,
    /// Part of it did not parse, so what seems to be missing from it may not be.
    pub is_damaged: bool,
}

#[derive(Debug)]
pub enum DeclarationKind {
    Module(Vec<Word>),
    Use(Word),
    UseLibrary(Vec<Word>),
    Strings(Word),
    Variable(Variable),
    Const { name: Word, ty: Option<TypeName>, value: Expr },
    Enum { name: Word, members: Vec<Word> },
    Record { name: Word, fields: Vec<Param> },
    Command { name: Word, params: Vec<Param> },
    Curve { name: Word, points: Vec<Point> },
    Bucket { name: Word, entries: Vec<BucketEntry> },
    Channel { name: Word },
    Routine(Routine),
}

#[derive(Debug)]
pub struct Variable {
    pub name: Word,
    pub global: bool,
    pub input: bool,
    pub ty: TypeName,
    pub default: Expr,
    pub range: Option<(Expr, Expr)>,
}

/// Anything with statements. Those of a bus are its settings.
#[derive(Debug)]
pub struct Routine {
    pub name: Word,
    /// `None` for a `fn`.
    pub role: Option<Role>,
    pub params: Vec<Param>,
    pub result: Option<TypeName>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Param {
    pub name: Word,
    pub ty: TypeName,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct TypeName {
    pub path: Vec<Word>,
    pub keys: Vec<Vec<Word>>,
    pub capacity: Option<Box<Expr>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Point {
    pub x: Expr,
    pub y: Expr,
    pub shape: Option<Word>,
}

#[derive(Debug)]
pub enum BucketEntry {
    Takes(Expr),
    Setting(Box<Setting>),
}

#[derive(Debug)]
pub struct Setting {
    pub name: Word,
    /// As in `drive STATE:` and `lead NAME:`.
    pub subject: Option<Expr>,
    pub value: Expr,
    /// The other end, if the value is a range.
    pub high: Option<Expr>,
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Setting(Box<Setting>),
    Let {
        name: Word,
        ty: Option<TypeName>,
        value: Expr,
    },
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    /// A call, `play` or `start`.
    Do(Expr),
    If(Branches<Block>),
    Match(Match<Block>),
    Loop(Block),
    While(Expr, Block),
    Repeat(Expr, Block),
    For {
        name: Word,
        over: Vec<Word>,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Wait {
        time: Expr,
        high: Option<Expr>,
    },
    WaitUntil(Expr),
    WaitCue {
        cue: Word,
        voice: Expr,
    },
    During(Expr, Block),
    Stop {
        what: Expr,
        on: Option<Expr>,
        over: Option<Expr>,
    },
    Emit(Expr),
    Glide {
        target: Expr,
        to: Expr,
        over: Expr,
    },
    Handler {
        event: Word,
        body: Block,
    },
    Move {
        emitter: Expr,
        to: Vec<Expr>,
        facing: Option<Vec<Expr>>,
        over: Option<Expr>,
    },
    Transfer {
        from: Expr,
        to: Expr,
    },
    Remove(Expr),
    Expect(Expr),
}

/// An `if` with all its `else if`s.
#[derive(Debug)]
pub struct Branches<T> {
    pub tested: Vec<(Expr, T)>,
    pub otherwise: Option<T>,
}

#[derive(Debug)]
pub struct Match<T> {
    pub subject: Expr,
    pub arms: Vec<(Vec<Pattern>, T)>,
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatternKind {
    Rest,
    Value(Expr),
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of its tree, which is limited so that no walk over it overflows the stack.
    pub height: u32,
}

#[derive(Debug)]
pub enum ExprKind {
    /// It has had its error.
    Broken,
    /// Braces with nothing in them.
    Missing,
    Int(f64),
    Measure(f64, Unit),
    Bool(bool),
    None,
    Own,
    Text(String),
    Name(String),
    Field(Box<Expr>, Word),
    Index(Box<Expr>, Vec<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    If(Box<Branches<Expr>>),
    Match(Box<Match<Expr>>),
    /// A key of `None` is `_`.
    Table(Vec<(Option<Expr>, Expr)>),
    Bucket(Vec<BucketEntry>),
    With(Box<Expr>, Vec<Change>),
    Play(Box<Play>),
}

#[derive(Debug)]
pub struct Play {
    pub wait: bool,
    pub what: Expr,
    pub changes: Vec<Change>,
    pub on: Option<Expr>,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Word>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Change {
    pub name: Word,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Declaration {
    pub fn name(&self) -> Option<&Word> {
        use DeclarationKind::*;
        match &self.kind {
            Module(_) | Use(_) | UseLibrary(_) | Strings(_) => None,
            Const { name, .. } | Enum { name, .. } | Record { name, .. } | Command { name, .. } => {
                Some(name)
            }
            Curve { name, .. } | Bucket { name, .. } | Channel { name } => Some(name),
            Variable(self::Variable { name, .. }) | Routine(self::Routine { name, .. }) => {
                Some(name)
            }
        }
    }
}

impl ExprKind {
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Field(inner, _) | Self::Negate(inner) | Self::Not(inner) => vec![inner],
            Self::Binary(_, a, b) => vec![a, b],
            Self::Index(table, keys) => keys.iter().chain([&**table]).collect(),
            Self::Call(callee, arguments) => {
                arguments.iter().map(|argument| &argument.value).chain([&**callee]).collect()
            }
            Self::With(base, changes) => {
                changes.iter().map(|change| &change.value).chain([&**base]).collect()
            }
            Self::If(branches) => branches
                .tested
                .iter()
                .flat_map(|(test, value)| [test, value])
                .chain(&branches.otherwise)
                .collect(),
            Self::Match(choice) => {
                let arms = choice.arms.iter().flat_map(|(patterns, value)| {
                    patterns.iter().flat_map(Pattern::bounds).chain([value])
                });
                arms.chain([&choice.subject]).collect()
            }
            Self::Table(entries) => {
                entries.iter().flat_map(|(key, value)| key.iter().chain([value])).collect()
            }
            Self::Bucket(entries) => (entries.iter())
                .flat_map(|entry| match entry {
                    BucketEntry::Takes(takes) => vec![takes],
                    BucketEntry::Setting(setting) => setting
                        .subject
                        .iter()
                        .chain(&setting.high)
                        .chain([&setting.value])
                        .collect(),
                })
                .collect(),
            Self::Play(play) => play
                .changes
                .iter()
                .map(|change| &change.value)
                .chain(&play.on)
                .chain([&play.what])
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl Pattern {
    fn bounds(&self) -> Vec<&Expr> {
        match &self.kind {
            PatternKind::Rest => Vec::new(),
            PatternKind::Value(value) => vec![value],
            PatternKind::Range(low, high) => low.iter().chain(high).collect(),
        }
    }
}
