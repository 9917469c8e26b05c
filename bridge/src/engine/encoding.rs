//! From the game's values to slots in the open batch.

use spirant_vm::ConstantId;
use spirant_vm::program::{Kind, Role, Unit};

use super::Engine;
use crate::{Error, Value};

/// Past this, an `f64` no longer holds every whole number.
const LARGEST_INT: f64 = (1_u64 << 53) as f64;

fn fits(from: &Kind, to: &Kind) -> bool {
    match (from, to) {
        (Kind::Int, Kind::Measure(Unit::Number)) => true,
        (Kind::Table { key, entry }, Kind::Table { key: other_key, entry: other_entry }) => {
            key == other_key && fits(entry, other_entry)
        }
        _ => from == to,
    }
}

impl Engine {
    /// Adds nothing if it fails. `name` is that of the variable or parameter.
    pub(super) fn encode(&mut self, name: &str, value: &Value, kind: &Kind) -> Result<(), Error> {
        let wrong = |engine: &Self| Error::WrongValue {
            name: name.into(),
            needed: engine.catalogue.describe(kind),
            given: format!("`{value}`"),
        };
        let first = match (value, kind, value.as_number()) {
            (Value::Bool(truth), Kind::Bool, _) => f64::from(*truth),
            (_, Kind::Measure(_), Some(number)) if number.is_finite() => number,
            (_, Kind::Int, Some(number))
                if number.fract() == 0.0 && number.abs() <= LARGEST_INT =>
            {
                number
            }
            (Value::Int(index), Kind::Enum(id), _)
                if (0..self.catalogue.program.enums[id.index()].members.len() as i64)
                    .contains(index) =>
            {
                *index as f64
            }
            (Value::Emitter(emitter), Kind::Emitter, _) => self.key_of(*emitter)?.to_value(),
            (
                Value::None,
                Kind::Take
                | Kind::Bucket
                | Kind::Sound
                | Kind::Voice
                | Kind::Emitter
                | Kind::Record(_),
                _,
            ) => 0.0,
            (Value::Name(text), ..) => {
                match (self.named(text, kind), self.catalogue.constant(text)) {
                    (Some(Ok(first)), _) => first,
                    (_, Some(id))
                        if fits(&self.catalogue.program.constants[id.index()].kind, kind) =>
                    {
                        self.encode_constant(id);
                        return Ok(());
                    }
                    (Some(Err(error)), _) => return Err(error),
                    (None, None)
                        if matches!(
                            kind,
                            Kind::Record(_) | Kind::Table { .. } | Kind::Keyed { .. }
                        ) =>
                    {
                        let fitting = self.catalogue.program.constants.iter().filter(|constant| {
                            fits(&constant.kind, kind)
                                && self.catalogue.constant(&constant.name).is_some()
                        });
                        return Err(Error::unknown(
                            "constant",
                            text,
                            fitting.map(|constant| constant.name.as_str()),
                        ));
                    }
                    (None, _) => return Err(wrong(self)),
                }
            }
            _ => return Err(wrong(self)),
        };
        self.outbox.open.slots.push(first, *kind == Kind::Emitter);
        self.encode_rest(kind);
        Ok(())
    }

    /// The slots after the first, of a plain take or of a record that is `none`.
    fn encode_rest(&mut self, kind: &Kind) {
        let (program, slots) = (&self.catalogue.program, &mut self.outbox.open.slots);
        let Kind::Record(id) = kind else {
            return (1..program.width(kind)).for_each(|_| slots.push(0.0, false));
        };
        for field in &program.records[id.index()].fields {
            let default = field.default.map_or(&[][..], |id| &program.constants[id.index()].value);
            (0..program.width(&field.kind))
                .for_each(|index| slots.push(default.get(index).copied().unwrap_or(0.0), false));
        }
    }

    pub(super) fn encode_constant(&mut self, id: ConstantId) {
        self.catalogue.program.constants[id.index()]
            .value
            .iter()
            .for_each(|&value| self.outbox.open.slots.push(value, false));
    }

    /// `None` if values of this kind have no names of their own.
    fn named(&self, name: &str, kind: &Kind) -> Option<Result<f64, Error>> {
        let program = &self.catalogue.program;
        Some(match *kind {
            Kind::Enum(id) => self.catalogue.member(id, name).map(|number| number as f64),
            Kind::Take => self.catalogue.take(name).map(|id| id.to_value()),
            Kind::Bucket => self.catalogue.bucket(name).map(|id| id.to_value()),
            Kind::Curve { x, y } => {
                self.catalogue.curve(name).and_then(|id| match &program.curves[id.index()] {
                    curve if (curve.x, curve.y) == (x, y) => Ok(id.to_value()),
                    _ => Err(Error::unknown(&program.kind_name(kind), name, [])),
                })
            }
            Kind::Sound => self.catalogue.sound(name, Role::Sound).and_then(|id| {
                let required =
                    program.sounds[id.index()].params.iter().find(|param| param.default.is_none());
                let problem = required.map(|param| {
                    format!("cannot be passed, since `{}` has no default", param.name)
                });
                problem.map_or(Ok(id.to_value()), |problem| {
                    Err(Error::WrongArguments { sound: name.into(), problem })
                })
            }),
            _ => return None,
        })
    }
}
