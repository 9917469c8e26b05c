//! Gives a unit's declarations their ids, by name and type, and copies them in.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::changes::LinkError;
use super::ids::{Ids, translate_kind, translate_params, translate_value};
use super::units::{Import, Unit, Units};
use crate::op::{BusId, RecordId, SoundId};
use crate::program::{
    Command, Constant, Expectation, Kind, Param, Program, Record, Role, Sound, Variable,
    folded_language,
};

/// Gives ids to all but the recordings and their audio. [`import`] fills in what the entries hold.
pub fn assign_ids(linked: &mut Program, unit: &Program) -> Ids {
    let mut ids = assign_untyped_ids(linked, unit);
    assign_record_ids(linked, unit, &mut ids);

    let constants = unit
        .constants
        .iter()
        .map(|own| Constant { kind: translate_kind(&own.kind, &ids), ..own.clone() });
    ids.constants =
        intern(&mut linked.constants, constants, |it| (it.name.clone(), it.kind.clone()));

    let variables = unit
        .variables
        .iter()
        .map(|own| Variable { kind: translate_kind(&own.kind, &ids), ..own.clone() });
    ids.variables = intern(&mut linked.variables, variables, |it| {
        (it.name.clone(), it.global, it.kind.clone())
    });

    let commands = unit
        .commands
        .iter()
        .map(|own| Command { name: own.name.clone(), params: translate_params(&own.params, &ids) });
    ids.commands =
        intern(&mut linked.commands, commands, |it| (it.name.clone(), signature(&it.params)));

    let sounds = unit
        .sounds
        .iter()
        .map(|own| Sound { params: translate_params(&own.params, &ids), ..own.clone() });
    ids.sounds =
        intern(&mut linked.sounds, sounds, |it| (it.name.clone(), it.role, signature(&it.params)));

    let expectations = unit.expectations.iter().map(|Expectation { text, parts }| {
        let parts = parts.iter().map(|(text, kind)| (text.clone(), translate_kind(kind, &ids)));
        Expectation { text: text.clone(), parts: parts.collect() }
    });
    ids.expectations = intern(&mut linked.expectations, expectations, Expectation::clone);
    ids
}

/// Gives ids to the entries that are told apart without the ids of any others.
fn assign_untyped_ids(linked: &mut Program, unit: &Program) -> Ids {
    let names =
        |table: &mut Vec<String>, own: &[String]| intern(table, own.to_vec(), String::clone);
    let mut texts: Vec<_> = linked.texts.iter().cloned().collect();
    let text_ids = intern(&mut texts, unit.texts.iter().cloned(), Clone::clone);
    linked.texts = texts.into();
    Ids {
        files: names(&mut linked.files, &unit.files),
        texts: text_ids,
        channels: names(&mut linked.channels, &unit.channels),
        emitter_names: names(&mut linked.emitter_names, &unit.emitter_names),
        languages: intern(&mut linked.languages, unit.languages.clone(), |it| folded_language(it)),
        enums: intern(&mut linked.enums, unit.enums.iter().cloned(), |it| {
            (it.name.clone(), it.members.clone())
        }),
        curves: intern(&mut linked.curves, unit.curves.iter().cloned(), |it| {
            (it.name.clone(), it.x, it.y)
        }),
        buckets: intern(&mut linked.buckets, unit.buckets.iter().cloned(), |it| it.name.clone()),
        buses: intern(&mut linked.buses, unit.buses.iter().cloned(), |it| it.name.clone()),
        ..Ids::default()
    }
}

fn assign_record_ids(linked: &mut Program, unit: &Program, ids: &mut Ids) {
    ids.records = vec![0; unit.records.len()];
    // A record is wider than any that it holds, so this order gives those their ids first.
    let mut order: Vec<RecordId> = (0..unit.records.len() as u32).map(RecordId).collect();
    order.sort_by_cached_key(|&id| unit.width(&Kind::Record(id)));

    for id in order {
        let own = &unit.records[id.index()];
        let record = Record { name: own.name.clone(), fields: translate_params(&own.fields, ids) };
        let known = linked.records.iter().position(|known| {
            known.name == record.name && signature(&known.fields) == signature(&record.fields)
        });
        ids.records[id.index()] = known.unwrap_or(linked.records.len()) as u32;
        if known.is_none() {
            linked.records.push(record);
        }
    }
}

/// Returns the id of each of `wanted` in `table`, and adds those that it lacks. Entries of one unit
/// that have the same key are told apart by their order.
fn intern<T, K: Hash + Eq>(
    table: &mut Vec<T>,
    wanted: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<u32> {
    let mut known = HashMap::<K, Vec<u32>>::new();
    for (id, entry) in table.iter().enumerate().rev() {
        known.entry(key(entry)).or_default().push(id as u32);
    }

    let mut ids = Vec::new();
    for entry in wanted {
        if let Some(id) = known.get_mut(&key(&entry)).and_then(Vec::pop) {
            ids.push(id);
        } else {
            ids.push(table.len() as u32);
            table.push(entry);
        }
    }
    ids
}

fn signature(params: &[Param]) -> Vec<(String, Kind)> {
    params.iter().map(|param| (param.name.clone(), param.kind.clone())).collect()
}

/// Copies what a unit's declarations hold into the entries that they have been given.
pub fn import(linked: &mut Program, unit: &Program, ids: &Ids) {
    update(&mut linked.curves, &unit.curves, &ids.curves, |curve, own| curve.clone_from(own));
    update(&mut linked.records, &unit.records, &ids.records, |record, own| {
        record.fields = translate_params(&own.fields, ids);
    });
    update(&mut linked.commands, &unit.commands, &ids.commands, |command, own| {
        command.params = translate_params(&own.params, ids);
    });
    update(&mut linked.sounds, &unit.sounds, &ids.sounds, |sound, own| {
        sound.params = translate_params(&own.params, ids);
    });
    update(&mut linked.constants, &unit.constants, &ids.constants, |constant, own| {
        constant.value = translate_value(unit, &own.kind, &own.value, ids);
    });
    update(&mut linked.buses, &unit.buses, &ids.buses, |bus, own| {
        bus.parent = BusId(ids.buses[own.parent.index()]);
    });
    update(&mut linked.variables, &unit.variables, &ids.variables, |variable, own| {
        variable.input = own.input;
        variable.low = own.low;
        variable.high = own.high;
        variable.default = translate_value(unit, &own.kind, &own.default, ids);
    });
    update(&mut linked.buckets, &unit.buckets, &ids.buckets, |bucket, own| {
        bucket.clone_from(own);
        for entry in &mut bucket.entries {
            entry.recording.0 = ids.recordings[entry.recording.index()];
        }
        for (name, _) in &mut bucket.leads {
            name.0 = ids.texts[name.index()];
        }
    });

    let mut next_in_row = 0;
    let mut next_in_world = 0;
    for variable in &mut linked.variables {
        let next = if variable.global { &mut next_in_world } else { &mut next_in_row };
        variable.slot = *next;
        *next += variable.default.len() as u32;
    }
}

fn update<T>(table: &mut [T], own: &[T], ids: &[u32], copy: impl Fn(&mut T, &T)) {
    for (own, &id) in own.iter().zip(ids) {
        copy(&mut table[id as usize], own);
    }
}

/// A unit that is added may repeat what the others declare, but only exactly.
pub fn check_agreement(linked: &Program, import: &Import, ids: &Ids) -> Result<(), LinkError> {
    macro_rules! check {
        ($table:ident, $what:literal, $agree:expr) => {
            let declared = import.others.declared(|ids| &ids.$table);
            let tables = [&import.before.$table[..], &linked.$table[..]];
            if let Some(name) = find_conflict(tables, &declared, &ids.$table, |it| &it.name, $agree)
            {
                return Err(LinkError::Conflict { what: $what, name: name.to_owned() });
            }
        };
    }
    check!(variables, "variable", PartialEq::eq);
    check!(commands, "command", PartialEq::eq);
    check!(buckets, "bucket", PartialEq::eq);
    check!(curves, "curve", PartialEq::eq);
    check!(constants, "constant", PartialEq::eq);
    check!(buses, "bus", PartialEq::eq);
    // The game does not start scenes and tests, so the newest may have the name.
    check!(sounds, "sound", |old, new| old == new || matches!(new.role, Role::Scene | Role::Test));
    Ok(())
}

/// Returns the name of the first of `ids` that has changed, or that has the name of an entry of
/// another type.
fn find_conflict<'a, T>(
    [before, after]: [&'a [T]; 2],
    declared: &HashSet<u32>,
    ids: &[u32],
    name_of: impl Fn(&T) -> &str,
    agree: impl Fn(&T, &T) -> bool,
) -> Option<&'a str> {
    let names: HashSet<&str> = declared.iter().map(|&id| name_of(&before[id as usize])).collect();
    let conflicts = |id: u32| {
        if declared.contains(&id) {
            !agree(&before[id as usize], &after[id as usize])
        } else {
            names.contains(name_of(&after[id as usize]))
        }
    };
    ids.iter().find(|&&id| conflicts(id)).map(|&id| name_of(&after[id as usize]))
}

/// Rebuilds what all units add to: the buses' settings and the short names. Translations stay with
/// their units, whose keys may mean different things.
pub fn gather_shared(linked: &mut Program, units: &Units) {
    for bus in units.declared(|ids| &ids.buses) {
        linked.buses[bus as usize].settings.clear();
    }
    linked.short_names.clear();
    linked.translations = Default::default();

    for (_, Unit { program: unit, ids }) in units.iter() {
        for (bus, &id) in unit.buses.iter().zip(&ids.buses) {
            let settings = &mut linked.buses[id as usize].settings;
            settings.extend(bus.settings.iter().map(|sound| SoundId(ids.sounds[sound.index()])));
            settings.sort();
            settings.dedup();
        }
        linked.short_names.extend_from_slice(&unit.short_names);
    }
}
