//! Checks the game's values against their declared types, and turns them into slots.

use spirant_vm::program::{Kind, Role, Unit};
use spirant_vm::{ConstantId, SoundId};

use super::emitters::Emitters;
use crate::catalogue::{Catalogue, User};
use crate::protocol::Slots;
use crate::{Argument, Error, Value};

/// Past this, an `f64` no longer holds every whole number.
const MAX_INT: f64 = (1_u64 << 53) as f64;

/// Appends values to a batch's slots.
pub(super) struct Encoder<'a> {
    pub catalogue: &'a Catalogue,
    pub emitters: &'a Emitters,
    pub slots: &'a mut Slots,
    /// The sound or variable that gets the values.
    pub user: User,
}

/// What a value turns out to be.
enum Encoded {
    /// The value's first slot. If its type has more slots, they get their defaults.
    FirstSlot(f64),
    Constant(ConstantId),
}

impl Encoder<'_> {
    /// Appends one value, or nothing if it is refused. `name` is the variable's or the parameter's,
    /// for the error.
    pub fn push_value(&mut self, name: &str, value: &Value, kind: &Kind) -> Result<(), Error> {
        let encoded = match value {
            Value::Name(text) => self.encode_name(text, kind)?,
            _ => self.encode_plain(value, kind)?.map(Encoded::FirstSlot),
        };
        match encoded {
            Some(Encoded::FirstSlot(slot)) => {
                self.slots.push(slot, *kind == Kind::Emitter);
                self.push_remaining_slots(kind);
            }
            Some(Encoded::Constant(id)) => self.push_constant(id),
            None => {
                return Err(Error::WrongValue {
                    name: name.into(),
                    needed: self.catalogue.describe(kind),
                    given: format!("`{value}`"),
                });
            }
        }
        Ok(())
    }

    /// Appends a value for each of a sound's parameters. After an error, the slots of the earlier
    /// parameters are still there.
    pub fn push_arguments(&mut self, sound: SoundId, arguments: &[Argument]) -> Result<(), Error> {
        let sound = &self.catalogue.program.sounds[sound.index()];
        let refusal = |problem| Error::WrongArguments { sound: sound.name.clone(), problem };
        if arguments.len() > sound.params.len() {
            return Err(refusal(format!(
                "was given too many arguments: {}, where the most is {}",
                arguments.len(),
                sound.params.len()
            )));
        }

        let param_names = || sound.params.iter().map(|param| param.name.as_str());
        for name in arguments.iter().filter_map(|argument| argument.name) {
            if param_names().all(|known| known != name) {
                return Err(Error::unknown("parameter", name, param_names()));
            }
        }

        for (index, param) in sound.params.iter().enumerate() {
            let mut given = arguments.iter().enumerate().filter(|(position, argument)| {
                argument.name.map_or(*position == index, |name| name == param.name)
            });
            let argument = given.next().map(|(_, argument)| argument);
            if given.next().is_some() {
                return Err(refusal(format!("was given `{}` twice", param.name)));
            }
            match (argument, param.default) {
                (Some(argument), _) => {
                    self.push_value(&param.name, &argument.value, &param.kind)?;
                }
                (None, Some(default)) => self.push_constant(default),
                (None, None) => return Err(refusal(format!("needs `{}`", param.name))),
            }
        }
        Ok(())
    }

    /// Gives the first slot of a value that is not a name, or `None` if it does not fit the type.
    fn encode_plain(&self, value: &Value, kind: &Kind) -> Result<Option<f64>, Error> {
        let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() <= MAX_INT;
        Ok(match (value, kind) {
            (Value::Bool(truth), Kind::Bool) => Some(f64::from(*truth)),
            (_, Kind::Measure(_)) => value.as_number().filter(|number| number.is_finite()),
            (_, Kind::Int) => value.as_number().filter(is_whole),
            (Value::Int(index), Kind::Enum(id)) => {
                let count = self.catalogue.program.enums[id.index()].members.len() as i64;
                (0..count).contains(index).then_some(*index as f64)
            }
            (Value::Emitter(emitter), Kind::Emitter) => {
                Some(self.emitters.key_of(*emitter)?.to_value())
            }
            (Value::None, _) => can_be_none(kind).then_some(0.0),
            _ => None,
        })
    }

    /// Looks a name up among the things of the type, and then among the constants. The result is
    /// `None` if the name is wrong and there is nothing better to suggest.
    fn encode_name(&self, name: &str, kind: &Kind) -> Result<Option<Encoded>, Error> {
        let lookup = self.find_member_or_asset(name, kind);
        if let Ok(Some(slot)) = lookup {
            return Ok(Some(Encoded::FirstSlot(slot)));
        }

        let constants = &self.catalogue.program.constants;
        let constant = self.catalogue.constant(name);
        if let Some(id) = constant.filter(|id| is_assignable(&constants[id.index()].kind, kind)) {
            return Ok(Some(Encoded::Constant(id)));
        }

        lookup?;
        let needs_constant =
            matches!(kind, Kind::Record(_) | Kind::Table { .. } | Kind::Keyed { .. });
        if needs_constant && constant.is_none() {
            let candidates = constants
                .iter()
                .filter(|constant| is_assignable(&constant.kind, kind))
                .map(|constant| constant.name.as_str())
                .filter(|name| self.catalogue.constant(name).is_some());
            return Err(self.catalogue.unknown("constant", name, candidates));
        }
        Ok(None)
    }

    /// Gives `None` if values of this type have no names of their own.
    fn find_member_or_asset(&self, name: &str, kind: &Kind) -> Result<Option<f64>, Error> {
        let catalogue = self.catalogue;
        let slot = match *kind {
            Kind::Enum(id) => catalogue.member(id, name)? as f64,
            Kind::Take => catalogue.take(name, self.user)?.to_value(),
            Kind::Bucket => catalogue.bucket(name)?.to_value(),
            Kind::Bus => catalogue.bus(name)?.to_value(),
            Kind::Curve { x, y } => {
                let id = catalogue.curve(name)?;
                let curve = &catalogue.program.curves[id.index()];
                if curve.x != x || curve.y != y {
                    return Err(Error::unknown(&catalogue.program.kind_name(kind), name, []));
                }
                id.to_value()
            }
            Kind::Sound => {
                let id = catalogue.sound(name, Role::Sound)?;
                let params = &catalogue.program.sounds[id.index()].params;
                if let Some(param) = params.iter().find(|param| param.default.is_none()) {
                    let problem =
                        format!("cannot be passed, since `{}` has no default", param.name);
                    return Err(Error::WrongArguments { sound: name.into(), problem });
                }
                id.to_value()
            }
            _ => return Ok(None),
        };
        Ok(Some(slot))
    }

    /// Appends the slots after the first: zeros for a take, and the fields' defaults for a record
    /// that is `none`.
    fn push_remaining_slots(&mut self, kind: &Kind) {
        let program = &self.catalogue.program;
        let Kind::Record(id) = kind else {
            for _ in 1..program.width(kind) {
                self.slots.push(0.0, false);
            }
            return;
        };
        for field in &program.records[id.index()].fields {
            let default = field.default.map_or(&[][..], |id| &program.constants[id.index()].value);
            for index in 0..program.width(&field.kind) {
                self.slots.push(default.get(index).copied().unwrap_or(0.0), false);
            }
        }
    }

    fn push_constant(&mut self, id: ConstantId) {
        for &value in &self.catalogue.program.constants[id.index()].value {
            self.slots.push(value, false);
        }
    }
}

fn can_be_none(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Take
            | Kind::Bucket
            | Kind::Sound
            | Kind::Bus
            | Kind::Voice
            | Kind::Emitter
            | Kind::Record(_)
    )
}

/// Whether a constant of the type `from` can be written to something of the type `to`.
fn is_assignable(from: &Kind, to: &Kind) -> bool {
    match (from, to) {
        (Kind::Int, Kind::Measure(Unit::Number)) => true,
        (Kind::Table { key, entry }, Kind::Table { key: other_key, entry: other_entry }) => {
            key == other_key && is_assignable(entry, other_entry)
        }
        _ => from == to,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handles::EngineId;
    use crate::testing::compile;

    fn encode(arguments: &[Argument]) -> Result<Vec<f64>, String> {
        let bank = compile(
            "enum Mood { calm, wild }
            const many = 9
            sound s(count: int, mood: Mood = calm, level: number = 0.5) { wait 1s }",
        );
        let catalogue = bank.catalogue();
        let emitters = &Emitters::new(EngineId::new(), &[], 1);
        let mut slots = Slots::default();
        let sound = catalogue.sound("s", Role::Sound).unwrap();
        let mut encoder =
            Encoder { catalogue, emitters, slots: &mut slots, user: User::Sound(sound) };
        encoder.push_arguments(sound, arguments).map_err(|error| error.to_string())?;
        Ok(slots.values)
    }

    #[test]
    fn arguments_come_by_position_by_name_or_from_defaults() {
        assert_eq!(encode(&[3.into()]), Ok(vec![3.0, 0.0, 0.5]));
        let arguments = [2.0.into(), ("level", "many").into(), ("mood", "wild").into()];
        assert_eq!(encode(&arguments), Ok(vec![2.0, 1.0, 9.0]));
    }

    #[test]
    fn wrong_arguments_are_refused_with_their_cause() {
        let error = |arguments: &[Argument]| encode(arguments).unwrap_err();
        assert_eq!(error(&[]), "`s` needs `count`");
        assert_eq!(error(&[1.into(), ("count", 2).into()]), "`s` was given `count` twice");
        assert_eq!(error(&[1.5.into()]), "`count` needs a whole number, and was given `1.5`");
        assert_eq!(
            error(&[1.into(), 2.into()]),
            "`mood` needs a member of `Mood`, and was given `2`"
        );
    }
}
