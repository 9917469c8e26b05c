//! Values as people type them, and as spreadsheets save them.

use spirant::tooling::{self, Unit, unit_of};
use spirant::{Bank, Engine, Settings, Value, ValueKind, VariableInfo};

use super::inputs::spelling;
use crate::messages::Outcome;

pub struct CellReader {
    /// An engine that never runs. It refuses now what the real one would refuse in the middle of a run.
    pub rehearsal: Engine,
    /// Whether a comma may also part thousands, as in a flag, or a table whose cells are parted by commas.
    pub doubts_commas: bool,
}

impl CellReader {
    pub fn new(bank: &Bank) -> Outcome<Self> {
        let mut settings = Settings::default();
        (settings.offline, settings.quality) = (true, spirant::Quality::Fast);
        (
            settings.capacities.emitters,
            settings.capacities.voices,
            settings.capacities.audible_takes,
        ) = (1, 1, 0);
        Ok(Self { rehearsal: Engine::detached(bank.clone(), settings)?.0, doubts_commas: true })
    }

    /// An emitter is given as its name.
    pub fn value(&mut self, variable: &VariableInfo, text: &str) -> Result<Value, String> {
        let lower = text.to_lowercase();
        let is_name = text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let value = match (&variable.kind, unit_of(&variable.kind)) {
            (ValueKind::Bool, _)
                if ["true", "1", "1.0", "1,0", "yes", "on"].contains(&lower.as_str()) =>
            {
                return Ok(true.into());
            }
            (ValueKind::Bool, _)
                if ["false", "0", "0.0", "0,0", "no", "off"].contains(&lower.as_str()) =>
            {
                return Ok(false.into());
            }
            (ValueKind::Enum(members), _) => text.parse().map_or_else(
                |_| spelling(text, members.iter()).unwrap_or(text.into()).into(),
                Value::Int,
            ),
            (ValueKind::Int, Some(unit)) if !is_name => self.number(text, unit)?.into(),
            (_, Some(unit)) if !is_name => return self.number(text, unit).map(Value::from),
            _ if lower == "none" => Value::None,
            (ValueKind::Emitter, _) => return Ok(text.into()),
            _ => text.into(),
        };
        let engine = &mut self.rehearsal;
        let handles = engine
            .emitter(tooling::MAIN_EMITTER)
            .and_then(|main| Ok((main, engine.variable::<Value>(&variable.name)?)));
        handles
            .and_then(|(main, handle)| engine.set(main, handle, value.clone()))
            .map(|()| value)
            .map_err(|error| error.to_string())
    }

    /// Without a suffix, it is in seconds, decibels, semitones or hertz.
    pub fn number(&self, text: &str, unit: Unit) -> Result<f64, String> {
        let (digits, suffix) = text.split_at(
            text.trim_end_matches(|last: char| last.is_ascii_alphabetic() || last == '%').len(),
        );
        let digits = without_thousands(&digits.trim_end().replace('\u{2212}', "-"));
        if let Some((whole, part)) = digits.trim_start_matches(['-', '+']).split_once(',')
            && self.doubts_commas
            && (part.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0'))
        {
            return Err(format!(
                "`{text}` could be {whole}{part} or {whole}.{part}; write one of those"
            ));
        }
        let (is_percent, digits) =
            (suffix == "%" && unit == Unit::Number, digits.replacen(',', ".", 1));
        match Unit::read(&digits, if is_percent { "" } else { suffix }) {
            Some((number, found)) if number.is_finite() && (found == unit || suffix.is_empty()) => {
                Ok(if is_percent { number / 100.0 } else { number })
            }
            Some((number, found)) if number.is_finite() => {
                Err(format!("`{text}` is a {}, where a {} is needed", found.name(), unit.name()))
            }
            _ => Err(format!("`{text}` is not a finite {}", unit.name())),
        }
    }
}

/// Takes out marks between thousands, where they can be nothing else.
fn without_thousands(digits: &str) -> String {
    for (marks, point) in
        [(&[','][..], '.'), (&['.'], ','), (&[' ', '\u{a0}', '\u{202f}', '\''], ',')]
    {
        let whole = digits
            .split([point, if marks.len() > 1 { '.' } else { point }])
            .next()
            .unwrap_or_default();
        let groups: Vec<&str> = whole.split(marks).collect();
        let is_sure = groups.len() > 2 || whole.len() < digits.len() || marks.len() > 1;
        if groups.len() > 1 && is_sure && groups[1..].iter().all(|group| group.len() == 3) {
            return groups.concat() + &digits[whole.len()..];
        }
    }
    digits.into()
}
