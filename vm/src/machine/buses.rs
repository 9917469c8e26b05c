//! Buses as logic sees them: their live settings, and whether anything plays on them.
//!
//! A bus's settings are followed by a voice of its own, which never ends.

use super::world::World;
use super::{Machine, limits};
use crate::math::{SILENCE_DB, amplitude};
use crate::op::{BusId, Control};
use crate::output::{BusMix, Output, VoiceKey};
use crate::program::{Bus, Program};
use crate::store::NIL;

#[derive(Default)]
pub(super) struct BusState {
    /// The handles of the voices that follow its settings.
    voices: Vec<f64>,
    volume: f64,
    /// Takes on it and below it.
    pub active: u32,
    pub is_held: bool,
    /// The world's frame since which it, or a bus above it, has been paused.
    pub paused_at: Option<u64>,
    /// The frames that its clock has stood still before that.
    pub lost: u64,
}

impl BusState {
    pub fn with_room(bus: &Bus) -> Self {
        Self { voices: Vec::with_capacity(bus.settings.len()), ..Self::default() }
    }
}

/// A bus and those above it.
pub(super) fn chain(program: &Program, bus: BusId) -> impl Iterator<Item = BusId> {
    std::iter::successors(Some(bus), |&bus| {
        (bus != BusId::MASTER).then(|| program.buses[bus.index()].parent)
    })
}

impl World {
    pub fn bus_level(&self, bus: BusId) -> f64 {
        chain(&self.program, bus).map(|bus| self.buses[bus.index()].volume).sum()
    }
}

impl Machine {
    pub(super) fn start_buses(&mut self) {
        let program = self.world.program.clone();
        for (bus, definition) in (0..).map(BusId).zip(&program.buses) {
            for &sound in &definition.settings {
                let voices = &self.world.voices;
                if self.world.buses[bus.index()]
                    .voices
                    .iter()
                    .any(|&handle| voices[voices.find(handle)].sound == sound)
                {
                    continue;
                }
                let Some(slot) = self.create_voice(sound, NIL, NIL, VoiceKey::default()) else {
                    continue;
                };
                (self.world.voices[slot].drives_bus, self.world.voices[slot].scope) = (true, bus.0);
                let handle = self.world.voices.handle(slot);
                self.world.buses[bus.index()].voices.push(handle);
                self.bus_voices += 1;
                self.wake(slot, 0.0);
            }
        }
    }

    /// `fresh` has a state for each bus of the new program, and gets the old ones.
    pub(super) fn refit_buses(&mut self, fresh: &mut Vec<BusState>, out: &mut impl Output) {
        std::mem::swap(&mut self.world.buses, fresh);
        let program = self.world.program.clone();
        for (bus, old) in (0..).map(BusId).zip(&*fresh) {
            let state = &mut self.world.buses[bus.index()];
            (state.is_held, state.paused_at, state.lost) = (old.is_held, old.paused_at, old.lost);
            for &handle in &old.voices {
                let slot = self.world.voices.find(handle);
                if slot == NIL {
                    self.bus_voices -= 1;
                } else if program.buses[bus.index()]
                    .settings
                    .contains(&self.world.voices[slot].sound)
                {
                    self.world.buses[bus.index()].voices.push(handle);
                } else {
                    self.drop_watches(slot);
                    self.frames.give_back(self.world.voices[slot].frame);
                    self.dismiss(slot);
                    self.bus_voices -= 1;
                }
            }
            self.remix_bus(bus, out);
        }
        self.start_buses();
        // The tree may have another shape.
        for take in
            self.takes.slots().filter(|&id| self.takes.holds(id) && self.takes[id].began.is_some())
        {
            let voice = &self.world.voices[self.takes[take].slot];
            chain(&program, voice.traits.bus)
                .for_each(|bus| self.world.buses[bus.index()].active += u32::from(!voice.is_tail));
        }
        if self.world.buses.iter().any(|bus| bus.is_held) {
            self.follow_pauses(out);
        }
    }

    /// Only the master can have two sets of settings: the project's and the library's.
    pub(super) fn remix_bus(&mut self, bus: BusId, out: &mut impl Output) {
        let (voices, sounding, state) =
            (&self.world.voices, &self.world.sounding, &mut self.world.buses[bus.index()]);
        let values = |control: Control| {
            state
                .voices
                .iter()
                .map(move |&handle| sounding[voices.find(handle)].controls[control as usize])
        };
        let greatest = |control| values(control).fold(0.0, f64::max);
        let volume = values(Control::Volume).sum::<f64>();
        let mix = BusMix {
            gain: amplitude(volume.min(limits::GAIN)) as f32,
            lowpass: values(Control::Lowpass)
                .filter(|&hertz| hertz > 0.0)
                .reduce(f64::min)
                .unwrap_or(0.0) as f32,
            highpass: greatest(Control::Highpass) as f32,
            send: amplitude((greatest(Control::Reverb) + SILENCE_DB).min(limits::GAIN)) as f32,
            width: 1.0 - greatest(Control::Width) as f32,
            decay: Some(greatest(Control::Decay) as f32).filter(|&seconds| seconds > 0.0),
        };
        state.volume = volume;
        out.adjust_bus(bus, mix);
    }

    /// `change` is 1 for a take that begins and -1 for one that ends.
    pub(super) fn count_active(&mut self, bus: BusId, change: i32, by: u32, out: &mut impl Output) {
        let program = self.world.program.clone();
        for bus in chain(&program, bus) {
            let active = &mut self.world.buses[bus.index()].active;
            let before = std::mem::replace(active, active.saturating_add_signed(change));
            if before == 0 || *active == 0 {
                self.announce(self.world.bus_topic(bus), by);
            }
            // Its first take must not start at a level that the bus is about to leave.
            for index in (0..self.world.buses[bus.index()].voices.len()).filter(|_| before == 0) {
                self.refresh_family(
                    self.world.voices.find(self.world.buses[bus.index()].voices[index]),
                    out,
                );
            }
        }
    }
}
