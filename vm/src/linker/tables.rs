//! Gives a unit's declarations their ids, by name and type, and copies them in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use super::{Draft, Ids, LinkError, Unit, UnitId, declared};
use crate::op::*;
use crate::program::*;

/// The id of each of `wanted` in `table`, to which those are added that it lacks. Entries of one unit that
/// have the same key are told apart by their order.
pub(super) fn place<T, K: Hash + Eq>(
    table: &mut Vec<T>,
    wanted: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<u32> {
    let mut known = HashMap::<K, Vec<u32>>::new();
    (0..table.len()).rev().for_each(|id| known.entry(key(&table[id])).or_default().push(id as u32));
    let id_of = |entry: T| {
        known.get_mut(&key(&entry)).and_then(Vec::pop).unwrap_or_else(|| {
            table.push(entry);
            table.len() as u32 - 1
        })
    };
    wanted.map(id_of).collect()
}

fn signature(params: &[Param]) -> Vec<(String, Kind)> {
    params.iter().map(|param| (param.name.clone(), param.kind.clone())).collect()
}

impl Ids {
    pub(super) fn own(program: &Program) -> Self {
        macro_rules! each {
            ($($table:ident),*) => { Self { $($table: (0..program.$table.len() as u32).collect()),* } };
        }
        each!(
            files,
            enums,
            records,
            sounds,
            variables,
            constants,
            commands,
            curves,
            buckets,
            recordings,
            audio,
            texts,
            languages,
            emitter_names,
            expectations,
            channels,
            buses
        )
    }

    fn kind(&self, kind: &Kind) -> Kind {
        match kind {
            Kind::Enum(id) => Kind::Enum(EnumId(self.enums[id.index()])),
            Kind::Record(id) => Kind::Record(RecordId(self.records[id.index()])),
            Kind::Table { key, entry } => {
                Kind::Table { key: EnumId(self.enums[key.index()]), entry: self.kind(entry).into() }
            }
            Kind::Keyed { keys, entry } => {
                Kind::Keyed { keys: *keys, entry: self.kind(entry).into() }
            }
            plain => plain.clone(),
        }
    }

    /// They have no defaults until the constants have their ids.
    fn params(&self, params: &[Param]) -> Vec<Param> {
        let default = |id: ConstantId| self.constants.get(id.index()).copied().map(ConstantId);
        params
            .iter()
            .map(|param| Param {
                name: param.name.clone(),
                kind: self.kind(&param.kind),
                default: param.default.and_then(default),
            })
            .collect()
    }

    fn value(&self, unit: &Program, kind: &Kind, value: &[f64]) -> Vec<f64> {
        let linked = |table: &[u32], slot: f64| {
            table.get((slot as usize).wrapping_sub(1)).map_or(0.0, |&id| f64::from(id) + 1.0)
        };
        let convert = |(leaf, &slot): (Leaf, &f64)| match leaf.kind {
            Kind::Take => linked(&self.recordings, slot),
            Kind::Bucket => linked(&self.buckets, slot),
            Kind::Curve { .. } => linked(&self.curves, slot),
            Kind::Sound => linked(&self.sounds, slot),
            _ => slot,
        };
        unit.leaves(kind).into_iter().zip(value).map(convert).collect()
    }
}

impl Draft<'_> {
    /// All but the recordings and their audio. What the entries hold is filled in afterwards.
    pub(super) fn place_names(&mut self, unit: &Program) -> Ids {
        let program = &mut self.program;
        let names = |table: &mut Vec<String>, wanted: &[String]| {
            place(table, wanted.iter().cloned(), String::clone)
        };
        let mut ids = Ids {
            files: names(&mut program.files, &unit.files),
            texts: names(&mut program.texts, &unit.texts),
            channels: names(&mut program.channels, &unit.channels),
            emitter_names: names(&mut program.emitter_names, &unit.emitter_names),
            languages: place(&mut program.languages, unit.languages.iter().cloned(), |code| {
                folded_language(code)
            }),
            enums: place(&mut program.enums, unit.enums.iter().cloned(), |listed| {
                (listed.name.clone(), listed.members.clone())
            }),
            curves: place(&mut program.curves, unit.curves.iter().cloned(), |curve| {
                (curve.name.clone(), curve.x, curve.y)
            }),
            buckets: place(&mut program.buckets, unit.buckets.iter().cloned(), |bucket| {
                bucket.name.clone()
            }),
            buses: place(&mut program.buses, unit.buses.iter().cloned(), |bus| bus.name.clone()),
            records: vec![0; unit.records.len()],
            ..Ids::default()
        };
        // A record is wider than any that it holds, so those come first.
        let mut records = Vec::from_iter((0..unit.records.len() as u32).map(RecordId));
        records.sort_by_cached_key(|&id| unit.width(&Kind::Record(id)));
        for (id, record) in records.into_iter().map(|id| (id, &unit.records[id.index()])) {
            let record = Record { name: record.name.clone(), fields: ids.params(&record.fields) };
            let known = program.records.iter().position(|known| {
                known.name == record.name && signature(&known.fields) == signature(&record.fields)
            });
            program.records.extend(known.is_none().then_some(record));
            ids.records[id.index()] = known.unwrap_or(program.records.len() - 1) as u32;
        }
        let constants = unit
            .constants
            .iter()
            .map(|constant| Constant { kind: ids.kind(&constant.kind), ..constant.clone() });
        ids.constants = place(&mut program.constants, constants, |constant| {
            (constant.name.clone(), constant.kind.clone())
        });
        let variables = unit
            .variables
            .iter()
            .map(|variable| Variable { kind: ids.kind(&variable.kind), ..variable.clone() });
        ids.variables = place(&mut program.variables, variables, |variable| {
            (variable.name.clone(), variable.global, variable.kind.clone())
        });
        let commands = unit.commands.iter().map(|command| Command {
            name: command.name.clone(),
            params: ids.params(&command.params),
        });
        ids.commands = place(&mut program.commands, commands, |command| {
            (command.name.clone(), signature(&command.params))
        });
        let sounds = unit
            .sounds
            .iter()
            .map(|sound| Sound { params: ids.params(&sound.params), ..sound.clone() });
        ids.sounds = place(&mut program.sounds, sounds, |sound| {
            (sound.name.clone(), sound.role, signature(&sound.params))
        });
        let expectations =
            unit.expectations.iter().map(|Expectation { text, parts }| Expectation {
                text: text.clone(),
                parts: parts.iter().map(|(text, kind)| (text.clone(), ids.kind(kind))).collect(),
            });
        ids.expectations = place(&mut program.expectations, expectations, Expectation::clone);
        ids
    }

    pub(super) fn import_tables(&mut self, unit: &Program, ids: &Ids) {
        fn fill<T>(table: &mut [T], own: &[T], ids: &[u32], copy: impl Fn(&mut T, &T)) {
            own.iter().zip(ids).for_each(|(own, &id)| copy(&mut table[id as usize], own));
        }
        let program = &mut self.program;
        fill(&mut program.curves, &unit.curves, &ids.curves, Curve::clone_from);
        fill(&mut program.records, &unit.records, &ids.records, |linked, own| {
            linked.fields = ids.params(&own.fields)
        });
        fill(&mut program.commands, &unit.commands, &ids.commands, |linked, own| {
            linked.params = ids.params(&own.params)
        });
        fill(&mut program.sounds, &unit.sounds, &ids.sounds, |linked, own| {
            linked.params = ids.params(&own.params)
        });
        fill(&mut program.constants, &unit.constants, &ids.constants, |linked, own| {
            linked.value = ids.value(unit, &own.kind, &own.value)
        });
        fill(&mut program.buses, &unit.buses, &ids.buses, |linked, own| {
            linked.parent = BusId(ids.buses[own.parent.index()])
        });
        fill(&mut program.variables, &unit.variables, &ids.variables, |linked, own| {
            (linked.input, linked.low, linked.high) = (own.input, own.low, own.high);
            linked.default = ids.value(unit, &own.kind, &own.default);
        });
        fill(&mut program.buckets, &unit.buckets, &ids.buckets, |linked, own| {
            linked.clone_from(own);
            linked
                .entries
                .iter_mut()
                .for_each(|entry| entry.recording.0 = ids.recordings[entry.recording.index()]);
            linked.leads.iter_mut().for_each(|(name, _)| name.0 = ids.texts[name.index()]);
        });
        let mut widths = [0, 0];
        for variable in &mut program.variables {
            let next = &mut widths[usize::from(variable.global)];
            (variable.slot, *next) = (*next, *next + variable.default.len() as u32);
        }
    }

    /// A unit that is added may repeat what the others declare, but only exactly.
    pub(super) fn check_agreement(&self, ids: &Ids) -> Result<(), LinkError> {
        let (before, after) = (&**self.before.program(), &self.program);
        macro_rules! check {
            ($($table:ident $what:literal $is_same:expr),*) => {$(
                let known = self.before.declared(|ids| &ids.$table);
                let names: HashSet<&str> = known.iter().map(|&id| before.$table[id as usize].name.as_str()).collect();
                let differs = |&&id: &&u32| match known.contains(&id) {
                    true => !$is_same(&before.$table[id as usize], &after.$table[id as usize]),
                    false => names.contains(after.$table[id as usize].name.as_str()),
                };
                if let Some(&id) = ids.$table.iter().find(differs) {
                    return Err(LinkError::Conflict { what: $what, name: after.$table[id as usize].name.clone() });
                }
            )*};
        }
        check!(
            variables "variable" Variable::eq,
            commands "command" Command::eq,
            buckets "bucket" Bucket::eq,
            curves "curve" Curve::eq,
            constants "constant" Constant::eq,
            buses "bus" Bus::eq,
            // Scenes and tests are not the game's, and the newest may have the name.
            sounds "sound" (|one: &Sound, other: &Sound| one == other || matches!(other.role, Role::Scene | Role::Test))
        );
        Ok(())
    }

    /// What all units add to: the buses' settings, the short names and the translations.
    pub(super) fn gather_shared(&mut self, units: &BTreeMap<UnitId, Unit>) {
        let program = &mut self.program;
        declared(units, |ids| &ids.buses)
            .into_iter()
            .for_each(|bus| program.buses[bus as usize].settings.clear());
        (program.short_names, program.translations) = Default::default();
        for Unit { program: unit, ids } in units.values() {
            for (bus, &id) in unit.buses.iter().zip(&ids.buses) {
                let settings = &mut program.buses[id as usize].settings;
                settings
                    .extend(bus.settings.iter().map(|sound| SoundId(ids.sounds[sound.index()])));
                settings.sort();
                settings.dedup();
            }
            program.short_names.extend_from_slice(&unit.short_names);
            program.translations.extend(unit.translations.iter().map(
                |Translation { key, texts }| {
                    Translation {
                        key: key.clone(),
                        texts: texts
                            .iter()
                            .map(|(language, text)| {
                                (LanguageId(ids.languages[language.index()]), text.clone())
                            })
                            .collect(),
                    }
                },
            ));
        }
    }
}
