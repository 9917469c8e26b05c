//! Decides what has become of each sound, and ties one whose parameters have been edited to the one
//! that now has its name.

use super::Books;
use super::ids::Ids;
use super::units::Departure;
use crate::op::SoundId;
use crate::program::{Migration, Param, Presence, Program, Sound};

pub fn settle(linked: &mut Program, books: &mut Books, arrived: &Ids, departure: &Departure) {
    let ledger = &books.ledgers.sounds;
    for &id in arrived.sounds.iter().chain(&departure.ids.sounds) {
        let old = linked.sounds[id as usize].presence;
        let presence = match old {
            _ if ledger.is_declared(id) => Presence::Declared,
            Presence::Declared | Presence::Retired if !departure.is_drop => Presence::Retired,
            _ => Presence::Gone,
        };
        if presence != old {
            let sound = &mut linked.sounds[id as usize];
            sound.presence = presence;
            sound.migration = None;
            if presence == Presence::Gone {
                books.code.let_go(SoundId(id), books.serial);
            }
        }
    }

    for &id in books.units.iter().flat_map(|unit| &unit.left_behind.sounds) {
        let old = &linked.sounds[id as usize];
        if old.presence != Presence::Retired {
            continue;
        }
        let is_successor = |&other: &u32| {
            ledger.is_declared(other) && linked.sounds[other as usize].role == old.role
        };
        let successor = ledger.named(&linked.sounds, &old.name).filter(is_successor).max();
        let migration = successor.map(|successor| migration(linked, old, SoundId(successor)));
        if migration != old.migration {
            linked.sounds[id as usize].migration = migration;
        }
    }
}

/// Arguments move by name. Where a parameter has only been renamed, they move by position.
fn migration(program: &Program, old: &Sound, id: SoundId) -> Migration {
    let params = &program.sounds[id.index()].params;
    let has = |params: &[Param], name: &str| params.iter().any(|param| param.name == name);
    let mut given = old.params.clone();
    for (argument, param) in given.iter_mut().zip(params) {
        let is_renamed = !has(params, &argument.name) && !has(&old.params, &param.name);
        if is_renamed {
            argument.name.clone_from(&param.name);
        }
    }
    let moves = program.moves(&program.param_leaves(&given), &program.param_leaves(params));

    let mut defaults = Vec::new();
    let mut fits = true;
    for param in params {
        let slots = defaults.len()..defaults.len() + program.width(&param.kind);
        if let Some(default) = param.default {
            defaults.extend(&program.constants[default.index()].value);
        } else if !moves.iter().any(|step| slots.contains(&step.to.into())) {
            fits = false;
        }
        defaults.resize(slots.end, 0.0);
    }
    Migration { sound: id, fits, defaults, moves }
}
