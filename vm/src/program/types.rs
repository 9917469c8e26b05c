//! Questions about a type that need the program's enums and records.

use std::collections::HashMap;

use super::audio::take;
use super::declarations::{Enum, Record};
use super::kind::{Kind, Unit};
use super::leaves::{Leaf, Move};
use crate::op::EnumId;
use crate::table::Table;

/// The declared types of a program. Every method expects types that the verifier has passed.
#[derive(Clone, Copy)]
pub struct Types<'a> {
    pub enums: &'a Table<Enum>,
    pub records: &'a Table<Record>,
}

impl Types<'_> {
    pub fn width(self, kind: &Kind) -> usize {
        match kind {
            Kind::Take => take::WIDTH,
            Kind::Record(id) => {
                let fields = self.records[id.index()].fields.iter();
                1 + fields.map(|field| self.width(&field.kind)).sum::<usize>()
            }
            Kind::Table { key, entry } => self.enums[key.index()].members.len() * self.width(entry),
            Kind::Keyed { keys, entry } => keys.width(self.width(entry)),
            _ => 1,
        }
    }

    pub fn name(self, kind: &Kind) -> String {
        match kind {
            Kind::Bool => "bool".into(),
            Kind::Int => "int".into(),
            Kind::Measure(unit) => unit.name().into(),
            Kind::Enum(id) => self.enums[id.index()].name.clone(),
            Kind::Take => "take".into(),
            Kind::Bucket => "bucket".into(),
            Kind::Curve { x, y } => format!("curve from {} to {}", x.name(), y.name()),
            Kind::Sound => "sound".into(),
            Kind::Bus => "bus".into(),
            Kind::Voice => "voice".into(),
            Kind::Emitter => "emitter".into(),
            Kind::Record(id) => self.records[id.index()].name.clone(),
            Kind::Table { .. } | Kind::Keyed { .. } => self.table_name(kind),
        }
    }

    /// Tables inside each other are written as one, such as `number[emitter, Limb; 8]`.
    fn table_name(self, mut kind: &Kind) -> String {
        let mut key_names = Vec::new();
        let mut capacity = String::new();
        if let Kind::Keyed { keys, entry } = kind {
            key_names.push(keys.type_name());
            capacity = format!("; {}", keys.capacity);
            kind = entry;
        }
        while let Kind::Table { key, entry } = kind {
            key_names.push(&self.enums[key.index()].name);
            kind = entry;
        }
        format!("{}[{}{capacity}]", self.name(kind), key_names.join(", "))
    }

    /// Adds the slots of a value to `leaves`, each with a path that begins with `path`.
    pub fn add_leaves(self, kind: &Kind, path: String, leaves: &mut Vec<Leaf>) {
        match kind {
            Kind::Record(id) => {
                leaves.push(Leaf { path: path.clone(), kind: Kind::Bool });
                for field in &self.records[id.index()].fields {
                    self.add_leaves(&field.kind, format!("{path}.{}", field.name), leaves);
                }
            }
            Kind::Table { key, entry } => {
                for member in &self.enums[key.index()].members {
                    self.add_leaves(entry, format!("{path}[{member}]"), leaves);
                }
            }
            Kind::Keyed { keys, entry } => {
                let path = format!("{path}[{}]", keys.type_name());
                for part in ["key", "stamp"] {
                    let leaf =
                        |index| Leaf { path: format!("{path}{part}{index}"), kind: Kind::Int };
                    leaves.extend((0..keys.count()).map(leaf));
                }
                for index in 0..keys.count() {
                    self.add_leaves(entry, format!("{path}{index}"), leaves);
                }
                self.add_leaves(entry, format!("{path}_"), leaves);
            }
            Kind::Take => {
                for slot in 0..take::WIDTH {
                    let kind = match slot {
                        take::RECORDING => Kind::Take,
                        take::BUCKET => Kind::Bucket,
                        _ => Kind::Measure(Unit::Number),
                    };
                    leaves.push(Leaf { path: format!("{path}#{slot}"), kind });
                }
            }
            _ => leaves.push(Leaf { path, kind: kind.clone() }),
        }
    }

    pub fn moves(self, from: &[Leaf], to: &[Leaf]) -> Vec<Move> {
        let slots: HashMap<&str, u16> = to.iter().map(|leaf| leaf.path.as_str()).zip(0..).collect();
        let move_of = |(leaf, from): (&Leaf, u16)| {
            let slot = *slots.get(leaf.path.as_str())?;
            let members = match (&leaf.kind, &to[usize::from(slot)].kind) {
                (old, new) if old == new => None,
                (Kind::Int, Kind::Measure(Unit::Number)) => None,
                (Kind::Enum(old), Kind::Enum(new)) => Some(self.renumber_members(*old, *new)),
                _ => return None,
            };
            Some(Move { from, to: slot, members })
        };
        from.iter().zip(0..).filter_map(move_of).collect()
    }

    fn renumber_members(self, old: EnumId, new: EnumId) -> Vec<Option<f64>> {
        let [old, new] = [old, new].map(|id| &self.enums[id.index()].members);
        let number = |name| new.iter().position(|member| member == name);
        old.iter().map(|name| number(name).map(|number| number as f64)).collect()
    }
}
