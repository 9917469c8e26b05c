//! Joins programs into the one that a machine runs, so that they can be replaced, added and dropped
//! while it runs. Each of them is a *unit*: the main bank, or a level's.
//!
//! Nothing that a running machine may hold ever moves. A declaration keeps its id for as long as it
//! keeps its name and type, and stays in its table after it is gone. Only code and audio, which are
//! large, give their room back, once the machine has reported that nothing uses them.

mod audio;
mod changes;
mod code;
mod digests;
mod ids;
mod migrations;
mod recordings;
mod tables;
mod units;

use std::collections::HashSet;
use std::sync::Arc;

pub use crate::program::Fingerprint;
pub use changes::{Changes, LinkError, Usage};
pub use ids::Ids;
pub use units::UnitId;

use crate::program::Program;
use crate::verify::{Verified, verify};
use audio::AudioTable;
use code::OldBodies;
use units::{Import, Unit, Units};

#[derive(Clone)]
pub struct Linker {
    /// How many links have led to this one.
    serial: u64,
    program: Arc<Verified>,
    units: Units,
    old_bodies: OldBodies,
    audio: AudioTable,
}

/// The next state of a linker, while it is being worked out.
struct Draft {
    program: Program,
    units: Units,
    old_bodies: OldBodies,
    audio: AudioTable,
    changes: Changes,
}

impl Linker {
    /// Begins with one unit.
    pub fn new(program: Arc<Verified>) -> Self {
        let mut units = Units::default();
        units.insert(0, Unit { ids: Ids::identity(&program), program: program.clone() });
        Self {
            serial: 0,
            audio: AudioTable::new(&program),
            program,
            units,
            old_bodies: OldBodies::default(),
        }
    }

    pub fn program(&self) -> &Arc<Verified> {
        &self.program
    }

    pub fn units(&self) -> impl Iterator<Item = (UnitId, &Ids)> {
        self.units.iter().map(|(id, unit)| (id, &unit.ids))
    }

    /// As [`Self::units`], with each unit's own program.
    pub fn unit_programs(&self) -> impl Iterator<Item = (&Program, &Ids)> {
        self.units.iter().map(|(_, unit)| (&**unit.program, &unit.ids))
    }

    /// Learns what the machine was using when it took a link. The next link frees the rest.
    pub fn note_usage(&mut self, usage: &Usage) {
        let declared = self.declared(|ids| &ids.sounds).into_iter();
        let current: HashSet<_> =
            declared.map(|id| self.program.sounds[id as usize].body).collect();
        let runs_old_code = usage.bodies().any(|body| !current.contains(&body));
        self.old_bodies.forget_unused(usage);
        self.audio.note_usage(usage, runs_old_code);
    }

    /// Returns the ids in one table that some unit declares.
    pub fn declared(&self, table: fn(&Ids) -> &Vec<u32>) -> HashSet<u32> {
        self.units.declared(table)
    }

    /// Adds a unit, or replaces it. Where a replacement differs from another unit, it wins.
    pub fn with(&self, id: UnitId, unit: &Arc<Verified>) -> Result<(Self, Changes), LinkError> {
        let mut draft = self.draft();
        let replaced = draft.units.remove(id);
        let import = Import {
            unit,
            before: &self.program,
            replaced: replaced.as_ref(),
            others: &draft.units,
        };
        let linked = &mut draft.program;

        let mut ids = tables::assign_ids(linked, unit);
        draft.changes.recued = draft.audio.import(linked, &import, &mut ids);
        recordings::import(linked, &import, &mut ids);
        tables::import(linked, unit, &ids);
        code::import(linked, &import, &ids, &mut draft.old_bodies, self.serial + 1)?;
        if replaced.is_none() {
            tables::check_agreement(linked, &import, &ids)?;
        }

        draft.units.insert(id, Unit { program: unit.clone(), ids });
        self.finish(draft, false)
    }

    pub fn without(&self, id: UnitId) -> Result<(Self, Changes), LinkError> {
        let mut draft = self.draft();
        draft.units.remove(id);
        self.finish(draft, true)
    }

    fn draft(&self) -> Draft {
        Draft {
            program: Program::clone(&self.program),
            units: self.units.clone(),
            old_bodies: self.old_bodies.clone(),
            audio: self.audio.clone(),
            changes: Changes::default(),
        }
    }

    /// With `is_drop`, what no unit declares any more stops at once. Otherwise it plays on.
    fn finish(&self, draft: Draft, is_drop: bool) -> Result<(Self, Changes), LinkError> {
        let Draft { mut program, units, old_bodies, mut audio, mut changes } = draft;
        tables::gather_shared(&mut program, &units);
        migrations::migrate_sounds(&mut program, &self.units, &units, is_drop);
        changes.new_variables = migrations::mirror_variables(&mut program, &self.units, &units);
        code::sweep(&mut program, &old_bodies);
        let serial = self.serial + 1;
        changes.lost_audio = audio.sweep(&mut program, &units, is_drop, serial);
        changes.usage = Usage::new(serial, &program);

        let program = verify(program).map_err(|error| LinkError::Unverified(error.message))?;
        Ok((Self { serial, program: program.into(), units, old_bodies, audio }, changes))
    }
}
