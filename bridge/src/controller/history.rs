//! What the events that are still in flight need to know about earlier programs.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::EventKind;
use crate::catalogue::Catalogue;
use crate::recent::push_limited;

/// How many programs are kept for events that have not been read. An older event is described by
/// a newer program, so its place and its path may be wrong.
pub(crate) const MAX_PAST_PROGRAMS: usize = 16;
const MAX_PENDING_ECHOES: usize = 1024;

/// The catalogues of earlier programs. A reload may reuse the ids of code and audio, so an event
/// must be described by the program that caused it.
#[derive(Default)]
pub(super) struct ProgramHistory {
    /// How many times the program has been replaced. The machine stamps events with this count.
    generation: u32,
    /// The last of these reaches up to the generation before the present one.
    past: VecDeque<PastProgram>,
    /// Whether the present program is the one before it, less some code and audio.
    is_only_swept: bool,
    /// These are not freed here, because one may be the last owner of a level's tables.
    expired: Vec<Arc<Catalogue>>,
}

struct PastProgram {
    catalogue: Arc<Catalogue>,
    /// A catalogue also describes the generations after it that have only freed memory.
    last_generation: u32,
}

impl ProgramHistory {
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// Begins a new generation, which a sweep or another change has made.
    pub fn retire(&mut self, catalogue: Arc<Catalogue>, is_sweep: bool) {
        match self.past.back_mut() {
            Some(unswept) if self.is_only_swept => {
                unswept.last_generation = self.generation;
                self.expired.push(catalogue);
            }
            _ => self.past.push_back(PastProgram { catalogue, last_generation: self.generation }),
        }
        self.expire(self.past.len().saturating_sub(MAX_PAST_PROGRAMS));
        self.is_only_swept = is_sweep;
        self.generation = self.generation.wrapping_add(1);
    }

    /// Whether every event in flight comes from the present program.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.past.is_empty()
    }

    /// Gives the catalogue of an event's generation, or `None` for the present one. Events arrive
    /// in order, so older catalogues are dropped.
    #[inline]
    pub fn advance_to(&mut self, generation: u32) -> Option<&Catalogue> {
        if self.is_empty() {
            return None;
        }
        let age = |generation: u32| self.generation.wrapping_sub(generation);
        let older = self.past.iter().take_while(|it| age(it.last_generation) > age(generation));
        self.expire(older.count());
        self.past.front().map(|program| &*program.catalogue)
    }

    pub fn take_expired(&mut self) -> Vec<Arc<Catalogue>> {
        std::mem::take(&mut self.expired)
    }

    fn expire(&mut self, count: usize) {
        self.expired.extend(self.past.drain(..count).map(|program| program.catalogue));
    }
}

/// Events that arise on the game's side, such as reloads. Each waits here while its number makes a
/// round trip through the audio thread, which gives it a frame and a place among the other events.
#[derive(Default)]
pub(super) struct Echoes {
    latest_number: u32,
    pending: VecDeque<(u32, EventKind)>,
}

impl Echoes {
    /// Gives the number to send.
    pub fn add(&mut self, event: Option<EventKind>) -> u32 {
        self.latest_number = self.latest_number.wrapping_add(1);
        if let Some(event) = event {
            push_limited(&mut self.pending, (self.latest_number, event), MAX_PENDING_ECHOES);
        }
        self.latest_number
    }

    /// Takes the event of a number that has come back, and drops earlier ones, which were lost.
    pub fn take(&mut self, number: u32) -> Option<EventKind> {
        let index = self.pending.iter().position(|&(sent, _)| sent == number)?;
        self.pending.drain(..=index).next_back().map(|(_, event)| event)
    }
}

/// What has happened on the game's side since an observer last looked.
#[derive(Default)]
pub(crate) struct ChangeLog {
    /// Each new program with its generation, oldest first.
    pub programs: VecDeque<(u32, Arc<Catalogue>)>,
    /// Each event about a reload or a device, with its frame.
    pub events: VecDeque<(u64, EventKind)>,
}

impl ChangeLog {
    pub(super) fn add_program(&mut self, generation: u32, catalogue: Arc<Catalogue>) {
        push_limited(&mut self.programs, (generation, catalogue), MAX_PAST_PROGRAMS);
    }

    pub(super) fn add_event(&mut self, frame: u64, event: EventKind) {
        push_limited(&mut self.events, (frame, event), MAX_PENDING_ECHOES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::compile;

    fn with_sound(name: &str) -> Arc<Catalogue> {
        compile(&format!("sound {name} {{ wait 1s }}")).catalogue().clone()
    }

    #[test]
    fn sweeps_push_no_program_out() {
        let mut history = ProgramHistory::default();
        let [first, swept] = ["first", "swept"].map(with_sound);
        history.retire(first, true);
        for _ in 0..100 {
            history.retire(swept.clone(), true);
        }
        history.retire(swept, false);
        history.retire(with_sound("second"), false);
        assert_eq!(history.advance_to(0).unwrap().labels.sounds[0], "first");
        assert_eq!(history.advance_to(101).unwrap().labels.sounds[0], "first");
        assert_eq!(history.advance_to(102).unwrap().labels.sounds[0], "second");
        assert!(history.advance_to(103).is_none());
    }

    #[test]
    fn a_catalogue_is_kept_until_an_event_of_a_later_generation_is_read() {
        let mut history = ProgramHistory::default();
        for name in ["first", "second"] {
            history.retire(with_sound(name), false);
        }
        assert_eq!(history.advance_to(0).unwrap().labels.sounds[0], "first");
        assert_eq!(history.advance_to(1).unwrap().labels.sounds[0], "second");
        assert!(history.advance_to(2).is_none());
        assert!(history.is_empty());
    }

    #[test]
    fn an_echo_gives_its_event_once_and_drops_those_that_were_lost() {
        let mut echoes = Echoes::default();
        let lost = echoes.add(Some(EventKind::Interrupt));
        let silent = echoes.add(None);
        let last = echoes.add(Some(EventKind::Resume));
        assert_eq!(echoes.take(silent), None);
        assert_eq!(echoes.take(last), Some(EventKind::Resume));
        assert_eq!(echoes.take(last), None);
        assert_eq!(echoes.take(lost), None);
    }
}
