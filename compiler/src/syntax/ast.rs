//! The tree that the grammar builds: what was written, with nothing resolved.

use spirant_vm::program::{Role, Unit};

use crate::source::Span;

/// A name, or the text between a pair of quotes.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub span: Span,
    pub override_keyword: Option<Span>,
    /// Whether a part was removed after a syntax error, so that what seems missing may not be.
    pub has_syntax_error: bool,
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
    Preset { name: Word, settings: Vec<Setting> },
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

/// A declaration that has statements. The statements of a bus are its settings.
#[derive(Debug)]
pub struct Routine {
    pub name: Word,
    /// The role is `None` for a `fn`.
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
    /// The name of the type, or of a table's entries.
    pub path: Vec<Word>,
    /// The names of a table's key types, or the lengths of lists.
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
    /// What stands between the name and the colon, as in `drive STATE:` and `lead NAME:`.
    pub subject: Option<Expr>,
    pub value: Expr,
    /// The high end of a range, of which `value` is then the low end.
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
    /// An expression that stands alone, such as a call, `play` or `start`.
    Expr(Expr),
    If(Branches<Block>),
    Match(Match<Block>),
    Loop(Block),
    While(Expr, Block),
    Repeat(Expr, Block),
    For {
        name: Word,
        over: Expr,
        /// The high end of a range, of which `over` is then the low end.
        high: Option<Expr>,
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
    Pause {
        bus: Expr,
        is_paused: bool,
    },
    Language(Word),
    Expect {
        value: Expr,
        range: Option<(Expr, Expr)>,
    },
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
    /// The pattern `_`.
    Wildcard,
    Value(Expr),
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of the expression's tree. It is limited, so that no walk overflows the stack.
    pub height: u32,
}

#[derive(Debug)]
pub enum ExprKind {
    /// Stands for text whose error has been reported.
    Error,
    /// Braces with nothing in them.
    Missing,
    Int(f64),
    Measure(f64, Unit),
    Bool(bool),
    None,
    /// The word `self`.
    OwnEmitter,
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
    Table(Vec<TableEntry>),
    List(Vec<Expr>),
    Bucket(Vec<BucketEntry>),
    With(Box<Expr>, Vec<Change>),
    Play(Box<Play>),
}

#[derive(Debug)]
pub struct TableEntry {
    /// The key is `None` for `_`.
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Play {
    /// Whether this is `play`, which waits, and not `start`.
    pub wait: bool,
    pub what: Expr,
    pub changes: Vec<Change>,
    pub site: Site,
}

/// Where something is played.
#[derive(Debug, Default)]
pub struct Site {
    pub on: Option<Expr>,
    pub at: Option<Vec<Expr>>,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Word>,
    pub value: Expr,
}

/// One `name: value` after `with`.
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
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

/// The span of a dotted path, which is never empty.
pub fn path_span(path: &[Word]) -> Span {
    path[0].span.to(path[path.len() - 1].span)
}

impl Word {
    /// The word in backticks, as messages quote it.
    pub fn quoted(&self) -> String {
        format!("`{}`", self.text)
    }
}

impl Declaration {
    pub fn name(&self) -> Option<&Word> {
        match &self.kind {
            DeclarationKind::Module(_)
            | DeclarationKind::Use(_)
            | DeclarationKind::UseLibrary(_)
            | DeclarationKind::Strings(_) => None,
            DeclarationKind::Const { name, .. }
            | DeclarationKind::Enum { name, .. }
            | DeclarationKind::Record { name, .. }
            | DeclarationKind::Command { name, .. }
            | DeclarationKind::Curve { name, .. }
            | DeclarationKind::Bucket { name, .. }
            | DeclarationKind::Channel { name }
            | DeclarationKind::Preset { name, .. }
            | DeclarationKind::Variable(Variable { name, .. })
            | DeclarationKind::Routine(Routine { name, .. }) => Some(name),
        }
    }

    pub fn role(&self) -> Option<Role> {
        match &self.kind {
            DeclarationKind::Routine(routine) => routine.role,
            _ => None,
        }
    }

    pub fn is_test(&self) -> bool {
        self.role() == Some(Role::Test)
    }
}

impl Routine {
    /// Makes a routine that has no parameters and no result.
    pub fn new(name: Word, role: Role, body: Block) -> Self {
        Self { name, role: Some(role), params: Vec::new(), result: None, body }
    }
}

impl Setting {
    pub fn span(&self) -> Span {
        self.name.span.to(self.value.span)
    }
}

impl Expr {
    /// The names, if the expression is nothing but names with dots between them.
    pub fn as_path(&self) -> Option<Vec<Word>> {
        match &self.kind {
            ExprKind::Name(name) => Some(vec![Word { text: name.clone(), span: self.span }]),
            ExprKind::Field(whole, name) => Some([whole.as_path()?, vec![name.clone()]].concat()),
            _ => None,
        }
    }

    /// The name, if the expression is nothing but a name.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}
