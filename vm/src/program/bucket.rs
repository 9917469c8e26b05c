//! Buckets of takes.

use std::sync::Arc;

use crate::op::{RecordingId, TextId};

#[derive(Clone, Debug, PartialEq)]
pub struct Bucket {
    pub name: String,
    /// A bucket has none once its bank has been dropped.
    pub entries: Arc<[Entry]>,
    pub order: Order,
    /// The ranges from which each pick gets a random volume and pitch.
    pub volume: [f64; 2],
    pub pitch: [f64; 2],
    /// How many seconds early its cues are sent, unless they are named in `leads`.
    pub lead: f64,
    pub leads: Vec<(TextId, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// By weight, among all but the latest `avoid` picks.
    Random {
        avoid: u16,
    },
    Shuffle,
    Cycle,
}

/// One take of a bucket.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub recording: RecordingId,
    pub weight: f64,
    pub tag: f64,
    pub volume: f64,
    pub pitch: f64,
}
