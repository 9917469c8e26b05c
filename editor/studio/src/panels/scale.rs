//! Maps a variable's values to positions on an axis.

use spirant::observation::PlainValue;
use spirant::tooling::Unit;
use spirant::{Bank, ValueKind};
use spirant_timeline::ValueHistory;

use super::values::{format_number, format_value, unit_of};

/// For a variable with no fixed set of values, the steps come from this many of its oldest values.
const VALUES_SEARCHED_FOR_STEPS: usize = 256;

pub enum Scale {
    /// The axis runs from the lowest to the highest number that the variable has had.
    Numbers { low: f64, high: f64, unit: Unit },
    /// The values are evenly spaced, in this order.
    Steps(Vec<PlainValue>),
}

impl Scale {
    pub fn of(bank: Option<&Bank>, variable: &str, history: &ValueHistory) -> Self {
        if let Some((low, high)) = range_of_numbers(history) {
            return Self::Numbers { low, high, unit: unit_of(bank, variable) };
        }

        let info = bank.and_then(|bank| bank.variable(variable).ok());
        Self::Steps(match info.map(|info| info.kind) {
            Some(ValueKind::Bool) => vec![PlainValue::Bool(false), PlainValue::Bool(true)],
            Some(ValueKind::Enum(members)) => {
                members.into_iter().map(|member| PlainValue::Name(member.into())).collect()
            }
            _ => distinct_values(history),
        })
    }

    /// Returns `None` for a scale of numbers.
    pub fn step_count(&self) -> Option<usize> {
        match self {
            Self::Numbers { .. } => None,
            Self::Steps(steps) => Some(steps.len()),
        }
    }

    /// Returns where a value lies on the axis, from 0 to 1.
    pub fn position(&self, value: &PlainValue) -> f32 {
        match (self, value) {
            (Self::Numbers { low, high, .. }, PlainValue::Number(number)) if low < high => {
                ((number - low) / (high - low)) as f32
            }
            (Self::Steps(steps), _) => {
                let index = steps.iter().position(|step| step == value).unwrap_or(0);
                index as f32 / (steps.len().max(2) - 1) as f32
            }
            _ => 0.5,
        }
    }

    /// Returns the labels of the axis's start and end.
    pub fn end_labels(&self) -> [String; 2] {
        match self {
            &Self::Numbers { low, high, unit } => [low, high].map(|end| format_number(end, unit)),
            Self::Steps(steps) => [steps.first(), steps.last()]
                .map(|end| end.map(|value| format_value(value, Unit::Number)).unwrap_or_default()),
        }
    }
}

fn range_of_numbers(history: &ValueHistory) -> Option<(f64, f64)> {
    let mut range = None;
    for (_, value) in history {
        if let &PlainValue::Number(number) = value {
            let (low, high) = range.unwrap_or((number, number));
            range = Some((low.min(number), high.max(number)));
        }
    }
    range
}

fn distinct_values(history: &ValueHistory) -> Vec<PlainValue> {
    let mut distinct = Vec::new();
    for (_, value) in history.iter().take(VALUES_SEARCHED_FOR_STEPS) {
        if !distinct.contains(value) {
            distinct.push(value.clone());
        }
    }
    distinct
}
