//! A value slot by slot, each with a name that outlasts edits to its type.

use std::collections::HashMap;

use super::{Kind, Param, Program, Unit, take};

/// One slot of a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// Such as `.target[combat]`.
    pub path: String,
    /// Never a record or table. A take's first slot is `Take`, and the others are what they hold.
    pub kind: Kind,
}

/// Where a slot goes in a value of a type that has been edited.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub from: u16,
    pub to: u16,
    /// For an enum, each member's number in the other, if it is there too.
    pub members: Option<Vec<Option<f64>>>,
}

impl Move {
    pub fn convert(&self, value: f64) -> Option<f64> {
        self.members.as_ref().map_or(Some(value), |members| *members.get(value as usize)?)
    }
}

impl Program {
    pub fn leaves(&self, kind: &Kind) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_leaves(kind, String::new(), &mut leaves);
        leaves
    }

    /// Those of all the parameters, each under its name.
    pub fn param_leaves(&self, params: &[Param]) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        params
            .iter()
            .for_each(|param| self.add_leaves(&param.kind, param.name.clone(), &mut leaves));
        leaves
    }

    fn add_leaves(&self, kind: &Kind, path: String, leaves: &mut Vec<Leaf>) {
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
                let path = format!("{path}[{}]", if keys.are_emitters { "emitter" } else { "int" });
                for part in ["key", "stamp"] {
                    let leaf =
                        |index| Leaf { path: format!("{path}{part}{index}"), kind: Kind::Int };
                    leaves.extend((0..keys.count()).map(leaf));
                }
                for index in (0..keys.count()).map(|index| index.to_string()).chain(["_".into()]) {
                    self.add_leaves(entry, format!("{path}{index}"), leaves);
                }
            }
            Kind::Take => leaves.extend((0..take::WIDTH).map(|slot| Leaf {
                path: format!("{path}#{slot}"),
                kind: match slot {
                    take::RECORDING => Kind::Take,
                    take::BUCKET => Kind::Bucket,
                    _ => Kind::Measure(Unit::Number),
                },
            })),
            _ => leaves.push(Leaf { path, kind: kind.clone() }),
        }
    }

    /// The slots that have the same path in both, and hold the same kind of thing.
    pub fn moves(&self, from: &[Leaf], to: &[Leaf]) -> Vec<Move> {
        let places: HashMap<&str, u16> =
            to.iter().map(|leaf| leaf.path.as_str()).zip(0..).collect();
        let moved = |(leaf, from): (&Leaf, u16)| {
            let place = *places.get(leaf.path.as_str())?;
            let members = match (&leaf.kind, &to[usize::from(place)].kind) {
                (one, other) if one == other => None,
                (Kind::Int, Kind::Measure(Unit::Number)) => None,
                (Kind::Enum(one), Kind::Enum(other)) => {
                    let number = |name| {
                        self.enums[other.index()].members.iter().position(|member| member == name)
                    };
                    Some(
                        self.enums[one.index()]
                            .members
                            .iter()
                            .map(|name| number(name).map(|number| number as f64))
                            .collect(),
                    )
                }
                _ => return None,
            };
            Some(Move { from, to: place, members })
        };
        from.iter().zip(0..).filter_map(moved).collect()
    }
}
