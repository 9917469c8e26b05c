//! Walks a program's tree as `docs/language.md` words it. Each voice is a future, and shares no code with the machine.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::tree::{BOUND, Block, CURVE, MEMBERS, Place, Program, Statement, TABLE, Type, Value};

type Task<'a, T = ()> = Pin<Box<dyn Future<Output = T> + 'a>>;
type Locals = HashMap<usize, f64>;

struct World<'a> {
    program: &'a Program,
    now: Cell<u64>,
    /// One of each type, and then the table.
    states: RefCell<[f64; 7]>,
    events: RefCell<Vec<String>>,
    /// In the order they were started.
    voices: RefCell<Vec<Voice<'a>>>,
}

struct Voice<'a> {
    task: Option<Task<'a>>,
    waits: Waits<'a>,
    has_written: bool,
}

#[derive(Clone)]
enum Waits<'a> {
    Not,
    For(u64),
    Until(&'a Value, Locals),
}

#[derive(Clone)]
struct Walker<'a> {
    world: Rc<World<'a>>,
    voice: usize,
    sound: usize,
    locals: Locals,
}

enum Leaving {
    Break,
    Continue,
    Return(f64),
}

fn poll<T>(task: &mut Task<T>) -> Poll<T> {
    task.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// The commands and takes before the frame `end`.
pub fn events(program: &Program, end: u64) -> Vec<String> {
    let world = Rc::new(World {
        program,
        now: 0.into(),
        states: Default::default(),
        events: Default::default(),
        voices: Default::default(),
    });
    start(&world, 0, 1.0);
    loop {
        let due = |(voice, known): (usize, &Voice)| {
            if let Waits::For(frame) = known.waits { Some((frame, voice)) } else { None }
        };
        let Some((frame, voice)) = world
            .voices
            .borrow()
            .iter()
            .enumerate()
            .filter_map(due)
            .min()
            .filter(|&(frame, _)| frame < end)
        else {
            break;
        };
        world.now.set(frame);
        resume(&world, voice);
    }
    world.voices.take();
    world.events.take()
}

fn start(world: &Rc<World>, sound: usize, argument: f64) {
    let (voice, body) = (world.voices.borrow().len(), &world.program.sounds[sound]);
    let mut walker = Walker { world: world.clone(), voice, sound, locals: [(0, argument)].into() };
    world.voices.borrow_mut().push(Voice {
        task: Some(Box::pin(async move { _ = walker.block(body).await })),
        waits: Waits::Not,
        has_written: false,
    });
    resume(world, voice);
}

fn resume(world: &Rc<World>, voice: usize) {
    let mut task = std::mem::replace(
        &mut world.voices.borrow_mut()[voice],
        Voice { task: None, waits: Waits::Not, has_written: false },
    )
    .task
    .unwrap();
    if poll(&mut task).is_pending() {
        world.voices.borrow_mut()[voice].task = Some(task);
    }
    let (has_written, count) =
        (world.voices.borrow()[voice].has_written, world.voices.borrow().len());
    for other in (0..count).filter(|_| has_written) {
        let Waits::Until(test, locals) = world.voices.borrow()[other].waits.clone() else {
            continue;
        };
        if poll(&mut Walker { world: world.clone(), voice: other, sound: 0, locals }.value(test))
            != Poll::Ready(0.0)
        {
            world.voices.borrow_mut()[other].waits = Waits::For(world.now.get());
        }
    }
}

fn arm(ty: Type, subject: f64) -> usize {
    if ty == Type::Colour {
        subject as usize
    } else {
        usize::from(subject >= 0.0) + usize::from(subject >= 2.0)
    }
}

fn operate(operator: &str, a: f64, b: f64) -> f64 {
    match operator {
        "+" | "+=" => a + b,
        "-" | "-=" => a - b,
        "*" => a * b,
        "%" => a - b * (a / b).floor(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        _ => b,
    }
}

fn built_in(name: &str, given: &[f64]) -> f64 {
    let x = given[0];
    match name {
        "not " => (x == 0.0).into(),
        "-" => -x,
        "abs" => x.abs(),
        "floor" => x.floor(),
        "round" => x.round(),
        "min" => x.min(given[1]),
        "max" => x.max(given[1]),
        "clamp" => x.clamp(given[1], given[2]),
        _ => {
            let (from, to) =
                if x < CURVE[1].0 { (CURVE[0], CURVE[1]) } else { (CURVE[1], CURVE[2]) };
            from.1 + (to.1 - from.1) * ((x - from.0) / (to.0 - from.0)).clamp(0.0, 1.0)
        }
    }
}

impl<'a> Walker<'a> {
    async fn pause(&self, waits: Waits<'a>) {
        self.world.voices.borrow_mut()[self.voice].waits = waits;
        let mut has_paused = false;
        std::future::poll_fn(|_| {
            if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    fn log(&self, what: String) {
        self.world.events.borrow_mut().push(format!(
            "{} s{} {what}",
            self.world.now.get(),
            self.sound
        ));
    }

    /// `None` for a local.
    async fn cell(&mut self, place: &'a Place) -> Option<usize> {
        match place {
            Place::Local(_) => None,
            Place::State(ty) => Some(*ty as usize),
            Place::Entry(key) => Some(4 + self.value(key).await as usize),
        }
    }

    async fn values(&mut self, all: &'a [Value]) -> Vec<f64> {
        let mut values = Vec::new();
        for value in all {
            values.push(self.value(value).await);
        }
        values
    }

    fn value(&mut self, value: &'a Value) -> Task<'_, f64> {
        Box::pin(async move {
            match value {
                Value::Literal(_, value) => *value,
                Value::Read(Place::Local(local)) => self.locals[local],
                Value::Read(place) => {
                    self.cell(place).await.map(|cell| self.world.states.borrow()[cell]).unwrap()
                }
                Value::Constant(key) => TABLE[self.value(key).await as usize],
                Value::Field(parts, field) => self.values(parts).await[2 - field],
                Value::Operator(operator, a, b) => match (*operator, self.value(a).await) {
                    ("and", settled @ 0.0) | ("or", settled @ 1.0) => settled,
                    (operator, a) => operate(operator, a, self.value(b).await),
                },
                Value::BuiltIn(name, arguments) => built_in(name, &self.values(arguments).await),
                Value::If(parts) => {
                    let holds = self.value(&parts[0]).await != 0.0;
                    self.value(&parts[if holds { 1 } else { 2 }]).await
                }
                Value::Match(ty, parts) => {
                    let subject = self.value(&parts[0]).await;
                    self.value(&parts[1 + arm(*ty, subject)]).await
                }
                Value::Call(function, argument) => {
                    let mut callee =
                        Self { locals: [(0, self.value(argument).await)].into(), ..self.clone() };
                    let Err(Leaving::Return(result)) =
                        callee.block(&self.world.program.functions[*function]).await
                    else {
                        unreachable!()
                    };
                    result
                }
            }
        })
    }

    fn block(&mut self, block: &'a Block) -> Task<'_, Result<(), Leaving>> {
        Box::pin(async move {
            for statement in &block.0 {
                self.statement(statement).await?;
            }
            Ok(())
        })
    }

    async fn passes(
        &mut self,
        counts: std::ops::Range<i32>,
        local: usize,
        body: &'a Block,
    ) -> Result<(), Leaving> {
        for count in counts {
            self.locals.insert(local, count.into());
            match self.block(body).await {
                Err(Leaving::Break) => break,
                Err(Leaving::Continue) => {}
                other => other?,
            }
        }
        Ok(())
    }

    async fn assign(&mut self, place: &'a Place, operator: &str, value: &'a Value) {
        let (cell, value) = (self.cell(place).await, self.value(value).await);
        if let Place::Local(local) = place {
            self.locals.entry(*local).and_modify(|old| *old = operate(operator, *old, value));
        } else if let Some(cell) = cell {
            let old = &mut self.world.states.borrow_mut()[cell];
            *old = operate(operator, *old, value).clamp(-BOUND, BOUND);
            self.world.voices.borrow_mut()[self.voice].has_written = true;
        }
    }

    async fn statement(&mut self, statement: &'a Statement) -> Result<(), Leaving> {
        // The first value of any statement that has one.
        let first = match statement {
            Statement::Let(.., value)
            | Statement::Emit(_, value)
            | Statement::Wait(value)
            | Statement::WaitUntil(value)
            | Statement::Start(_, value) => self.value(value).await,
            Statement::If(value, ..)
            | Statement::Match(_, value, _)
            | Statement::Repeat(value, _)
            | Statement::Return(Some(value)) => self.value(value).await,
            _ => 0.0,
        };
        match statement {
            Statement::Let(local, ..) => _ = self.locals.insert(*local, first),
            Statement::Assign(place, operator, value) => self.assign(place, operator, value).await,
            Statement::Emit(Type::Bool, _) => self.log(format!("a_bool({})", first != 0.0)),
            Statement::Emit(Type::Colour, _) => {
                self.log(format!("a_Colour({})", MEMBERS[first as usize]))
            }
            Statement::Emit(ty, _) => self.log(format!("a_{ty}({})", first + 0.0)),
            Statement::Wait(_) if first > 0.0 => {
                self.pause(Waits::For(self.world.now.get() + 48 * first as u64)).await
            }
            Statement::WaitUntil(test) if first == 0.0 => {
                self.pause(Waits::Until(test, self.locals.clone())).await
            }
            Statement::Wait(_) | Statement::WaitUntil(_) => {}
            Statement::Play => {
                self.log("play takes/1.wav".into());
                self.pause(Waits::For(self.world.now.get() + 480)).await;
            }
            Statement::Start(sound, _) => start(&self.world, *sound, first),
            Statement::If(_, then, otherwise) => {
                self.block(if first != 0.0 { then } else { otherwise }).await?
            }
            Statement::Match(ty, _, blocks) => self.block(&blocks[arm(*ty, first)]).await?,
            Statement::Repeat(_, body) => self.passes(0..first as i32, usize::MAX, body).await?,
            Statement::For(local, body) => self.passes(0..3, *local, body).await?,
            Statement::While(local, body) => self.passes(1..4, *local, body).await?,
            Statement::Break => return Err(Leaving::Break),
            Statement::Continue => return Err(Leaving::Continue),
            Statement::Return(_) => return Err(Leaving::Return(first)),
        }
        Ok(())
    }
}
