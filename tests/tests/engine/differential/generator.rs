//! Generates well-typed programs that end, and that stay far below the limit on instructions.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::tree::{Block, Place, Program, Statement, TYPES, Type, Value};

const ROUTINES: usize = 3;

#[derive(Clone, Copy)]
struct Local {
    number: usize,
    ty: Type,
    is_writable: bool,
}

struct Generator {
    random: TestRng,
    /// The locals that are in scope.
    locals: Vec<Local>,
    next_local: usize,
    routine: usize,
    is_function: bool,
    loops: usize,
    /// A condition calls nothing, since a function may wait or write.
    is_in_condition: bool,
}

pub fn program(seed: u64) -> Program {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut generator = Generator {
        random,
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
        self.random.random_range(0..count)
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    fn routine(&mut self, routine: usize, is_function: bool) -> Block {
        self.routine = routine;
        self.is_function = is_function;
        self.next_local = 1;
        let ty = if is_function { Type::Number } else { Type::Int };
        self.locals = vec![Local { number: 0, ty, is_writable: true }];

        if !is_function {
            return Block((0..10).map(|_| self.statement(2)).collect());
        }
        let mut body: Vec<Statement> = (0..2).map(|_| self.statement(1)).collect();
        body.push(Statement::Return(Some(self.bounded(Type::Number))));
        Block(body)
    }

    fn block(&mut self, depth: usize, counter: Option<Local>) -> Block {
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
        let local = self.new_local();
        let count = self.clamped(Type::Int, -1.0, 3.0);
        let counter = |ty| Some(Local { number: local, ty, is_writable: false });
        let statement = match self.below(5) {
            3 => {
                let ends = vec![self.clamped(Type::Int, -2.0, -1.0), count];
                Statement::ForRange(local, ends, self.block(depth, counter(Type::Int)))
            }
            4 => {
                let list = (0..2).map(|_| self.bounded(Type::Int)).collect();
                Statement::ForList(local, list, self.block(depth, counter(Type::Int)))
            }
            0 => Statement::Repeat(count, self.block(depth, None)),
            1 => Statement::For(local, self.block(depth, counter(Type::Colour))),
            _ => Statement::While(local, self.block(depth, counter(Type::Int))),
        };
        self.loops -= 1;
        statement
    }

    fn statement(&mut self, depth: usize) -> Statement {
        let ty = self.pick(&TYPES);
        let subject = self.pick(&[Type::Number, Type::Int, Type::Colour]);
        match self.below(if depth == 0 { 14 } else { 19 }) {
            0 | 1 => {
                let value = self.bounded(ty);
                let local = self.new_local();
                self.locals.push(Local { number: local, ty, is_writable: true });
                Statement::Let(local, ty, value)
            }
            2..=4 => {
                let operator = if matches!(ty, Type::Int | Type::Number) {
                    self.pick(&["=", "+=", "-="])
                } else {
                    "="
                };
                // The key and the value have no effects, since the language does not promise which
                // of them is evaluated first.
                let was = std::mem::replace(&mut self.is_in_condition, true);
                let place = self.place(ty, 0, true);
                self.is_in_condition = was;
                let value = if matches!(place, Place::Entry(_) | Place::Item(_)) {
                    self.pure(ty)
                } else {
                    self.bounded(ty)
                };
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
                let result = if self.is_function { Some(self.bounded(Type::Number)) } else { None };
                Statement::Return(result)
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
        self.pure_at(ty, 2)
    }

    fn pure_at(&mut self, ty: Type, depth: usize) -> Value {
        let was = std::mem::replace(&mut self.is_in_condition, true);
        let value = self.value(ty, depth);
        self.is_in_condition = was;
        value
    }

    /// An int from 0 to 2.
    fn index(&mut self, depth: usize) -> Value {
        let three = Value::Literal(Type::Int, 3.0);
        Value::Operator("%", self.pure_at(Type::Int, depth).into(), three.into())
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
        let locals: Vec<_> = self
            .locals
            .iter()
            .filter(|local| local.ty == ty && (local.is_writable || !is_written))
            .map(|local| local.number)
            .collect();
        match self.below(4) {
            0 | 1 if !locals.is_empty() => Place::Local(self.pick(&locals)),
            2 if ty == Type::Number => Place::Entry(self.value(Type::Colour, depth).into()),
            2 if ty == Type::Int => Place::Item(self.index(depth).into()),
            _ => Place::State(ty),
        }
    }

    fn literal(&mut self, ty: Type) -> Value {
        let truth = self.below(2) as f64;
        let int = self.below(9) as f64 - 3.0;
        let number = self.below(33) as f64 / 4.0 - 3.0;
        let member = self.below(3) as f64;
        Value::Literal(ty, [truth, int, number, member][ty as usize])
    }

    fn value(&mut self, ty: Type, depth: usize) -> Value {
        let inner = depth.saturating_sub(1);
        let numeric = self.pick(&[Type::Int, Type::Number]);
        let subject = self.pick(&[Type::Number, Type::Colour]);
        let first_callable = if self.is_function { self.routine + 1 } else { 0 };
        let operator = |own: &mut Self, operators: &[&'static str], ty| {
            Value::Operator(
                own.pick(operators),
                own.value(ty, inner).into(),
                own.value(ty, inner).into(),
            )
        };
        match (ty, self.below(if depth == 0 { 3 } else { 14 })) {
            (_, 12) => {
                let mut parts: Vec<_> = (0..3).map(|_| self.pure_at(ty, inner)).collect();
                parts.push(self.index(inner));
                Value::Index(parts)
            }
            (_, 13) => Value::ByBool([ty, ty, Type::Bool].map(|ty| self.pure_at(ty, inner)).into()),
            (_, 0) => self.literal(ty),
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
                Value::BuiltIn(self.pick(&["abs", "-"]), vec![self.value(ty, inner)])
            }
            (_, 8) => Value::BuiltIn(
                self.pick(&["min", "max"]),
                vec![self.value(ty, inner), self.value(ty, inner)],
            ),
            (Type::Int, 9 | 10) => Value::BuiltIn(
                self.pick(&["floor", "round", "ceil"]),
                vec![self.value(Type::Number, inner)],
            ),
            (Type::Int, 11) => Value::Operator(
                "%",
                self.value(ty, inner).into(),
                Value::Literal(ty, self.pick(&[2.0, 5.0, -3.0])).into(),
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
