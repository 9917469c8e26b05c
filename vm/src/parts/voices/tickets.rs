//! Finds voices by the keys that the game holds.
//!
//! The game cannot know a voice's id when it starts it, so it picks a ticket, which the start then
//! ties to the voice.

use super::tree::Voices;
use crate::collections::{Handle, Id};
use crate::game_keys::VoiceKey;
use crate::parts::ids::VoiceId;
use crate::settings::MachineSettings;

pub struct Tickets(Vec<Ticket>);

#[derive(Clone, Default)]
struct Ticket {
    /// The number of the latest voice that had this ticket.
    number: u64,
    /// `NONE` if the voice was stopped before its start took effect.
    voice: Handle<VoiceId>,
}

/// Whether the game's start of a voice may go ahead.
#[derive(Debug, PartialEq, Eq)]
pub enum Admission {
    Allowed,
    NoSuchTicket,
    /// A stop for an earlier frame has overtaken the start.
    AlreadyStopped,
}

impl Tickets {
    pub fn new(settings: &MachineSettings) -> Self {
        Self(settings.paging().zeroed(settings.voices))
    }

    pub fn admit(&self, key: VoiceKey) -> Admission {
        match self.0.get(key.slot as usize) {
            None => Admission::NoSuchTicket,
            Some(ticket) if ticket.number == key.number => Admission::AlreadyStopped,
            Some(_) => Admission::Allowed,
        }
    }

    /// Ties the ticket of a key that has been admitted to its voice.
    pub fn assign(&mut self, key: VoiceKey, voice: Handle<VoiceId>) {
        self.0[key.slot as usize] = Ticket { number: key.number, voice };
    }

    /// If the key's start is still to come, makes it fail, and returns true.
    pub fn stop_before_start(&mut self, key: VoiceKey) -> bool {
        let ticket = self.0.get(key.slot as usize);
        let is_early = key.is_from_game() && ticket.is_some_and(|known| known.number < key.number);
        if is_early {
            self.assign(key, Handle::NONE);
        }
        is_early
    }

    /// Returns the voice that has this key, whoever started it, unless it has ended.
    pub fn find(&self, key: VoiceKey, voices: &Voices) -> Option<VoiceId> {
        if let Some(ticket) = self.0.get(key.slot as usize)
            && key.is_from_game()
            && ticket.number == key.number
        {
            return voices.find(ticket.voice);
        }
        let id = VoiceId::from_row(key.slot).filter(|&id| voices.contains(id))?;
        (key.number > 0 && voices[id].key() == key && voices[id].is_script()).then_some(id)
    }
}
