//! The tracks of all emitters, with a limit on their number.

use std::collections::BTreeMap;

use spirant::Name;

use crate::track::Track;

/// With more emitters than this, the track that has been idle for longest is forgotten.
const MAX_TRACKS: usize = 20_000;

pub struct Tracks {
    by_emitter: BTreeMap<Name, Entry>,
    track_capacity: usize,
}

struct Entry {
    track: Track,
    /// The frame of the latest report that added something to the track.
    touched_at: u64,
}

impl Tracks {
    pub fn new(track_capacity: usize) -> Self {
        Self { by_emitter: BTreeMap::new(), track_capacity }
    }

    pub fn get(&self, emitter: &str) -> Option<&Track> {
        self.by_emitter.get(emitter).map(|entry| &entry.track)
    }

    pub fn get_mut(&mut self, emitter: &str) -> Option<&mut Track> {
        self.by_emitter.get_mut(emitter).map(|entry| &mut entry.track)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Track)> {
        self.by_emitter.iter().map(|(emitter, entry)| (emitter, &entry.track))
    }

    /// Returns an emitter's track, which is made if need be, and notes that it was in use at `now`.
    pub fn touch(&mut self, emitter: &Name, now: u64) -> &mut Track {
        if self.by_emitter.len() >= MAX_TRACKS && !self.by_emitter.contains_key(emitter) {
            self.forget_longest_idle();
        }

        let new_entry = || Entry { track: Track::new(self.track_capacity), touched_at: now };
        let entry = self.by_emitter.entry(emitter.clone()).or_insert_with(new_entry);
        entry.touched_at = now;
        &mut entry.track
    }

    fn forget_longest_idle(&mut self) {
        let longest_idle = self.by_emitter.iter().min_by_key(|(_, entry)| entry.touched_at);
        if let Some(emitter) = longest_idle.map(|(emitter, _)| emitter.clone()) {
            self.by_emitter.remove(&emitter);
        }
    }

    pub fn forget_current_waits(&mut self) {
        for entry in self.by_emitter.values_mut() {
            entry.track.current_waits.clear();
        }
    }
}
