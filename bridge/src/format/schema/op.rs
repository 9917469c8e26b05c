//! The instructions that are stored, and their operands.

use serde::{Deserialize, Serialize};

/// An instruction. It does what the running instruction that `convert` pairs it with does.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[rustfmt::skip]
pub(super) enum Op {
    Number { dst: Reg, value: f64 },
    BucketValue { dst: Reg, bucket: BucketId },
    CurveValue { dst: Reg, curve: CurveId },
    SoundValue { dst: Reg, sound: SoundId },
    TakeValue { dst: Reg, recording: RecordingId },
    Move { dst: Reg, src: Reg },
    Copy { dst: Reg, src: Reg, count: u16 },
    Extract { dst: Reg, src: Reg, offset: Reg, count: u16 },
    Insert { dst: Reg, offset: Reg, src: Reg, count: u16 },
    Outer { dst: Reg, from: u16, count: u16 },
    Constant { dst: Reg, constant: ConstantId, offset: Option<Reg>, count: u16 },
    Read { dst: Reg, variable: VariableId, offset: u16 },
    ReadPart { dst: Reg, variable: VariableId, of: Option<Reg>, offset: Reg, count: u16 },
    Gliding { dst: Reg, variable: VariableId, of: Option<Reg>, offset: Reg },
    Find { dst: Reg, keys: Reg, key: Reg, count: u16 },
    Lodge { dst: Reg, head: Reg, key: Reg, count: u16, are_emitters: bool },
    Add { dst: Reg, a: Reg, b: Reg },
    Subtract { dst: Reg, a: Reg, b: Reg },
    Multiply { dst: Reg, a: Reg, b: Reg },
    Divide { dst: Reg, a: Reg, b: Reg },
    Less { dst: Reg, a: Reg, b: Reg },
    LessOrEqual { dst: Reg, a: Reg, b: Reg },
    Equal { dst: Reg, a: Reg, b: Reg },
    Unary { dst: Reg, function: Unary, a: Reg },
    Binary { dst: Reg, function: Binary, a: Reg, b: Reg },
    Curve { dst: Reg, curve: Reg, x: Reg },
    NamedCurve { dst: Reg, curve: CurveId, x: Reg },
    Length { dst: Reg, take: Reg },
    Now { dst: Reg },
    Playhead { dst: Reg },
    Envelope { dst: Reg },
    OwnEmitter { dst: Reg },
    Present { dst: Reg, emitter: Reg },
    Running { dst: Reg, voice: Reg },
    Played { dst: Reg, bucket: Reg, on: Option<Reg> },
    Emitted { dst: Reg, command: CommandId, on: Option<Reg> },
    Latest { dst: Reg, command: CommandId, param: u16, on: Option<Reg> },
    Loudest { dst: Reg, on: Option<Reg> },
    Active { dst: Reg, bus: BusId },
    Locate { dst: Reg, emitter: Reg, coordinate: Coordinate },
    FindEmitter { dst: Reg, name: NameId },
    Jump { to: Target },
    JumpIf { test: Reg, to: Target },
    JumpUnless { test: Reg, to: Target },
    JumpUnlessBelow { a: Reg, value: f64, to: Target },
    JumpUnlessAbove { a: Reg, value: f64, to: Target },
    Call { function: FunctionId, link: Reg },
    Return {},
    Smooth { dst: Reg, terms: Reg, in_octaves: bool },
    Lfo { dst: Reg, terms: Reg },
    Write { variable: VariableId, of: Option<Reg>, offset: Reg, src: Reg, count: u16 },
    Glide { variable: VariableId, of: Option<Reg>, offset: Reg, line: Reg },
    Random { dst: Reg, low: Reg, high: Reg },
    Chance { dst: Reg, odds: Reg },
    Pick { dst: Reg, bucket: Reg, on: Option<Reg> },
    Emit { command: CommandId, args: Reg },
    Wait { time: Reg },
    WaitUntil { test: FunctionId },
    WaitCue { cue: TextId, voice: Reg },
    During { test: FunctionId, exit: Target },
    EndDuring {},
    PlayTake { dst: Reg, take: Reg, on: Option<Reg>, wait: bool },
    PlaySound { dst: Reg, sound: Reg, args: Option<Reg>, on: Option<Reg>, wait: bool },
    StopVoice { voice: Reg, over: Option<Reg> },
    StopSound { sound: Reg, on: Option<Reg>, over: Option<Reg> },
    Claim { channel: ChannelId, terms: Reg },
    CheckLimits { terms: Reg },
    JoinCrowd { terms: Reg },
    SetBus { bus: BusId },
    SetTrait { which: Trait, src: Reg },
    Place { emitter: Option<Reg>, terms: Reg },
    SetCaption { text: TextId },
    FollowSettings {},
    NamedEmitter { dst: Reg, name: NameId },
    NewEmitter { dst: Reg },
    Remove { emitter: Reg },
    Transfer { from: Reg, to: Reg },
    Fail { expectation: ExpectationId, seen: Reg },

    // Since version 2.
    HeardLength { dst: Reg, take: Reg },
    Level { dst: Reg, bus: BusId },
    SetDefaultBus { bus: BusId },
    CheckIndex { dst: Reg, index: Reg, count: Reg },
    BusValue { dst: Reg, bus: BusId },
    ActiveOf { dst: Reg, bus: Reg },
    LevelOf { dst: Reg, bus: Reg },
    ChooseBus { bus: Reg, is_default: bool },
    LocateListener { dst: Reg, coordinate: Coordinate },
    PlayTakeAt { dst: Reg, take: Reg, place: Reg, has_emitter: bool, wait: bool },
    PlaySoundAt {
        dst: Reg,
        sound: Reg,
        args: Option<Reg>,
        place: Reg,
        has_emitter: bool,
        wait: bool,
    },
    PlayheadOf { dst: Reg, voice: Reg },
    EnvelopeOf { dst: Reg, voice: Reg },
    AdjustmentOf { dst: Reg, voice: Reg, which: Adjustment },
    Adjust { voice: Reg, which: Adjustment, line: Reg },
    BucketSize { dst: Reg, bucket: Reg },
    BucketEntry { dst: Reg, bucket: Reg, index: Reg },
    FrameAt { dst: Reg, time: Reg },
    NextCue { dst: Reg, take: Reg, from: Reg },
    WaitUntilTime { time: Reg },
    Print { expectation: ExpectationId, seen: Reg },
    Pause { bus: Reg, is_paused: bool },
    SetLanguage { language: LanguageId },
    SoundsPlayed { dst: Reg, sound: Reg, on: Option<Reg> },
    Shown { dst: Reg, key: TextId, on: Option<Reg> },
    ShownIn { dst: Reg, key: TextId, language: LanguageId, on: Option<Reg> },
    Measure { expectation: ExpectationId, args: Reg },
}

/// A register, counted from the start of the running function's window.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Reg(pub u16);

/// An index into the program's code.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Target(pub u32);

macro_rules! table_indices {
    ($($name:ident),*) => {$(
        /// An index into one of the program's tables.
        #[derive(Clone, Copy, Serialize, Deserialize)]
        pub(super) struct $name(pub u32);
    )*};
}

table_indices!(FunctionId, SoundId, VariableId, ConstantId, CommandId, CurveId, BucketId);
table_indices!(RecordingId, EnumId, RecordId, NameId, ExpectationId, ChannelId, BusId);
table_indices!(AudioId, TextId, LanguageId);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Unary {
    Negate,
    Not,
    Abs,
    Round,
    Floor,
    Sqrt,
    Exp,
    AsGain,
    AsPitch,

    // Since version 2.
    Ceil,
    Log,
    Sin,
    Cos,
    Tan,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Binary {
    Remainder,
    Min,
    Max,
    Pow,
    Difference,
    Ratio,
    Leftover,

    // Since version 2.
    Atan2,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Trait {
    Release,
    Priority,
    Falloff,
    Travel,
    Doppler,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Coordinate {
    X,
    Y,
    Z,
    Distance,
    Angle,

    // Since version 2.
    Heading,
}

/// Since version 2.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Adjustment {
    Volume,
    Pitch,
    Pan,
}
