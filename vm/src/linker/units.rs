//! The programs that are linked together.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::ids::Ids;
use crate::program::Program;
use crate::verify::Verified;

/// Names one of the programs that are linked. The first is 0.
pub type UnitId = u32;

#[derive(Clone)]
pub struct Unit {
    pub program: Arc<Verified>,
    pub ids: Ids,
}

#[derive(Clone, Default)]
pub struct Units(BTreeMap<UnitId, Unit>);

/// A unit that is being linked in, and what it joins.
pub struct Import<'a> {
    pub unit: &'a Program,
    /// The linked program as it was.
    pub before: &'a Program,
    /// The unit's earlier version, if this is a reload.
    pub replaced: Option<&'a Unit>,
    pub others: &'a Units,
}

impl Units {
    pub fn insert(&mut self, id: UnitId, unit: Unit) {
        self.0.insert(id, unit);
    }

    pub fn remove(&mut self, id: UnitId) -> Option<Unit> {
        self.0.remove(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (UnitId, &Unit)> {
        self.0.iter().map(|(&id, unit)| (id, unit))
    }

    /// Returns the ids in one table that some unit declares.
    pub fn declared(&self, table: fn(&Ids) -> &Vec<u32>) -> HashSet<u32> {
        self.0.values().flat_map(|unit| table(&unit.ids)).copied().collect()
    }
}
