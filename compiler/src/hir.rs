//! The checked tree, which the checker builds and the code generator reads.
//!
//! Names have become ids, and every value is a run of slots. `match` has become `if`, and the four
//! loops have become one.

use spirant_vm::math::{Binary, Unary};
use spirant_vm::program::{Keys, LiveTarget, take};
use spirant_vm::{
    Adjustment, BucketId, BusId, ChannelId, CommandId, ConstantId, Coordinate, CurveId,
    ExpectationId, FunctionId, InheritedSetting, LanguageId, NameId, RecordingId, SoundId, TextId,
    VariableId,
};

use crate::source::Span;
use crate::types::Type;

/// The body of a function, sound, scene, test or bus.
pub struct Routine {
    pub id: FunctionId,
    pub name: String,
    pub span: Span,
    /// This is `None` for a `fn`.
    pub sound: Option<SoundId>,
    /// The parameters are the first locals.
    pub parameter_count: usize,
    pub locals: Vec<Local>,
    pub result_width: usize,
    pub settings: Block,
    pub body: Block,
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    /// The local that is set when the voice passes the place where the handler is written.
    pub armed: LocalId,
    /// Whether this is `on stop`, and not `on end`.
    pub is_on_stop: bool,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub usize);

#[derive(Clone, Copy, Default)]
pub struct Local {
    pub width: usize,
    pub is_assigned: bool,
    /// Whether a handler uses the local, so that it must outlast its block.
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
    /// Evaluates an expression for its effect.
    Expr(Expr),
    Block(Block),
    If(Vec<(Expr, Block)>, Block),
    /// `step` runs after each iteration, and after `continue`.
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
    WaitUntilTime(Expr),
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
    /// The value holds one slot for each part of the text.
    Print(ExpectationId, Expr),
    /// The operands are the value to reach and the time to take.
    Glide {
        target: Expr,
        operands: Expr,
    },
    /// Glides what is added to a control of a voice. The operands are those of `Glide`.
    Adjust {
        voice: Expr,
        which: Adjustment,
        operands: Expr,
    },
    /// A live setting.
    Live(LiveTarget, Expr),
    Drive {
        variable: VariableId,
        target: Expr,
        value: Expr,
    },
    Caption(TextId),
    /// Decides whether the voice may run. The operands are its priority, whether it resumes, its
    /// limit, its rule for stealing, and its cooldown.
    Admit {
        operands: Expr,
        channel: Option<ChannelId>,
        has_priority: bool,
        has_limits: bool,
    },
    /// A setting that is read once, and that the voice's children inherit.
    Inherited(InheritedSetting, Expr),
    Bus {
        bus: Expr,
        is_default: bool,
    },
    /// Moves an emitter, or the listener if there is none. The operands are the three coordinates
    /// of the place, the time to take, and the three of the direction to face.
    Move {
        emitter: Option<Expr>,
        operands: Expr,
    },
    Transfer(Expr, Expr),
    Remove(Expr),
    Pause {
        bus: Expr,
        is_paused: bool,
    },
    Language(LanguageId),
    /// The operands are those of [`spirant_vm::Op::Measure`].
    Measure(ExpectationId, Expr),
    Expect {
        test: Expr,
        expectation: ExpectationId,
    },
}

impl StatementKind {
    pub fn at(self, span: Span) -> Statement {
        Statement { kind: self, span }
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// The number of slots that the value fills.
    pub width: usize,
    pub span: Span,
}

pub enum ExprKind {
    /// Stands for a value whose error has been reported.
    Error,
    Number(f64),
    Zeros,
    Bucket(BucketId),
    Curve(CurveId),
    Sound(SoundId),
    Bus(BusId),
    Take(RecordingId),
    Local(LocalId),
    Constant(ConstantId),
    /// A variable of the given emitter, or else of the voice's own emitter or of the world.
    Variable(VariableId, Option<Box<Expr>>),
    /// A field, or an entry of an enum's table. It starts at `offset + key * width` in `whole`.
    Part {
        whole: Box<Expr>,
        offset: usize,
        key: Option<Box<Expr>>,
    },
    /// An entry of a table that is keyed by ints or emitters.
    Entry {
        whole: Box<Expr>,
        keys: Keys,
        key: Box<Expr>,
    },
    /// A value that is put together from pieces, which are laid over a copy of `base` if it has
    /// one.
    Build {
        base: Option<Box<Expr>>,
        pieces: Vec<Piece>,
    },
    /// Stores the first value in the local, and then gives the second.
    Let(LocalId, Box<Expr>, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// Whether two values agree in all the listed slots.
    Equal(Box<Expr>, Box<Expr>, Vec<ComparedSlot>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// A call, with all its arguments packed into one value.
    Call(FunctionId, Box<Expr>),
    Primitive(Primitive, Vec<Expr>),
    Gliding(Box<Expr>),
    PlayTake {
        take: Box<Expr>,
        site: Site,
        wait: bool,
    },
    PlaySound {
        sound: Box<Expr>,
        arguments: Option<Box<Expr>>,
        site: Site,
        wait: bool,
    },
    /// Gives the inner value, and keeps its first slot as the numbered part of the report that a
    /// failed `expect` makes.
    Observe(usize, Box<Expr>),
}

/// Where something is played.
pub enum Site {
    /// On this emitter, or else on the voice's own.
    On(Option<Box<Expr>>),
    /// At three coordinates, which an emitter may follow.
    At(Box<Expr>),
}

pub struct Piece {
    pub value: Expr,
    /// The value is worked out once, and put at each of these offsets.
    pub offsets: Vec<usize>,
    /// Whether the value is added to the slot that is there, instead of replacing it.
    pub adds: bool,
}

impl Piece {
    pub fn at(offset: usize, value: Expr) -> Self {
        Self::at_each([offset], value)
    }

    pub fn at_each(offsets: impl IntoIterator<Item = usize>, value: Expr) -> Self {
        Self { value, offsets: offsets.into_iter().collect(), adds: false }
    }

    /// Sets a record's first slot, which says that it is not `none`.
    pub fn record_is_present(span: Span) -> Self {
        Self::at(0, Expr::bool(true, span))
    }
}

#[derive(Clone, Copy)]
pub struct ComparedSlot {
    pub offset: usize,
    /// Emitters are compared in their own way, because one that has been removed equals `none`.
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

/// An operation that becomes one instruction.
#[derive(Clone, Copy)]
pub enum Primitive {
    Curve,
    Length,
    CheckIndex,
    BucketSize,
    BucketEntry,
    HeardLength,
    Now,
    FrameAt,
    NextCue,
    Playhead,
    Envelope,
    Adjustment(Adjustment),
    OwnEmitter,
    Running,
    Played,
    SoundsPlayed,
    Shown(TextId, Option<LanguageId>),
    Emitted(CommandId),
    /// The argument with this index of the command's latest emission.
    Latest(CommandId, u16),
    Loudest,
    Active,
    Level,
    Locate(Coordinate),
    LocateListener(Coordinate),
    Smooth {
        in_octaves: bool,
    },
    Lfo,
    Random,
    Chance,
    Pick,
    NamedEmitter(NameId),
    NewEmitter,
}

impl Expr {
    /// Makes a value that fills one slot.
    pub fn single(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, width: 1, span }
    }

    pub fn error(span: Span) -> Self {
        Self::single(ExprKind::Error, Type::Error, span)
    }

    pub fn number(value: f64, ty: Type, span: Span) -> Self {
        Self::single(ExprKind::Number(value), ty, span)
    }

    pub fn int(value: f64, span: Span) -> Self {
        Self::number(value, Type::Int, span)
    }

    pub fn bool(value: bool, span: Span) -> Self {
        Self::number(f64::from(value), Type::Bool, span)
    }

    pub fn unary(function: Unary, operand: Self, ty: Type, span: Span) -> Self {
        Self::single(ExprKind::Unary(function, operand.into()), ty, span)
    }

    pub fn binary(operator: Operator, left: Self, right: Self, ty: Type, span: Span) -> Self {
        Self::single(ExprKind::Binary(operator, left.into(), right.into()), ty, span)
    }

    pub fn primitive(primitive: Primitive, operands: Vec<Self>, ty: Type, span: Span) -> Self {
        Self::single(ExprKind::Primitive(primitive, operands), ty, span)
    }

    pub fn bucket_size(bucket: Self, span: Span) -> Self {
        Self::primitive(Primitive::BucketSize, vec![bucket], Type::Int, span)
    }

    pub fn bucket_entry(bucket: Self, index: Self, span: Span) -> Self {
        let kind = ExprKind::Primitive(Primitive::BucketEntry, vec![bucket, index]);
        Self { kind, ty: Type::Take, width: take::WIDTH, span }
    }

    /// Makes a run of slots that has no type of its own, such as the arguments of a call.
    pub fn packed(pieces: Vec<Piece>, width: usize, span: Span) -> Self {
        Self { kind: ExprKind::Build { base: None, pieces }, ty: Type::Nothing, width, span }
    }

    /// Packs values one after another.
    pub fn row(values: Vec<Self>, span: Span) -> Self {
        let mut pieces = Vec::new();
        let mut width = 0;
        for value in values {
            let offset = width;
            width += value.width;
            pieces.push(Piece::at(offset, value));
        }
        Self::packed(pieces, width, span)
    }

    /// Puts this value inside another that has the same type, width and span.
    pub fn wrap(self, outer: impl FnOnce(Box<Self>) -> ExprKind) -> Self {
        Self { ty: self.ty.clone(), width: self.width, span: self.span, kind: outer(self.into()) }
    }

    /// The field of this value that starts at `offset`.
    pub fn part(self, offset: usize) -> ExprKind {
        ExprKind::Part { whole: self.into(), offset, key: None }
    }

    pub fn is_error(&self) -> bool {
        self.ty == Type::Error
    }

    /// Whether this is in an entry of a keyed table, so that a write may have to make room there.
    pub fn is_keyed(&self) -> bool {
        match &self.kind {
            ExprKind::Part { whole, .. } => whole.is_keyed(),
            kind => matches!(kind, ExprKind::Entry { .. }),
        }
    }

    /// Whether this is a field, or is reached from one through enums' tables alone.
    pub fn is_within_field(&self) -> bool {
        match &self.kind {
            ExprKind::Part { whole, key, .. } => key.is_none() || whole.is_within_field(),
            _ => false,
        }
    }

    /// The last field in a chain of fields and entries, after the value that it is a field of.
    pub fn outermost_field(&self) -> Option<(&Self, &Self)> {
        match &self.kind {
            ExprKind::Part { whole, key: None, .. } => Some((whole, self)),
            ExprKind::Part { whole, .. } | ExprKind::Entry { whole, .. } => whole.outermost_field(),
            _ => None,
        }
    }

    /// The value at the start of a chain of fields and entries.
    pub fn root(&self) -> &Self {
        match &self.kind {
            ExprKind::Part { whole, .. } | ExprKind::Entry { whole, .. } => whole.root(),
            _ => self,
        }
    }
}
