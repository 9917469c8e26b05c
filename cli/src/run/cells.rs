//! Reads values as people type them, and as spreadsheets save them.

use spirant::tooling::{self, Unit, unit_of};
use spirant::{Bank, Engine, Error, Quality, Value, ValueKind, VariableInfo};

use crate::messages::Outcome;

const TRUE_WORDS: [&str; 6] = ["true", "1", "1.0", "1,0", "yes", "on"];
const FALSE_WORDS: [&str; 6] = ["false", "0", "0.0", "0,0", "no", "off"];

pub struct CellReader {
    /// An engine that never runs. It refuses at once what the real one would refuse in mid-run.
    dry_run_engine: Engine,
    /// Whether a comma may part thousands as well as decimals. That is so in a flag, and in a table
    /// whose cells are parted by commas.
    pub commas_are_ambiguous: bool,
}

/// Finds `written` among the known names in any letter case. An exact match wins.
pub fn find_spelling(written: &str, known: &[String]) -> Option<String> {
    let lower = written.to_lowercase();
    let matches = known.iter().filter(|known| known.to_lowercase() == lower);
    matches.min_by_key(|known| *known != written).cloned()
}

impl CellReader {
    pub fn new(bank: &Bank) -> Outcome<Self> {
        let mut settings = tooling::settings();
        settings.offline = true;
        settings.quality = Quality::Fast;
        settings.capacities.emitters = 1;
        settings.capacities.voices = 1;
        settings.capacities.audible_takes = 0;
        let (dry_run_engine, _) = Engine::detached(bank.clone(), settings)?;
        Ok(Self { dry_run_engine, commas_are_ambiguous: true })
    }

    pub fn dry_run_engine(&mut self) -> &mut Engine {
        &mut self.dry_run_engine
    }

    /// Reads a value for this variable. An emitter is returned as its name.
    pub fn value(&mut self, variable: &VariableInfo, text: &str) -> Result<Value, String> {
        let lower = text.to_lowercase();
        let is_name = text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let value = match (&variable.kind, unit_of(&variable.kind)) {
            (ValueKind::Bool, _) if TRUE_WORDS.contains(&lower.as_str()) => return Ok(true.into()),
            (ValueKind::Bool, _) if FALSE_WORDS.contains(&lower.as_str()) => {
                return Ok(false.into());
            }
            (ValueKind::Enum(members), _) => match text.parse() {
                Ok(index) => Value::Int(index),
                Err(_) => find_spelling(text, members).unwrap_or(text.into()).into(),
            },
            (ValueKind::Int, Some(unit)) if !is_name => self.number(text, unit)?.into(),
            (_, Some(unit)) if !is_name => return self.number(text, unit).map(Value::from),
            _ if lower == "none" => Value::None,
            (ValueKind::Emitter, _) => return Ok(text.into()),
            _ => text.into(),
        };
        self.try_to_set(variable, &value).map_err(|error| error.to_string())?;
        Ok(value)
    }

    fn try_to_set(&mut self, variable: &VariableInfo, value: &Value) -> Result<(), Error> {
        let engine = &mut self.dry_run_engine;
        let main = engine.emitter(tooling::MAIN_EMITTER)?;
        let handle = engine.variable::<Value>(&variable.name)?;
        engine.set(main, handle, value.clone())
    }

    /// Reads a number. One without a suffix is in seconds, decibels, semitones or hertz.
    pub fn number(&self, text: &str, unit: Unit) -> Result<f64, String> {
        let digits = text.trim_end_matches(|last: char| last.is_ascii_alphabetic() || last == '%');
        let suffix = &text[digits.len()..];
        let digits = without_thousands_marks(&digits.trim_end().replace('\u{2212}', "-"));

        if self.commas_are_ambiguous
            && let Some((whole, fraction)) = digits.trim_start_matches(['-', '+']).split_once(',')
            && fraction.len() == 3
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
        {
            return Err(format!(
                "`{text}` could be {whole}{fraction} or {whole}.{fraction}; write one of those"
            ));
        }

        let is_percent = suffix == "%" && unit == Unit::Number;
        let read = Unit::read(&digits.replacen(',', ".", 1), if is_percent { "" } else { suffix });
        let Some((number, found)) = read.filter(|(number, _)| number.is_finite()) else {
            return Err(format!("`{text}` is not a finite {}", unit.name()));
        };
        if found != unit && !suffix.is_empty() {
            return Err(format!(
                "`{text}` is a {}, where a {} is needed",
                found.name(),
                unit.name()
            ));
        }
        Ok(if is_percent { number / 100.0 } else { number })
    }
}

/// A way of writing numbers.
struct Notation {
    thousands_marks: &'static [char],
    decimal_marks: &'static [char],
    /// Whether a single thousands mark could be the decimal mark of another notation.
    is_ambiguous: bool,
}

const NOTATIONS: [Notation; 3] = [
    Notation { thousands_marks: &[','], decimal_marks: &['.'], is_ambiguous: true },
    Notation { thousands_marks: &['.'], decimal_marks: &[','], is_ambiguous: true },
    Notation {
        thousands_marks: &[' ', '\u{a0}', '\u{202f}', '\''],
        decimal_marks: &[',', '.'],
        is_ambiguous: false,
    },
];

/// Removes the marks between thousands, where they can be nothing else.
fn without_thousands_marks(digits: &str) -> String {
    for notation in NOTATIONS {
        let whole = digits.split(notation.decimal_marks).next().unwrap_or_default();
        let fraction = &digits[whole.len()..];
        let groups: Vec<&str> = whole.split(notation.thousands_marks).collect();

        let is_grouped = groups.len() > 1 && groups[1..].iter().all(|group| group.len() == 3);
        let is_certain = groups.len() > 2 || !fraction.is_empty() || !notation.is_ambiguous;
        if is_grouped && is_certain {
            return groups.concat() + fraction;
        }
    }
    digits.into()
}
