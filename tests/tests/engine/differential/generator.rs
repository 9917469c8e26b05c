//! Makes up well-typed programs that end, and stay far below the limit on instructions.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::tree::{Block, Place, Program, Statement, TYPES, Type, Value};

const ROUTINES: usize = 3;

struct Generator {
    dice: TestRng,
    /// Those in scope: the number, the type, and whether it may be written.
    locals: Vec<(usize, Type, bool)>,
    next_local: usize,
    routine: usize,
    is_function: bool,
    loops: usize,
    /// A condition calls nothing, since a function may wait or write.
    is_in_condition: bool,
}

pub fn program(seed: u64) -> Program {
    let dice = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut generator = Generator {
        dice,
        locals: Vec::new(),
        next_local: 0,
        routine: 0,
        is_function: false,
        loops: 0,
        is_in_condition: false,
    };
    let [functions, sounds] = [true, false].map(|is_function| {
        (0..ROUTINES).map(|routine| generator.routine(routine, is_function)).collect()
    });
    Program { functions, sounds }
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.dice.random_range(0..count)
    }

    fn any<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    fn routine(&mut self, routine: usize, is_function: bool) -> Block {
        (self.routine, self.is_function, self.next_local) = (routine, is_function, 1);
        self.locals = vec![(0, if is_function { Type::Number } else { Type::Int }, true)];
        let mut body = Vec::from_iter(
            (0..if is_function { 2 } else { 10 })
                .map(|_| self.statement(if is_function { 1 } else { 2 })),
        );
        body.extend(is_function.then(|| Statement::Return(Some(self.bounded(Type::Number)))));
        Block(body)
    }

    fn block(&mut self, depth: usize, counter: Option<(usize, Type, bool)>) -> Block {
        let outer = self.locals.len();
        self.locals.extend(counter);
        let body = (0..=self.below(3)).map(|_| self.statement(depth)).collect();
        self.locals.truncate(outer);
        Block(body)
    }

    fn new_local(&mut self) -> usize {
        self.next_local += 1;
        self.next_local - 1
    }

    fn repeated(&mut self, depth: usize) -> Statement {
        self.loops += 1;
        let (local, count) = (self.new_local(), self.clamped(Type::Int, -1.0, 3.0));
        let statement = match self.below(3) {
            0 => Statement::Repeat(count, self.block(depth, None)),
            1 => Statement::For(local, self.block(depth, Some((local, Type::Colour, false)))),
            _ => Statement::While(local, self.block(depth, Some((local, Type::Int, false)))),
        };
        self.loops -= 1;
        statement
    }

    fn statement(&mut self, depth: usize) -> Statement {
        let (ty, subject) = (self.any(&TYPES), self.any(&[Type::Number, Type::Int, Type::Colour]));
        match self.below(if depth == 0 { 14 } else { 19 }) {
            0 | 1 => {
                let (value, local) = (self.bounded(ty), self.new_local());
                self.locals.push((local, ty, true));
                Statement::Let(local, ty, value)
            }
            2..=4 => {
                let operator = if matches!(ty, Type::Int | Type::Number) {
                    self.any(&["=", "+=", "-="])
                } else {
                    "="
                };
                // The order in which a key and a value that both have effects are worked out is not promised.
                let was = std::mem::replace(&mut self.is_in_condition, true);
                let place = self.place(ty, 0, true);
                self.is_in_condition = was;
                let value =
                    if matches!(place, Place::Entry(_)) { self.pure(ty) } else { self.bounded(ty) };
                Statement::Assign(place, operator, value)
            }
            5 => Statement::Wait(self.clamped(Type::Int, -1.0, 9.0)),
            6 if self.below(3) == 0 && self.routine > 0 => {
                Statement::WaitUntil(self.pure(Type::Bool))
            }
            6 => Statement::Play,
            7 | 8 if !self.is_function && self.routine + 1 < ROUTINES => {
                Statement::Start(self.routine + 1, self.bounded(Type::Int))
            }
            9 if self.loops > 0 && self.below(2) == 0 => Statement::Break,
            9 if self.loops > 0 => Statement::Continue,
            10 if depth == 0 && self.below(3) == 0 => {
                Statement::Return(self.is_function.then(|| self.bounded(Type::Number)))
            }
            14 | 15 => Statement::If(
                self.value(Type::Bool, 2),
                self.block(depth - 1, None),
                self.block(depth - 1, None),
            ),
            16 => Statement::Match(
                subject,
                self.value(subject, 2),
                [(); 3].map(|()| self.block(depth - 1, None)),
            ),
            17 | 18 => self.repeated(depth - 1),
            _ => Statement::Emit(ty, self.value(ty, 3)),
        }
    }

    fn pure(&mut self, ty: Type) -> Value {
        self.is_in_condition = true;
        let value = self.value(ty, 2);
        self.is_in_condition = false;
        value
    }

    fn clamped(&mut self, ty: Type, low: f64, high: f64) -> Value {
        Value::BuiltIn(
            "clamp",
            vec![self.value(ty, 2), Value::Literal(ty, low), Value::Literal(ty, high)],
        )
    }

    fn bounded(&mut self, ty: Type) -> Value {
        if matches!(ty, Type::Int | Type::Number) {
            self.clamped(ty, -99.0, 99.0)
        } else {
            self.value(ty, 2)
        }
    }

    fn place(&mut self, ty: Type, depth: usize, is_written: bool) -> Place {
        let locals = Vec::from_iter(
            self.locals
                .iter()
                .filter(|local| local.1 == ty && (local.2 || !is_written))
                .map(|local| local.0),
        );
        match self.below(4) {
            0 | 1 if !locals.is_empty() => Place::Local(self.any(&locals)),
            2 if ty == Type::Number => Place::Entry(self.value(Type::Colour, depth).into()),
            _ => Place::State(ty),
        }
    }

    fn value(&mut self, ty: Type, depth: usize) -> Value {
        let (inner, numeric, subject) = (
            depth.saturating_sub(1),
            self.any(&[Type::Int, Type::Number]),
            self.any(&[Type::Number, Type::Colour]),
        );
        let first_callable = if self.is_function { self.routine + 1 } else { 0 };
        let operator = |own: &mut Self, operators: &[&'static str], ty| {
            Value::Operator(
                own.any(operators),
                own.value(ty, inner).into(),
                own.value(ty, inner).into(),
            )
        };
        match (ty, self.below(if depth == 0 { 3 } else { 12 })) {
            (_, 0) => Value::Literal(
                ty,
                [
                    self.below(2) as f64,
                    self.below(9) as f64 - 3.0,
                    self.below(33) as f64 / 4.0 - 3.0,
                    self.below(3) as f64,
                ][ty as usize],
            ),
            (_, 3) => Value::If([Type::Bool, ty, ty].map(|ty| self.value(ty, inner)).into()),
            (_, 4) => {
                Value::Match(subject, [subject, ty, ty, ty].map(|ty| self.value(ty, inner)).into())
            }
            (Type::Bool, 5 | 6) => operator(self, &["and", "or", "==", "!="], ty),
            (Type::Bool, 7) => Value::BuiltIn("not ", vec![self.value(ty, inner)]),
            (Type::Bool, 8) => operator(self, &["==", "!=", "<", ">="], Type::Colour),
            (Type::Bool, 9..) => operator(self, &["<", "<=", ">", ">=", "==", "!="], numeric),
            (Type::Int | Type::Number, 5 | 6) => operator(self, &["+", "-", "*"], ty),
            (Type::Int | Type::Number, 7) => {
                Value::BuiltIn(self.any(&["abs", "-"]), vec![self.value(ty, inner)])
            }
            (_, 8) => Value::BuiltIn(
                self.any(&["min", "max"]),
                vec![self.value(ty, inner), self.value(ty, inner)],
            ),
            (Type::Int, 9 | 10) => {
                Value::BuiltIn(self.any(&["floor", "round"]), vec![self.value(Type::Number, inner)])
            }
            (Type::Int, 11) => Value::Operator(
                "%",
                self.value(ty, inner).into(),
                Value::Literal(ty, self.any(&[2.0, 5.0, -3.0])).into(),
            ),
            (Type::Number, 9) if !self.is_in_condition && first_callable < ROUTINES => Value::Call(
                first_callable + self.below(ROUTINES - first_callable),
                self.value(ty, inner).into(),
            ),
            (Type::Number, 10) if self.below(2) == 0 => {
                Value::Constant(self.value(Type::Colour, inner).into())
            }
            (Type::Number, 10) => {
                Value::Field((0..3).map(|_| self.value(ty, inner)).collect(), self.below(2))
            }
            (Type::Number, 11) => Value::BuiltIn("bend", vec![self.value(ty, inner)]),
            _ => Value::Read(self.place(ty, inner, false)),
        }
    }
}
