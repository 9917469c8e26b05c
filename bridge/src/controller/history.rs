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
    /// The last catalogue is that of the generation before the present one.
    past: VecDeque<Arc<Catalogue>>,
    /// These are not freed here, because one may be the last owner of a level's tables.
    expired: Vec<Arc<Catalogue>>,
}

impl ProgramHistory {
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// Begins a new generation.
    pub fn retire(&mut self, catalogue: Arc<Catalogue>) {
        self.past.push_back(catalogue);
        self.keep_newest(MAX_PAST_PROGRAMS);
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
        self.keep_newest(self.generation.wrapping_sub(generation) as usize);
        self.past.front().map(Arc::as_ref)
    }

    pub fn take_expired(&mut self) -> Vec<Arc<Catalogue>> {
        std::mem::take(&mut self.expired)
    }

    fn keep_newest(&mut self, count: usize) {
        self.expired.extend(self.past.drain(..self.past.len().saturating_sub(count)));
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

    #[test]
    fn a_catalogue_is_kept_until_an_event_of_a_later_generation_is_read() {
        let mut history = ProgramHistory::default();
        for name in ["first", "second"] {
            history.retire(compile(&format!("sound {name} {{ wait 1s }}")).catalogue().clone());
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
