//! The writes that `--set` and `--trace` ask for, which stand in for a game's.

use spirant::{Bank, Error, Value, ValueKind, VariableInfo, tooling};

use super::cells::{CellReader, find_spelling};
use crate::messages::{Failure, Outcome, warn, warn_of_many};

/// A variable of one emitter.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub emitter: String,
    pub variable: VariableInfo,
}

pub struct Write {
    pub frame: u64,
    /// An index into the targets.
    pub target: usize,
    pub value: Value,
}

pub struct Inputs {
    targets: Vec<Target>,
    /// The spelling of each emitter so far, so that `Ellie` and `ellie` are one. Those that scenes
    /// name come first.
    emitters: Vec<String>,
    writes: Vec<Write>,
}

/// Looks up a variable or a table's entry in any letter case. `names` holds every variable's short
/// and full name.
fn find_variable(bank: &Bank, names: &[String], written: &str) -> Result<VariableInfo, Error> {
    let (name, keys) = written.split_at(written.find('[').unwrap_or(written.len()));
    let name = find_spelling(name, names).unwrap_or(name.into());
    let as_written = bank.variable(&format!("{name}{keys}"));
    as_written
        .or_else(|error| bank.variable(&format!("{name}{}", keys.to_lowercase())).or(Err(error)))
}

impl Inputs {
    pub fn new(bank: &Bank) -> Self {
        let emitters = tooling::emitter_names(bank).into();
        Self { targets: Vec::new(), emitters, writes: Vec::new() }
    }

    /// Adds the write of one `--set NAME=TEXT`.
    pub fn add_assignment(
        &mut self,
        bank: &Bank,
        cells: &mut CellReader,
        name: &str,
        text: &str,
    ) -> Outcome {
        let failure = |cause| Failure::BadInput(format!("--set {name}={text}: {cause}"));
        let target = self.target(bank, name).map_err(failure)?;
        let value = self.value(cells, target, text).map_err(failure)?;

        if let Some(number) = value.as_number()
            && let Some(range) = &self.targets[target].variable.range
            && !range.contains(&number)
        {
            warn(format!("--set {name}={text}: it is held to {}..{}", range.start(), range.end()));
        }
        self.writes.push(Write { frame: 0, target, value });
        Ok(())
    }

    /// Adds the write of one cell of a trace. Call [`Self::sort`] after the last.
    pub fn add_cell(
        &mut self,
        cells: &mut CellReader,
        frame: u64,
        target: usize,
        text: &str,
    ) -> Result<(), String> {
        let value = self.value(cells, target, text)?;
        self.writes.push(Write { frame, target, value });
        Ok(())
    }

    /// Orders the writes by frame. The sort is stable, so a row for frame 0 overrides a `--set`.
    pub fn sort(&mut self) {
        self.writes.sort_by_key(|write| write.frame);
    }

    /// Warns of each emitter that no scene names and no variable holds, as it is probably misspelt.
    pub fn warn_of_unknown_emitters(&self, bank: &Bank) {
        let known = tooling::emitter_names(bank);
        let mut warnings = Vec::new();
        for name in &self.emitters[known.len()..] {
            if self.writes.iter().any(|write| write.value.as_name() == Some(name)) {
                continue;
            }
            let hint = tooling::suggest::nearest_or_all(name, known.iter().map(String::as_str))
                .unwrap_or_default();
            warnings.push(format!(
                "no scene has an emitter `{name}`, so nothing reads its variables; {hint}"
            ));
        }
        warn_of_many(&warnings);
    }

    /// Returns the index of the target that is written as `velocity` or `ellie.velocity`.
    pub fn target(&mut self, bank: &Bank, written: &str) -> Result<usize, String> {
        let mut names = Vec::new();
        for variable in bank.variables() {
            names.push(tooling::short_name(bank, &variable.name).to_string());
            names.push(variable.name);
        }

        // Any dot may part the emitter from the variable, since both names may have dots too.
        let mut readings = vec![(tooling::MAIN_EMITTER, written)];
        for (dot, _) in written.match_indices('.') {
            readings.push((&written[..dot], &written[dot + 1..]));
        }

        let mut last_error = String::new();
        for (emitter, name) in readings {
            match find_variable(bank, &names, name) {
                Ok(variable) => return Ok(self.intern_target(emitter, variable)),
                Err(error) => last_error = error.to_string(),
            }
        }
        Err(last_error)
    }

    fn intern_target(&mut self, emitter: &str, variable: VariableInfo) -> usize {
        let emitter = if variable.is_global { tooling::MAIN_EMITTER } else { emitter };
        let target = Target { emitter: self.intern_emitter(emitter), variable };
        if let Some(index) = self.targets.iter().position(|known| *known == target) {
            return index;
        }
        self.targets.push(target);
        self.targets.len() - 1
    }

    /// Returns the emitter's name as it was first spelt.
    fn intern_emitter(&mut self, written: &str) -> String {
        if let Some(name) = find_spelling(written, &self.emitters) {
            return name;
        }
        self.emitters.push(written.into());
        written.into()
    }

    fn value(
        &mut self,
        cells: &mut CellReader,
        target: usize,
        text: &str,
    ) -> Result<Value, String> {
        let variable = &self.targets[target].variable;
        match cells.value(variable, text)? {
            Value::Name(name) if variable.kind == ValueKind::Emitter => {
                Ok(self.intern_emitter(&name).into())
            }
            value => Ok(value),
        }
    }

    /// Returns the most frames with a write that any stretch of this length holds.
    pub fn most_updates_within(&self, stretch: u64) -> usize {
        let mut frames: Vec<u64> = self.writes.iter().map(|write| write.frame).collect();
        frames.dedup();

        let mut most = 0;
        for (first, frame) in frames.iter().enumerate() {
            let end = frames.partition_point(|later| *later <= frame + stretch);
            most = most.max(end - first);
        }
        most
    }

    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    pub fn into_writes(self) -> Vec<Write> {
        self.writes
    }
}
