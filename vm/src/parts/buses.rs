//! Buses as logic sees them: their live settings, and whether anything plays on them.
//!
//! The settings of a bus are a script like a sound's, run by a voice of its own that never ends.
//! This part turns that voice's controls into what the mixer is told. Bus clocks, which pauses
//! stop, are in the scheduler.

use crate::collections::Handle;
use crate::limits;
use crate::math::{SILENCE_DB, amplitude};
use crate::op::{BusId, Control};
use crate::output::BusMix;
use crate::parts::ids::VoiceId;
use crate::parts::voices::{Controls, Voices};
use crate::program::Program;

pub struct Buses {
    buses: Vec<Bus>,
    settings_voice_count: usize,
}

#[derive(Default)]
struct Bus {
    /// The voices that follow its settings. Only the master can have more than one: the project's
    /// and the library's.
    settings_voices: Vec<Handle<VoiceId>>,
    /// In decibels. Logic needs it to tell how loud a take is.
    volume: f64,
    /// How many takes play on this bus and those below it.
    active_takes: u32,
}

/// The buses of a new program, allocated off the audio thread. The swap leaves the old ones in it.
pub struct BusesSwap(Vec<Bus>);

impl BusesSwap {
    pub fn new(program: &Program) -> Self {
        let with_room =
            |voices| Bus { settings_voices: Vec::with_capacity(voices), ..Bus::default() };
        Self(program.buses.iter().map(|bus| with_room(bus.settings.len())).collect())
    }

    /// After the swap, returns each old bus with the voices that followed its settings.
    pub fn old_settings_voices(&self) -> impl Iterator<Item = (BusId, &[Handle<VoiceId>])> {
        (0..).map(BusId).zip(self.0.iter().map(|bus| &bus.settings_voices[..]))
    }
}

impl Buses {
    pub fn new(program: &Program) -> Self {
        Self { buses: BusesSwap::new(program).0, settings_voice_count: 0 }
    }

    pub fn settings_voices(&self, bus: BusId) -> &[Handle<VoiceId>] {
        &self.buses[bus.index()].settings_voices
    }

    /// How many voices follow the settings of all buses together.
    pub fn settings_voice_count(&self) -> usize {
        self.settings_voice_count
    }

    pub fn add_settings_voice(&mut self, bus: BusId, voice: Handle<VoiceId>) {
        self.buses[bus.index()].settings_voices.push(voice);
        self.settings_voice_count += 1;
    }

    /// Returns the volume of a bus plus the volumes of those above it, in decibels.
    pub fn level(&self, program: &Program, bus: BusId) -> f64 {
        program.bus_and_above(bus).map(|bus| self.buses[bus.index()].volume).sum()
    }

    pub fn is_active(&self, bus: BusId) -> bool {
        self.buses[bus.index()].active_takes > 0
    }

    /// Counts a take toward this one bus, and returns whether it is the first.
    pub fn add_take(&mut self, bus: BusId) -> bool {
        let count = &mut self.buses[bus.index()].active_takes;
        *count += 1;
        *count == 1
    }

    /// Stops counting a take toward this one bus, and returns whether it was the last.
    pub fn remove_take(&mut self, bus: BusId) -> bool {
        let count = &mut self.buses[bus.index()].active_takes;
        *count = count.saturating_sub(1);
        *count == 0
    }

    /// Combines the controls of a bus's voices into the settings for the mixer.
    pub fn update_mix(&mut self, bus: BusId, voices: &Voices) -> BusMix {
        let bus = &mut self.buses[bus.index()];
        let settings = bus.settings_voices.iter().filter_map(|&handle| voices.find(handle));
        let controls = settings.map(|voice| voices.controls(voice));
        let values = |control| controls.clone().map(move |own: &Controls| own.get(control));
        let greatest = |control| values(control).fold(0.0, f64::max);

        // This undoes how `Controls::set` stores each value, so that 0 stands for the default.
        let volume: f64 = values(Control::Volume).sum();
        let lowpass = values(Control::Lowpass).filter(|&hertz| hertz > 0.0).reduce(f64::min);
        let reverb = greatest(Control::Reverb) + SILENCE_DB;
        let mix = BusMix {
            gain: amplitude(volume.min(limits::GAIN)) as f32,
            lowpass: lowpass.unwrap_or(0.0) as f32,
            highpass: greatest(Control::Highpass) as f32,
            send: amplitude(reverb.min(limits::GAIN)) as f32,
            width: 1.0 - greatest(Control::Width) as f32,
            decay: Some(greatest(Control::Decay) as f32).filter(|&seconds| seconds > 0.0),
        };
        bus.volume = volume;
        mix
    }

    /// Takes a new program's buses. The caller adds the voices and takes that carry on.
    pub fn swap(&mut self, swap: &mut BusesSwap) {
        std::mem::swap(&mut self.buses, &mut swap.0);
        self.settings_voice_count = 0;
    }

    /// Panics unless every bus counts as many takes as `takes_on` finds.
    pub fn check(&self, takes_on: impl Fn(BusId) -> usize) {
        for (id, bus) in (0..).map(BusId).zip(&self.buses) {
            assert_eq!(bus.active_takes as usize, takes_on(id), "{id:?} miscounts its takes");
        }
        assert_eq!(
            self.buses.iter().map(|bus| bus.settings_voices.len()).sum::<usize>(),
            self.settings_voice_count
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parts::fixtures::{self, CHILD_BUS, add_script};

    fn follow(buses: &mut Buses, voices: &mut Voices, bus: BusId, settings: &[(Control, f64)]) {
        let voice = add_script(voices, None);
        for &(control, value) in settings {
            voices.set_control(voice, control, value);
        }
        buses.add_settings_voice(bus, voices.handle(voice));
    }

    #[test]
    fn a_bus_without_settings_changes_nothing() {
        let mix = Buses::new(&fixtures::program())
            .update_mix(CHILD_BUS, &Voices::new(&fixtures::settings()));
        let neutral =
            BusMix { gain: 1.0, lowpass: 0.0, highpass: 0.0, send: 0.0, width: 1.0, decay: None };
        assert_eq!(mix, neutral);
    }

    #[test]
    fn two_sets_of_settings_add_their_volumes_and_keep_the_lower_lowpass() {
        let program = fixtures::program();
        let mut buses = Buses::new(&program);
        let mut voices = Voices::new(&fixtures::settings());
        for (volume, lowpass) in [(-5.0, 900.0), (-15.0, 2000.0)] {
            let settings = [(Control::Volume, volume), (Control::Lowpass, lowpass)];
            follow(&mut buses, &mut voices, BusId::MASTER, &settings);
        }

        let mix = buses.update_mix(BusId::MASTER, &voices);
        assert_eq!(mix.gain, 0.1);
        assert_eq!(mix.lowpass, 900.0);
        assert_eq!(buses.level(&program, CHILD_BUS), -20.0);
    }

    #[test]
    fn only_the_first_take_and_the_last_change_whether_a_bus_is_active() {
        let mut buses = Buses::new(&fixtures::program());
        assert!(buses.add_take(CHILD_BUS));
        assert!(!buses.add_take(CHILD_BUS));
        assert!(!buses.remove_take(CHILD_BUS));
        assert!(buses.remove_take(CHILD_BUS));
        assert!(!buses.is_active(CHILD_BUS));
    }
}
