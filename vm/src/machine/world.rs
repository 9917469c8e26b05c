//! Everything that an expression can read, and the topics under which changes to it are announced.

use std::cell::Cell;
use std::sync::Arc;

use super::MachineSettings;
use super::buses::BusState;
use super::emitters::{Binding, Emitter};
use super::space::Placement;
use super::voice::{Sounding, Voice};
use crate::math::SILENCE_DB;
use crate::note::Tracing;
use crate::op::{BusId, Control, LanguageId, VariableId};
use crate::output::{Event, EventKind};
use crate::store::history::History;
use crate::store::lists::Lists;
use crate::store::pool::Pool;
use crate::store::sparse::Sparse;
use crate::store::variables::{Cells, Variables};
use crate::store::{NIL, Paging};
use crate::verify::Verified;

pub(super) struct World {
    pub program: Arc<Verified>,
    pub now: u64,
    pub rate: f64,
    pub variables: Variables,
    pub voices: Pool<Voice>,
    pub sounding: Sparse<Sounding>,
    pub emitters: Pool<Emitter>,
    /// By emitter.
    pub places: Sparse<Placement>,
    /// Links the voices of each emitter.
    pub neighbours: Lists,
    /// By the slot of an emitter's key. The first program's emitter names come first.
    pub bindings: Vec<Binding>,
    /// For each of the program's emitter names, the slot of its key.
    pub named_slots: Vec<u32>,
    pub history: History,
    pub buses: Vec<BusState>,
    pub listener: Placement,
    pub language: LanguageId,
    /// For `played` and `emitted`, over all emitters.
    pub played: Vec<u64>,
    pub emitted: Vec<u64>,
    pub has_run: Vec<Cell<bool>>,
    pub tracing: Tracing,
    /// Whether there is coverage or tracing.
    pub is_observed: bool,
    /// How many programs it has had before this one.
    pub generation: u32,
}

/// Announces a change in `played` or `emitted`, or that an emitter has come or gone.
pub(super) const CENSUS_TOPIC: u32 = 0;

impl World {
    pub fn new(program: Arc<Verified>, settings: &MachineSettings, paging: Paging) -> Self {
        let mut bindings: Vec<Binding> =
            paging.zeroed(program.emitter_names.len() + crate::limits::keys(settings.emitters));
        for (binding, name) in bindings.iter_mut().zip(&program.emitter_names) {
            binding.seed = crate::hash_name(name);
        }
        Self {
            now: 0,
            rate: settings.rate.into(),
            variables: Variables::new(&program, settings.emitters, settings.glides, paging),
            voices: Pool::new(settings.voices + settings.takes, paging),
            sounding: Sparse::new(settings.voices + settings.takes, paging),
            emitters: Pool::new(settings.emitters, paging),
            places: Sparse::new(settings.emitters, paging),
            neighbours: Lists::new(settings.voices + settings.takes, paging),
            bindings,
            named_slots: (0..program.emitter_names.len() as u32).collect(),
            buses: program.buses.iter().map(BusState::with_room).collect(),
            listener: Placement::default(),
            language: LanguageId(0),
            history: History::new(settings.history, settings.emitters, paging),
            played: paging.zeroed(program.buckets.len()),
            emitted: paging.zeroed(program.commands.len()),
            has_run: paging.zeroed(if settings.coverage { program.code.len() } else { 0 }),
            tracing: Tracing::Off,
            is_observed: settings.coverage,
            generation: 0,
            program,
        }
    }

    #[inline(always)]
    pub fn event_of(&self, slot: u32, kind: EventKind) -> Event {
        let voice = &self.voices[slot];
        Event {
            frame: self.now,
            generation: self.generation,
            emitter: self.emitters[voice.emitter].key,
            sound: voice.sound,
            voice: voice.key,
            kind,
        }
    }

    /// The emitter that a register holds, or [`NIL`] if that is `none` or has been removed.
    pub fn emitter(&self, handle: f64) -> u32 {
        let slot = self.emitters.find(handle);
        if self.emitters[slot].removed { NIL } else { slot }
    }

    /// A voice's settings added to those of all its ancestors.
    pub fn total_controls(&self, mut slot: u32) -> [f64; Control::ADDED] {
        let mut total = [0.0; Control::ADDED];
        while slot != NIL {
            let voice = &self.voices[slot];
            total
                .iter_mut()
                .zip(&self.sounding[slot].controls)
                .for_each(|(total, own)| *total += own);
            slot = voice.parent;
        }
        total
    }

    /// The level of the loudest take that plays on an emitter, not counting those that fade out.
    pub fn loudest(&self, emitter: u32) -> f64 {
        let all = std::iter::successors(Some(self.emitters[emitter].first_voice), |&slot| {
            Some(self.neighbours.next(slot))
        });
        let takes = all
            .take_while(|&slot| slot != NIL)
            .filter(|&slot| self.voices[slot].is_take() && !self.voices[slot].is_tail);
        takes
            .map(|slot| self.level_of(slot) + self.bus_level(self.voices[slot].traits.bus))
            .fold(SILENCE_DB, f64::max)
    }

    pub fn voice_topic(&self, voice: u32) -> u32 {
        voice
    }

    /// Announces that the voice has a new latest take.
    pub fn playhead_topic(&self, voice: u32) -> u32 {
        self.voices.capacity() as u32 + voice
    }

    /// Announces the emitter's removal and its moves. That of emitter 0 announces the listener's.
    pub fn emitter_topic(&self, emitter: u32) -> u32 {
        2 * self.voices.capacity() as u32 + 1 + emitter
    }

    pub fn variable_topic(&self, variable: VariableId, emitter: u32) -> u32 {
        self.cell_topic(self.variables.cell(&self.program.variables[variable.index()], emitter))
    }

    /// That of the variable that begins there.
    #[inline]
    pub fn cell_topic(&self, first_cell: usize) -> u32 {
        self.emitter_topic(self.emitters.capacity() as u32 + 1) + first_cell as u32
    }

    /// Announces that the bus has become active or silent.
    pub fn bus_topic(&self, bus: BusId) -> u32 {
        let last_emitter = self.emitters.capacity() as u32;
        self.emitter_topic(last_emitter + 1) + self.variables.row(last_emitter).end as u32 + bus.0
    }
}

/// Those of the voices, their playheads, the emitters, the variables and the buses.
pub(super) fn topic_count(program: &Verified, settings: &MachineSettings) -> usize {
    2 * (settings.voices + settings.takes)
        + settings.emitters
        + 2
        + Cells::count(program, settings.emitters)
        + program.buses.len()
}
