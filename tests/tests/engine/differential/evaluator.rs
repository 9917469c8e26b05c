//! Evaluates a program's tree as `docs/language.md` describes it. Each voice is a future. It shares
//! no code with the machine.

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
    /// The state of each type, followed by the three entries of the table and of the list.
    states: RefCell<[f64; 10]>,
    events: RefCell<Vec<String>>,
    /// The voices, in the order in which they were started.
    voices: RefCell<Vec<Voice<'a>>>,
}

struct Voice<'a> {
    task: Option<Task<'a>>,
    waiting: Waiting<'a>,
    has_written: bool,
}

#[derive(Clone)]
enum Waiting<'a> {
    No,
    ForFrame(u64),
    Until(&'a Value, Locals),
}

#[derive(Clone)]
struct Evaluator<'a> {
    world: Rc<World<'a>>,
    voice: usize,
    sound: usize,
    locals: Locals,
}

enum Jump {
    Break,
    Continue,
    Return(f64),
}

fn poll<T>(task: &mut Task<T>) -> Poll<T> {
    task.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// Runs the program, and returns its commands and takes before the frame `end`.
pub fn events(program: &Program, end: u64) -> Vec<String> {
    let world = Rc::new(World {
        program,
        now: 0.into(),
        states: Default::default(),
        events: Default::default(),
        voices: Default::default(),
    });
    start(&world, 0, 1.0);
    while let Some((frame, voice)) = next_due(&world)
        && frame < end
    {
        world.now.set(frame);
        resume(&world, voice);
    }

    // The voices hold the world, so they must be dropped by hand.
    world.voices.take();
    world.events.take()
}

/// Returns the frame and the index of the voice that runs next.
fn next_due(world: &World) -> Option<(u64, usize)> {
    let due = |(index, voice): (usize, &Voice)| match voice.waiting {
        Waiting::ForFrame(frame) => Some((frame, index)),
        _ => None,
    };
    world.voices.borrow().iter().enumerate().filter_map(due).min()
}

fn start(world: &Rc<World>, sound: usize, argument: f64) {
    let voice = world.voices.borrow().len();
    let body = &world.program.sounds[sound];
    let mut evaluator =
        Evaluator { world: world.clone(), voice, sound, locals: [(0, argument)].into() };
    world.voices.borrow_mut().push(Voice {
        task: Some(Box::pin(async move { _ = evaluator.block(body).await })),
        waiting: Waiting::No,
        has_written: false,
    });
    resume(world, voice);
}

fn resume(world: &Rc<World>, voice: usize) {
    let running = Voice { task: None, waiting: Waiting::No, has_written: false };
    let mut task = std::mem::replace(&mut world.voices.borrow_mut()[voice], running).task.unwrap();
    if poll(&mut task).is_pending() {
        world.voices.borrow_mut()[voice].task = Some(task);
    }

    let has_written = world.voices.borrow()[voice].has_written;
    if has_written {
        wake_conditions(world);
    }
}

/// Makes each voice whose condition now holds due on this frame.
fn wake_conditions(world: &Rc<World>) {
    let count = world.voices.borrow().len();
    for voice in 0..count {
        let waiting = world.voices.borrow()[voice].waiting.clone();
        let Waiting::Until(condition, locals) = waiting else { continue };
        let mut evaluator = Evaluator { world: world.clone(), voice, sound: 0, locals };
        if poll(&mut evaluator.value(condition)) != Poll::Ready(0.0) {
            world.voices.borrow_mut()[voice].waiting = Waiting::ForFrame(world.now.get());
        }
    }
}

/// Returns the index of the arm of a `match` that fits the subject.
fn arm(ty: Type, subject: f64) -> usize {
    match subject {
        _ if ty == Type::Colour => subject as usize,
        2.0.. => 2,
        0.0.. => 1,
        _ => 0,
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
        "ceil" => x.ceil(),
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

impl<'a> Evaluator<'a> {
    async fn pause(&self, waiting: Waiting<'a>) {
        self.world.voices.borrow_mut()[self.voice].waiting = waiting;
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

    /// Returns the place's index among the states, or `None` for a local.
    async fn cell(&mut self, place: &'a Place) -> Option<usize> {
        match place {
            Place::Local(_) => None,
            Place::State(ty) => Some(*ty as usize),
            Place::Entry(key) => Some(4 + self.value(key).await as usize),
            Place::Item(index) => Some(7 + self.value(index).await as usize),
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
                    let cell = self.cell(place).await.unwrap();
                    self.world.states.borrow()[cell]
                }
                Value::Constant(key) => TABLE[self.value(key).await as usize],
                Value::Field(parts, field) => self.values(parts).await[2 - field],
                Value::Index(parts) | Value::ByBool(parts) => {
                    let values = self.values(parts).await;
                    values[values[values.len() - 1] as usize]
                }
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
                    let Err(Jump::Return(result)) =
                        callee.block(&self.world.program.functions[*function]).await
                    else {
                        unreachable!()
                    };
                    result
                }
            }
        })
    }

    fn block(&mut self, block: &'a Block) -> Task<'_, Result<(), Jump>> {
        Box::pin(async move {
            for statement in &block.0 {
                self.statement(statement).await?;
            }
            Ok(())
        })
    }

    async fn run_loop(
        &mut self,
        counts: impl IntoIterator<Item = impl Into<f64>>,
        local: usize,
        body: &'a Block,
    ) -> Result<(), Jump> {
        for count in counts {
            self.locals.insert(local, count.into());
            match self.block(body).await {
                Err(Jump::Break) => break,
                Err(Jump::Continue) => {}
                other => other?,
            }
        }
        Ok(())
    }

    async fn assign(&mut self, place: &'a Place, operator: &str, value: &'a Value) {
        let cell = self.cell(place).await;
        let value = self.value(value).await;
        if let Place::Local(local) = place {
            self.locals.entry(*local).and_modify(|old| *old = operate(operator, *old, value));
        } else if let Some(cell) = cell {
            let old = &mut self.world.states.borrow_mut()[cell];
            *old = operate(operator, *old, value).clamp(-BOUND, BOUND);
            self.world.voices.borrow_mut()[self.voice].has_written = true;
        }
    }

    async fn statement(&mut self, statement: &'a Statement) -> Result<(), Jump> {
        // Most statements begin by evaluating one value.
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
                self.log(format!("a_Colour({})", MEMBERS[first as usize]));
            }
            Statement::Emit(ty, _) => self.log(format!("a_{ty}({})", first + 0.0)),
            Statement::Wait(_) if first > 0.0 => {
                self.pause(Waiting::ForFrame(self.world.now.get() + 48 * first as u64)).await;
            }
            Statement::WaitUntil(test) if first == 0.0 => {
                self.pause(Waiting::Until(test, self.locals.clone())).await;
            }
            Statement::Wait(_) | Statement::WaitUntil(_) => {}
            Statement::Play => {
                self.log("play takes/1.wav".into());
                self.pause(Waiting::ForFrame(self.world.now.get() + 480)).await;
            }
            Statement::Start(sound, _) => start(&self.world, *sound, first),
            Statement::If(_, then, otherwise) => {
                self.block(if first != 0.0 { then } else { otherwise }).await?;
            }
            Statement::Match(ty, _, blocks) => self.block(&blocks[arm(*ty, first)]).await?,
            Statement::Repeat(_, body) => self.run_loop(0..first as i32, usize::MAX, body).await?,
            Statement::For(local, body) => self.run_loop(0..3, *local, body).await?,
            Statement::ForRange(local, ends, body) => {
                let ends = self.values(ends).await;
                self.run_loop(ends[0] as i32..ends[1] as i32, *local, body).await?;
            }
            Statement::ForList(local, list, body) => {
                let list = self.values(list).await;
                self.run_loop(list, *local, body).await?;
            }
            Statement::While(local, body) => self.run_loop(1..4, *local, body).await?,
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Return(_) => return Err(Jump::Return(first)),
        }
        Ok(())
    }
}
