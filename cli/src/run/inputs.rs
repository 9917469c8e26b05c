//! The game's part on the command line: `--set` and `--trace`.

use spirant::{Bank, Emitter, Engine, Value, ValueKind, Variable, VariableInfo, tooling};

use super::cells::CellReader;
use super::trace;
use crate::arguments::RunArguments;
use crate::messages::{Failure, Outcome, warn};

/// A variable of one emitter.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub emitter: String,
    pub variable: VariableInfo,
}

pub struct Write {
    pub frame: u64,
    pub target: usize,
    pub value: Value,
}

pub struct Inputs {
    pub targets: Vec<Target>,
    /// The spellings of the emitters so far, so that `Ellie` and `ellie` are one.
    emitters: Vec<String>,
    /// In the order of their frames. Those of `--set` come first, so a row for frame 0 has the last word.
    pub writes: Vec<Write>,
}

/// The name as it is spelt among the known ones, in whatever letter case it was written.
pub fn spelling<'a>(written: &str, known: impl Iterator<Item = &'a String>) -> Option<String> {
    known
        .filter(|known| known.to_lowercase() == written.to_lowercase())
        .min_by_key(|known| *known != written)
        .cloned()
}

impl Inputs {
    pub fn read(bank: &Bank, arguments: &RunArguments, cells: &mut CellReader) -> Outcome<Self> {
        let mut inputs = Self {
            targets: Vec::new(),
            emitters: tooling::emitter_names(bank).into(),
            writes: Vec::new(),
        };
        for (name, text) in &arguments.set {
            let failure = |cause| Failure::BadInput(format!("--set {name}={text}: {cause}"));
            let target = inputs.target(bank, name).map_err(failure)?;
            let value = inputs.value(cells, target, text).map_err(failure)?;
            if let (Some(number), Some(range)) =
                (value.as_number(), &inputs.targets[target].variable.range)
                && !range.contains(&number)
            {
                warn(format!(
                    "--set {name}={text}: it is held to {}..{}",
                    range.start(),
                    range.end()
                ));
            }
            inputs.writes.push(Write { frame: 0, target, value });
        }
        if let Some(path) = &arguments.trace {
            trace::read(path, bank, arguments.rate, cells, &mut inputs)?;
        }
        inputs.warn_of_strangers(bank);
        Ok(inputs)
    }

    /// An emitter that no scene names and no variable holds is most likely misspelt.
    fn warn_of_strangers(&self, bank: &Bank) {
        let known = tooling::emitter_names(bank);
        for name in self.emitters[known.len()..]
            .iter()
            .filter(|name| self.writes.iter().all(|write| write.value.as_name() != Some(name)))
        {
            let hint = tooling::suggest::nearest_or_all(name, known.iter().map(String::as_str))
                .unwrap_or_default();
            warn(format!(
                "no scene has an emitter `{name}`, so nothing reads its variables; {hint}"
            ));
        }
    }

    /// `velocity`, or `ellie.velocity`.
    pub fn target(&mut self, bank: &Bank, written: &str) -> Result<usize, String> {
        let names: Vec<String> = bank
            .variables()
            .flat_map(|variable| [tooling::short_name(bank, &variable.name).into(), variable.name])
            .collect();
        let variable = |written: &str| {
            let (name, keys) = written.split_at(written.find('[').unwrap_or(written.len()));
            let name = spelling(name, names.iter()).unwrap_or(name.into());
            bank.variable(&format!("{name}{keys}")).or_else(|error| {
                bank.variable(&format!("{name}{}", keys.to_lowercase())).or(Err(error))
            })
        };
        let splits =
            written.match_indices('.').map(|(dot, _)| (&written[..dot], &written[dot + 1..]));
        let mut error = String::new();
        for (emitter, name) in [(tooling::MAIN_EMITTER, written)].into_iter().chain(splits) {
            match variable(name) {
                Ok(variable) => {
                    let emitter = self.emitter(if variable.is_global {
                        tooling::MAIN_EMITTER
                    } else {
                        emitter
                    });
                    let target = Target { emitter, variable };
                    return Ok(self
                        .targets
                        .iter()
                        .position(|known| *known == target)
                        .unwrap_or_else(|| {
                            self.targets.push(target);
                            self.targets.len() - 1
                        }));
                }
                Err(cause) => error = cause.to_string(),
            }
        }
        Err(error)
    }

    fn emitter(&mut self, written: &str) -> String {
        spelling(written, self.emitters.iter()).unwrap_or_else(|| {
            self.emitters.push(written.into());
            written.into()
        })
    }

    pub fn value(
        &mut self,
        cells: &mut CellReader,
        target: usize,
        text: &str,
    ) -> Result<Value, String> {
        match cells.value(&self.targets[target].variable, text)? {
            Value::Name(name) if self.targets[target].variable.kind == ValueKind::Emitter => {
                Ok(self.emitter(&name).into())
            }
            value => Ok(value),
        }
    }

    /// The most frames with a write that any stretch of this length holds.
    pub fn most_updates_within(&self, stretch: u64) -> usize {
        let mut frames: Vec<u64> = self.writes.iter().map(|write| write.frame).collect();
        frames.dedup();
        let within = |(index, frame): (usize, &u64)| {
            frames.partition_point(|later| *later <= frame + stretch) - index
        };
        frames.iter().enumerate().map(within).max().unwrap_or(0)
    }
}

/// Sends the inputs to an engine, a little ahead of their frames.
pub struct Feeder {
    handles: Vec<(Emitter, Variable<Value>, bool)>,
    writes: std::iter::Peekable<std::vec::IntoIter<Write>>,
    lookahead: u64,
}

impl Feeder {
    pub fn new(engine: &mut Engine, inputs: Inputs, lookahead: u64) -> Outcome<Self> {
        let mut handle = |Target { emitter, variable }: &Target| {
            Ok((
                engine.emitter(emitter)?,
                engine.variable(&variable.name)?,
                variable.kind == ValueKind::Emitter,
            ))
        };
        let handles = inputs.targets.iter().map(&mut handle).collect::<Outcome<_>>()?;
        Ok(Self { handles, writes: inputs.writes.into_iter().peekable(), lookahead })
    }

    pub fn feed(&mut self, engine: &mut Engine) -> Outcome {
        let horizon = engine.frame() + self.lookahead;
        while let Some(frame) =
            self.writes.peek().map(|write| write.frame).filter(|&frame| frame < horizon)
        {
            while let Some(write) = self.writes.next_if(|write| write.frame == frame) {
                self.write(engine, write)?;
            }
            engine.update_at(frame)?;
        }
        Ok(())
    }

    fn write(&self, engine: &mut Engine, Write { target, value, .. }: Write) -> Outcome {
        let (emitter, variable, holds_emitter) = self.handles[target];
        let value = match value {
            Value::Name(name) if holds_emitter => engine.emitter(&name)?.into(),
            value => value,
        };
        Ok(engine.set(emitter, variable, value)?)
    }
}
