//! Joins programs into the one that a machine runs, so that they can be replaced, added and dropped under it.
//!
//! Nothing that a running machine may hold ever moves. A declaration keeps its id for as long as it keeps its
//! name and type, and stays in its table after it is gone. Only code and audio, which are large, give their
//! places back, once no voice or take can be using them.

mod audio;
mod code;
mod heirs;
mod tables;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::op::{AudioId, FunctionId, SoundId, VariableId};
use crate::program::Program;
use crate::verify::{Verified, verify};

/// Versions of a sound's code, and changes of audio, that are kept for what still plays them.
const GENERATIONS: usize = 4;

/// One of the programs that are linked. The first is 0.
pub type UnitId = u32;
/// Tells the contents of audio files apart.
pub type Fingerprint = u128;

#[derive(Clone)]
pub struct Linker {
    program: Arc<Verified>,
    units: BTreeMap<UnitId, Unit>,
    /// Bodies that have been replaced, the oldest first.
    old_bodies: Vec<(SoundId, FunctionId)>,
    /// For each of the program's audio, unless its place is free.
    audio: Vec<Option<audio::Held>>,
}

#[derive(Clone)]
struct Unit {
    program: Arc<Verified>,
    ids: Ids,
}

/// For each entry of a unit's tables, its id in the linked program.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    pub files: Vec<u32>,
    pub enums: Vec<u32>,
    pub records: Vec<u32>,
    pub sounds: Vec<u32>,
    pub variables: Vec<u32>,
    pub constants: Vec<u32>,
    pub commands: Vec<u32>,
    pub curves: Vec<u32>,
    pub buckets: Vec<u32>,
    pub recordings: Vec<u32>,
    pub audio: Vec<u32>,
    pub texts: Vec<u32>,
    pub languages: Vec<u32>,
    pub emitter_names: Vec<u32>,
    pub expectations: Vec<u32>,
    pub channels: Vec<u32>,
    pub buses: Vec<u32>,
}

/// What a machine has to do, beyond taking the new program.
#[derive(Debug, Default)]
pub struct Changes {
    /// Sorted, as are the next two. Their voices are cut short.
    pub lost_code: Vec<FunctionId>,
    /// Their takes are cut short.
    pub lost_audio: Vec<AudioId>,
    /// Its cues have changed.
    pub recued: Vec<AudioId>,
    /// Variables that were not there before, each with the one whose values it takes over.
    pub new_variables: Vec<(VariableId, Option<VariableId>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// A unit that is added declares this differently from one that is there.
    Conflict { what: &'static str, name: String },
    /// Together they pass a limit.
    Unverified(String),
}

/// A program that is being linked.
struct Draft<'a> {
    before: &'a Linker,
    program: Program,
    old_bodies: Vec<(SoundId, FunctionId)>,
    audio: Vec<Option<audio::Held>>,
    changes: Changes,
}

impl Linker {
    /// `fingerprints` has one for each of the program's audio.
    pub fn new(program: Arc<Verified>, fingerprints: &[Fingerprint]) -> Self {
        Self {
            units: [(0, Unit { ids: Ids::own(&program), program: program.clone() })].into(),
            old_bodies: Vec::new(),
            audio: fingerprints
                .iter()
                .map(|&fingerprint| Some(audio::Held { fingerprint, age: 0 }))
                .collect(),
            program,
        }
    }

    pub fn program(&self) -> &Arc<Verified> {
        &self.program
    }

    pub fn units(&self) -> impl Iterator<Item = (UnitId, &Ids)> {
        self.units.iter().map(|(&id, unit)| (id, &unit.ids))
    }

    /// The ids in one table that some unit declares.
    pub fn declared(&self, table: fn(&Ids) -> &Vec<u32>) -> HashSet<u32> {
        declared(&self.units, table)
    }

    /// Adds a unit, or replaces it. Where a replacement differs from another unit, it wins.
    pub fn with(
        &self,
        id: UnitId,
        program: &Arc<Verified>,
        fingerprints: &[Fingerprint],
    ) -> Result<(Self, Changes), LinkError> {
        let (mut draft, mut units) = (self.draft(), self.units.clone());
        let earlier = units.remove(&id);
        let mut ids = draft.place_names(program);
        draft.import_audio(program, fingerprints, &mut ids, earlier.as_ref(), &units);
        draft.import_tables(program, &ids);
        draft.import_code(program, &ids)?;
        if earlier.is_none() {
            draft.check_agreement(&ids)?;
        }
        units.insert(id, Unit { program: program.clone(), ids });
        draft.finish(units, false)
    }

    pub fn without(&self, id: UnitId) -> Result<(Self, Changes), LinkError> {
        let mut units = self.units.clone();
        units.remove(&id);
        self.draft().finish(units, true)
    }

    fn draft(&self) -> Draft<'_> {
        let (program, old_bodies, audio) =
            (Program::clone(&self.program), self.old_bodies.clone(), self.audio.clone());
        Draft { before: self, program, old_bodies, audio, changes: Changes::default() }
    }
}

fn declared(units: &BTreeMap<UnitId, Unit>, table: fn(&Ids) -> &Vec<u32>) -> HashSet<u32> {
    units.values().flat_map(|unit| table(&unit.ids)).copied().collect()
}

impl Draft<'_> {
    /// With `is_drop`, what no unit declares any more stops at once. Otherwise it plays on.
    fn finish(
        mut self,
        units: BTreeMap<UnitId, Unit>,
        is_drop: bool,
    ) -> Result<(Linker, Changes), LinkError> {
        self.gather_shared(&units);
        self.name_heirs(&units, is_drop);
        self.mirror_variables(&units);
        self.sweep_code();
        self.sweep_audio(&units, is_drop);
        let Self { program, old_bodies, audio, changes, .. } = self;
        let program = verify(program).map_err(|error| LinkError::Unverified(error.message))?.into();
        Ok((Linker { program, units, old_bodies, audio }, changes))
    }
}
