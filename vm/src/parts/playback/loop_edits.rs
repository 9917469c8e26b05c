//! What a looped take becomes when its bucket is edited.

use crate::op::RecordingId;
use crate::program::{Bucket, Entry};

/// The part of a take that its bucket decides. The volume and pitch include what `with` has added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub recording: RecordingId,
    pub volume: f64,
    pub pitch: f64,
}

impl Pick {
    /// Returns the pick that the new version of a bucket has in place of this one: the same
    /// recording if it is still there, or else the entry that stands where that stood.
    pub fn after_edit(self, old: &Bucket, new: &Bucket) -> Option<Self> {
        let is_own = |entry: &&Entry| entry.choice.recording() == Some(self.recording);
        let index = old.entries.iter().position(|entry| is_own(&entry))?;
        let in_place = new.entries.get(index).or(new.entries.last())?;
        let was = &old.entries[index];
        let now = Some(in_place).filter(is_own).or(new.entries.iter().find(is_own));
        let now = now.unwrap_or(in_place);
        Some(Self {
            recording: now.choice.recording()?,
            volume: self.volume
                + shift(self.volume, (was.volume, old.volume), (now.volume, new.volume)),
            pitch: self.pitch + shift(self.pitch, (was.pitch, old.pitch), (now.pitch, new.pitch)),
        })
    }
}

/// Returns how far a value moves with its entry's own value and its bucket's range. What was rolled
/// from the range keeps its place in it.
fn shift(value: f64, old: (f64, [f64; 2]), new: (f64, [f64; 2])) -> f64 {
    if old == new {
        return 0.0;
    }
    let (old_entry, [old_from, old_to]) = old;
    let (new_entry, [new_from, new_to]) = new;
    let share = if old_from == old_to {
        0.5
    } else {
        ((value - old_entry - old_from) / (old_to - old_from)).clamp(0.0, 1.0)
    };
    let old_roll = old_from + share * (old_to - old_from);
    let new_roll = new_from + share * (new_to - new_from);
    new_entry + new_roll - old_entry - old_roll
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Choice;
    use crate::program::Order;

    fn bucket(recordings: &[u32], volume: [f64; 2]) -> Bucket {
        let entry = |&id| Entry {
            choice: Choice::Recording(RecordingId(id)),
            weight: 1.0,
            tag: 0.0,
            volume: 0.0,
            pitch: 0.0,
        };
        Bucket {
            name: String::new(),
            entries: recordings.iter().map(entry).collect(),
            order: Order::Cycle,
            volume,
            pitch: [0.0; 2],
            lead: 0.0,
            leads: Vec::new(),
            normalize: None,
        }
    }

    const PICK: Pick = Pick { recording: RecordingId(7), volume: -1.0, pitch: 3.0 };

    #[test]
    fn a_loop_keeps_its_recording_while_the_bucket_has_it() {
        let old = bucket(&[5, 7], [0.0; 2]);
        let recording_after = |new: &[u32]| {
            PICK.after_edit(&old, &bucket(new, [0.0; 2])).map(|pick| pick.recording.0)
        };
        assert_eq!(recording_after(&[7, 8, 9]), Some(7));
        assert_eq!(recording_after(&[5, 8, 9]), Some(8));
        assert_eq!(recording_after(&[5]), Some(5));
    }

    #[test]
    fn a_roll_keeps_its_place_in_a_new_range() {
        let edited = PICK.after_edit(&bucket(&[7], [-4.0, 0.0]), &bucket(&[7], [-20.0, -12.0]));
        assert_eq!(edited, Some(Pick { volume: -14.0, ..PICK }));
    }
}
