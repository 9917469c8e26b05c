//! The programs that are linked together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ids::Ids;
use crate::verify::Verified;

/// Names one of the programs that are linked. The first is 0.
pub type UnitId = u32;

#[derive(Clone)]
pub struct Unit {
    pub program: Arc<Verified>,
    pub ids: Arc<Ids>,
    /// What the unit's earlier versions declared, and this one does not.
    pub left_behind: Arc<Declarations>,
}

/// The ids of the entries that hold on to something for as long as their unit is there.
#[derive(Clone, Default)]
pub struct Declarations {
    pub sounds: BTreeSet<u32>,
    pub variables: BTreeSet<u32>,
    pub buses: BTreeSet<u32>,
    pub buckets: BTreeSet<u32>,
}

/// What a unit declared before a link, and does not declare after it. Another unit still may.
#[derive(Default)]
pub struct Departure {
    pub ids: Declarations,
    pub is_drop: bool,
}

#[derive(Clone, Default)]
pub struct Units(BTreeMap<UnitId, Unit>);

/// A unit that is being linked in.
pub struct Import<'a> {
    pub unit: &'a Verified,
    /// The unit's earlier version, if this is a reload.
    pub replaced: Option<&'a Unit>,
}

impl Unit {
    pub fn new(program: Arc<Verified>, ids: Ids) -> Self {
        Self { program, ids: ids.into(), left_behind: Arc::default() }
    }

    /// Makes this unit the next version of `old`.
    pub fn succeed(&mut self, old: &Self) -> Departure {
        let ids = old.all_but(&self.ids);
        self.left_behind = Arc::new(ids.clone());
        Departure { ids, is_drop: false }
    }

    pub fn departure(&self) -> Departure {
        Departure { ids: self.all_but(&Ids::default()), is_drop: true }
    }

    /// Returns all that any version of this unit has declared, except for what is in `kept`.
    fn all_but(&self, kept: &Ids) -> Declarations {
        let rest = |own: &[u32], earlier: &BTreeSet<u32>, kept: &[u32]| {
            let kept: rustc_hash::FxHashSet<&u32> = kept.iter().collect();
            own.iter().chain(earlier).filter(|id| !kept.contains(id)).copied().collect()
        };
        let Self { ids, left_behind, .. } = self;
        Declarations {
            sounds: rest(&ids.sounds, &left_behind.sounds, &kept.sounds),
            variables: rest(&ids.variables, &left_behind.variables, &kept.variables),
            buses: rest(&ids.buses, &left_behind.buses, &kept.buses),
            buckets: rest(&ids.buckets, &left_behind.buckets, &kept.buckets),
        }
    }
}

impl Units {
    pub fn insert(&mut self, id: UnitId, unit: Unit) {
        self.0.insert(id, unit);
    }

    pub fn remove(&mut self, id: UnitId) -> Option<Unit> {
        self.0.remove(&id)
    }

    pub fn get(&self, id: UnitId) -> Option<&Unit> {
        self.0.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Unit> {
        self.0.values()
    }
}
