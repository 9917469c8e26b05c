//! Describes the buses: where each one's sound goes, and which effects it has.

use crate::effects::EffectDesign;

/// The first bus is the master, which is its own parent.
#[derive(Clone, PartialEq)]
pub struct Routing {
    pub buses: Vec<BusPlan>,
    /// The indices of all buses. Each comes after those that feed it, send to it or key it.
    pub order: Vec<usize>,
}

#[derive(Clone, Default, PartialEq)]
pub struct BusPlan {
    pub parent: usize,
    /// The buses that it sends to.
    pub sends: Vec<usize>,
    pub effects: Vec<EffectPlan>,
}

#[derive(Clone)]
pub struct EffectPlan {
    /// Effects of one kind have the same design, so one can stand for another.
    pub kind: u64,
    pub design: EffectDesign,
    /// The bus whose output the effect listens to.
    pub key: Option<usize>,
}

impl PartialEq for EffectPlan {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.key == other.key
    }
}

/// Only the master.
impl Default for Routing {
    fn default() -> Self {
        Self { buses: vec![BusPlan::default()], order: vec![0] }
    }
}
