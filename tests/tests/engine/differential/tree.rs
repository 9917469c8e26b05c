//! A program as a tree, and its text. Every value is a number: a bool is 0 or 1, and an enum's
//! member is its index.

use std::fmt::{Display, Formatter, Result};

pub const MEMBERS: [&str; 3] = ["red", "green", "blue"];
pub const TABLE: [f64; 3] = [0.5, -2.0, 7.0];
pub const CURVE: [(f64, f64); 3] = [(-4.0, 1.0), (0.0, 3.0), (8.0, -1.0)];
/// The range of the states that hold numbers.
pub const BOUND: f64 = 50.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Number,
    Colour,
}

pub const TYPES: [Type; 4] = [Type::Bool, Type::Int, Type::Number, Type::Colour];

#[derive(Clone)]
pub enum Place {
    Local(usize),
    /// There is one state of each type.
    State(Type),
    Entry(Box<Value>),
    /// An entry of a state that is a list of three ints.
    Item(Box<Value>),
}

#[derive(Clone)]
pub enum Value {
    Literal(Type, f64),
    Read(Place),
    Constant(Box<Value>),
    /// Makes a record of the first two values, replaces its first field with the third value, and
    /// reads the field with this index.
    Field(Vec<Value>, usize),
    /// The three entries of a list, and an index.
    Index(Vec<Value>),
    /// A table's entries for `false` and for `true`, and its key.
    ByBool(Vec<Value>),
    Operator(&'static str, Box<Value>, Box<Value>),
    BuiltIn(&'static str, Vec<Value>),
    Call(usize, Box<Value>),
    If(Box<[Value; 3]>),
    /// The subject and three arms: one for each member, or for below 0, below 2 and the rest.
    Match(Type, Box<[Value; 4]>),
}

pub enum Statement {
    Let(usize, Type, Value),
    Assign(Place, &'static str, Value),
    Emit(Type, Value),
    /// Waits for this many milliseconds.
    Wait(Value),
    WaitUntil(Value),
    Play,
    Start(usize, Value),
    If(Value, Block, Block),
    Match(Type, Value, [Block; 3]),
    Repeat(Value, Block),
    For(usize, Block),
    ForRange(usize, Vec<Value>, Block),
    ForList(usize, Vec<Value>, Block),
    /// Loops while the local is below 3. Each pass first adds 1 to it.
    While(usize, Block),
    Break,
    Continue,
    Return(Option<Value>),
}

pub struct Block(pub Vec<Statement>);

/// Each routine has one parameter, which is its local 0. A sound takes an int, and a function takes
/// and returns a number.
pub struct Program {
    pub functions: Vec<Block>,
    pub sounds: Vec<Block>,
}

fn arms(ty: Type) -> [&'static str; 3] {
    if ty == Type::Colour { MEMBERS } else { ["..0", "0..2", "_"] }
}

fn listed(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(["bool", "int", "number", "Colour"][*self as usize])
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Local(index) => write!(f, "v{index}"),
            Self::State(ty) => write!(f, "the_{ty}"),
            Self::Entry(key) => write!(f, "entries[{key}]"),
            Self::Item(index) => write!(f, "items[{index}]"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Literal(Type::Bool, value) => write!(f, "{}", *value != 0.0),
            Self::Literal(Type::Colour, value) => f.write_str(MEMBERS[*value as usize]),
            Self::Literal(Type::Int, value) => write!(f, "{value}"),
            Self::Literal(Type::Number, value) => write!(f, "{value:?}"),
            Self::Read(place) => place.fmt(f),
            Self::Constant(key) => write!(f, "fixed[{key}]"),
            Self::Field(parts, field) => {
                write!(
                    f,
                    "(Pair({}, {}) with a: {}).{}",
                    parts[0],
                    parts[1],
                    parts[2],
                    ["a", "b"][*field]
                )
            }
            Self::Index(parts) => write!(f, "([{}][{}])", listed(&parts[..3]), parts[3]),
            Self::ByBool(parts) => {
                write!(f, "([true: {}, false: {}][{}])", parts[1], parts[0], parts[2])
            }
            Self::Operator(operator, a, b) => write!(f, "({a} {operator} {b})"),
            Self::BuiltIn(name, arguments) => write!(f, "({name}({}))", listed(arguments)),
            Self::Call(function, argument) => write!(f, "f{function}({argument})"),
            Self::If(parts) => {
                write!(f, "(if {} {{ {} }} else {{ {} }})", parts[0], parts[1], parts[2])
            }
            Self::Match(ty, parts) => write!(
                f,
                "(match {} {{ {} }})",
                parts[0],
                [0, 1, 2].map(|arm| format!("{} => {}", arms(*ty)[arm], parts[arm + 1])).join(", ")
            ),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Let(local, ty, value) => write!(f, "let v{local}: {ty} = {value}"),
            Self::Assign(place, operator, value) => write!(f, "{place} {operator} {value}"),
            Self::Emit(ty, value) => write!(f, "emit a_{ty}({value})"),
            Self::Wait(time) => write!(f, "wait {time} * 1ms"),
            Self::WaitUntil(test) => write!(f, "wait until {test}"),
            Self::Play => f.write_str("play \"takes/1.wav\""),
            Self::Start(sound, argument) => write!(f, "start s{sound}({argument})"),
            Self::If(test, then, otherwise) => write!(f, "if {test} {then} else {otherwise}"),
            Self::Match(ty, subject, blocks) => write!(
                f,
                "match {subject} {{\n{}\n}}",
                [0, 1, 2].map(|arm| format!("{} => {}", arms(*ty)[arm], blocks[arm])).join("\n")
            ),
            Self::Repeat(count, body) => write!(f, "repeat {count} {body}"),
            Self::For(local, body) => write!(f, "for v{local} in Colour {body}"),
            Self::ForRange(local, ends, body) => {
                write!(f, "for v{local} in {}..{} {body}", ends[0], ends[1])
            }
            Self::ForList(local, list, body) => {
                write!(f, "for v{local} in [{}] {body}", listed(list))
            }
            Self::While(local, body) => {
                write!(
                    f,
                    "let v{local} = 0\nwhile v{local} < 3 {{\nv{local} += 1\nif true {body}\n}}"
                )
            }
            Self::Break => f.write_str("break"),
            Self::Continue => f.write_str("continue"),
            Self::Return(value) => {
                write!(f, "return {}", value.as_ref().map(Value::to_string).unwrap_or_default())
            }
        }
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "{{")?;
        for statement in &self.0 {
            writeln!(f, "{statement}")?;
        }
        write!(f, "}}")
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(
            f,
            "enum Colour {{ {} }}\nrecord Pair {{ a: number; b: number }}",
            MEMBERS.join(", ")
        )?;
        writeln!(
            f,
            "const fixed = [{}]",
            [0, 1, 2].map(|key| format!("{}: {:?}", MEMBERS[key], TABLE[key])).join(", ")
        )?;
        writeln!(f, "curve bend {{ {} }}", CURVE.map(|(x, y)| format!("{x}: {y}")).join("; "))?;
        writeln!(f, "state entries: number[Colour] = [_: 0] in -{BOUND}..{BOUND}")?;
        writeln!(f, "state items: int[3] = [0, 0, 0] in -{BOUND}..{BOUND}")?;
        for ty in TYPES {
            let range = if matches!(ty, Type::Int | Type::Number) {
                format!(" in -{BOUND}..{BOUND}")
            } else {
                String::new()
            };
            writeln!(
                f,
                "state the_{ty}: {ty} = {}{range}\ncommand a_{ty}(value: {ty})",
                Value::Literal(ty, 0.0)
            )?;
        }

        for (index, body) in self.functions.iter().enumerate() {
            writeln!(f, "fn f{index}(v0: number) -> number {body}")?;
        }
        for (index, body) in self.sounds.iter().enumerate() {
            writeln!(f, "sound s{index}(v0: int) {body}")?;
        }
        Ok(())
    }
}
