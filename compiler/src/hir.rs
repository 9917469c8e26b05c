//! The checked tree. Names are ids, every value is a run of slots, and `match`, `for` and `repeat` have
//! become `if` and one kind of loop.

use spirant_vm::math::{Binary, Unary};
use spirant_vm::*;

use crate::source::Span;
use crate::types::Type;

pub struct Checked {
    /// All but its code.
    pub program: Program,
    /// By their function ids.
    pub routines: Vec<Routine>,
}

#[derive(Default)]
pub struct Routine {
    pub id: FunctionId,
    pub name: String,
    pub span: Span,
    pub sound: Option<SoundId>,
    /// The first locals are the parameters.
    pub parameters: usize,
    pub locals: Vec<Local>,
    pub result_width: usize,
    pub settings: Block,
    pub body: Block,
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    /// The local that is set when the voice passes the handler.
    pub armed: LocalId,
    /// Or else on its end.
    pub is_on_stop: bool,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub usize);

#[derive(Clone, Copy, Default)]
pub struct Local {
    pub width: usize,
    pub is_assigned: bool,
    /// A handler uses it, so it must outlast its block.
    pub is_captured: bool,
}

pub type Block = Vec<Statement>;

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Let(LocalId, Expr),
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    Do(Expr),
    Block(Block),
    If(Vec<(Expr, Block)>, Block),
    /// `step` runs after each pass, and after `continue`.
    Loop {
        test: Option<Expr>,
        body: Block,
        step: Block,
        has_break: bool,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Wait(Expr),
    WaitUntil(Expr),
    WaitCue(TextId, Expr),
    During(Expr, Block),
    StopVoice {
        voice: Expr,
        over: Option<Expr>,
    },
    StopSound {
        sound: Expr,
        on: Option<Expr>,
        over: Option<Expr>,
    },
    Emit(CommandId, Expr),
    /// `line` holds the target and then the time.
    Glide {
        target: Expr,
        line: Expr,
    },
    Control(Control, Expr),
    Drive {
        variable: VariableId,
        target: Expr,
        value: Expr,
    },
    Caption(TextId),
    /// `terms` are the priority, whether the voice resumes, its limit, who gives way, and its cooldown.
    Admit {
        terms: Expr,
        channel: Option<ChannelId>,
        has_priority: bool,
        has_limits: bool,
    },
    Trait(Trait, Expr),
    Bus(BusId),
    /// Without an emitter, the listener.
    Place(Option<Expr>, Expr),
    Transfer(Expr, Expr),
    Remove(Expr),
    Expect {
        test: Expr,
        expectation: ExpectationId,
    },
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub width: usize,
    pub span: Span,
}

pub enum ExprKind {
    /// It has had its error.
    Broken,
    Number(f64),
    Zeros,
    Bucket(BucketId),
    Curve(CurveId),
    Sound(SoundId),
    Take(RecordingId),
    Local(LocalId),
    Constant(ConstantId),
    /// Of another emitter, or else of the voice's own.
    Variable(VariableId, Option<Box<Expr>>),
    /// The slots from `offset`, and as many widths further as `key` says.
    Part {
        whole: Box<Expr>,
        offset: usize,
        key: Option<Box<Expr>>,
    },
    /// Of a table that is keyed by ints or emitters.
    Entry {
        whole: Box<Expr>,
        keys: program::Keys,
        key: Box<Expr>,
    },
    /// Pieces put together, or laid over a copy of `base`.
    Build {
        base: Option<Box<Expr>>,
        pieces: Vec<Piece>,
    },
    Let(LocalId, Box<Expr>, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Same(Box<Expr>, Box<Expr>, Vec<Compared>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// The second holds all the arguments.
    Call(FunctionId, Box<Expr>),
    Primitive(Primitive, Vec<Expr>),
    Gliding(Box<Expr>),
    PlayTake {
        take: Box<Expr>,
        on: Option<Box<Expr>>,
        wait: bool,
    },
    PlaySound {
        sound: Box<Expr>,
        arguments: Option<Box<Expr>>,
        on: Option<Box<Expr>>,
        wait: bool,
    },
    /// Keeps its first slot as this part of what a failed `expect` reports.
    Observe(usize, Box<Expr>),
}

pub struct Piece {
    pub value: Expr,
    /// It is worked out once and put at each of these.
    pub offsets: Vec<usize>,
    /// Whether it is added to the slot that is there.
    pub adds: bool,
}

impl Piece {
    pub fn at(offset: usize, value: Expr) -> Self {
        Self { value, offsets: vec![offset], adds: false }
    }
}

#[derive(Clone, Copy)]
pub struct Compared {
    pub offset: usize,
    /// A removed emitter equals `none`.
    pub is_emitter: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Function(Binary),
}

/// One instruction, with its operands in order.
#[derive(Clone, Copy)]
pub enum Primitive {
    Curve,
    Length,
    Now,
    Playhead,
    Envelope,
    OwnEmitter,
    Running,
    Played,
    Emitted(CommandId),
    Latest(CommandId, u16),
    Loudest,
    Active(BusId),
    Locate(Coordinate),
    Smooth { in_octaves: bool },
    Lfo,
    Random,
    Chance,
    Pick,
    NamedEmitter(NameId),
    NewEmitter,
}

impl Expr {
    /// A value of one slot.
    pub fn single(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, width: 1, span }
    }

    pub fn broken(span: Span) -> Self {
        Self::single(ExprKind::Broken, Type::Unknown, span)
    }

    pub fn number(value: f64, ty: Type, span: Span) -> Self {
        Self::single(ExprKind::Number(value), ty, span)
    }

    pub fn binary(operator: Operator, a: Self, b: Self, ty: Type, span: Span) -> Self {
        Self::single(ExprKind::Binary(operator, a.into(), b.into()), ty, span)
    }

    /// Values one after another.
    pub fn row(values: Vec<Self>, span: Span) -> Self {
        let mut width = 0;
        let place = |value: Self| {
            width += value.width;
            Piece::at(width - value.width, value)
        };
        let pieces = values.into_iter().map(place).collect();
        Self { kind: ExprKind::Build { base: None, pieces }, ty: Type::Nothing, width, span }
    }

    pub fn is_broken(&self) -> bool {
        self.ty == Type::Unknown
    }

    /// Whether a write to it may have to make room in a table.
    pub fn is_keyed(&self) -> bool {
        match &self.kind {
            ExprKind::Part { whole, .. } => whole.is_keyed(),
            kind => matches!(kind, ExprKind::Entry { .. }),
        }
    }

    /// What a chain of fields and entries is taken from.
    pub fn root(&self) -> &Self {
        match &self.kind {
            ExprKind::Part { whole, .. } | ExprKind::Entry { whole, .. } => whole.root(),
            _ => self,
        }
    }
}
