//! Puts a newly linked program in the place of the running one, for a reload or a level's bank.

use std::sync::Arc;

use super::{cuts, mixing, notes, pauses, playing, removal, restarts, run, settings, starts};
use crate::linker::{Changes, Usage};
use crate::need::Need;
use crate::op::SoundId;
use crate::output::Output;
use crate::parts::arbitration::InstancesSwap;
use crate::parts::buses::BusesSwap;
use crate::parts::playback::Picker;
use crate::parts::reactive::WatchesSwap;
use crate::parts::scheduler::ClocksSwap;
use crate::parts::tracer::TracerSwap;
use crate::parts::voices::{Cut, Kind};
use crate::parts::world::{World, WorldSwap};
use crate::settings::MachineSettings;
use crate::state::State;
use crate::table::Table;
use crate::verify::Verified;

/// A new program with all the memory that it needs, allocated off the audio thread. After the swap
/// it holds the old program and memory, to be freed off the audio thread too.
pub struct ProgramSwap {
    program: Arc<Verified>,
    changes: Changes,
    clocks: ClocksSwap,
    world: WorldSwap,
    watches: WatchesSwap,
    buses: BusesSwap,
    instances: InstancesSwap,
    picker: Picker,
    tracer: TracerSwap,
    needs: Table<Need>,
}

impl ProgramSwap {
    /// `settings` are the machine's own. `named_slots` has the slot of each emitter name's key, and
    /// `needs` has an entry for each of the new program's audio.
    pub fn new(
        settings: &MachineSettings,
        old: &Verified,
        program: Arc<Verified>,
        changes: Changes,
        named_slots: Vec<u32>,
        needs: Table<Need>,
    ) -> Self {
        let topics = |program| [World::cell_count(program, settings), program.buses.len()];
        Self {
            clocks: ClocksSwap::new(&program),
            world: WorldSwap::new(old, &program, settings, named_slots),
            watches: WatchesSwap::new(settings, topics(old), topics(&program)),
            buses: BusesSwap::new(&program),
            instances: InstancesSwap::new(program.sounds.len(), settings),
            picker: Picker::new(&program, settings.paging()),
            tracer: TracerSwap::new(&program, settings),
            needs,
            program,
            changes,
        }
    }

    /// After the swap, says what the machine was using then.
    pub fn usage(&self) -> &Usage {
        &self.changes.usage
    }

    fn has_lost(&self, sound: SoundId) -> bool {
        self.program.sounds.get(sound.index()).is_some_and(|sound| sound.is_gone)
    }
}

/// Ends all that the new program has no code or audio for.
pub fn prepare(state: &mut State, swap: &ProgramSwap, out: &mut impl Output) {
    end_lost_voices(state, swap, out);
    // The second round is for what the handlers of the first have started. Its own handlers can
    // start no more, so a sound that restarts itself in `on end` does not outlive its bank.
    state.reloads.set_next_program(Some(swap.program.clone()));
    end_lost_voices(state, swap, out);
    state.reloads.set_next_program(None);

    for take in state.takes.all_ids() {
        // The first cut leaves a tail, and the second leaves that to the mixer.
        while state.takes.contains(take)
            && swap.changes.lost_audio.binary_search(&state.takes[take].audio()).is_ok()
        {
            removal::end_take(state, take, Some(Cut::ABRUPT), out);
        }
    }
}

fn end_lost_voices(state: &mut State, swap: &ProgramSwap, out: &mut impl Output) {
    for id in state.voices.all_ids() {
        let voice = &state.voices[id];
        let can_be_lost = match voice.kind() {
            _ if !state.voices.contains(id) => false,
            Kind::Sound | Kind::Scene => true,
            // Nothing would be left to stop a loop that a lost sound has put on an emitter.
            Kind::Take(take) => voice.parent().is_none() && state.takes[take].is_looped(),
            Kind::Tail(_) | Kind::BusSettings(_) => false,
        };
        if can_be_lost && swap.has_lost(voice.sound()) {
            cuts::cut_short(state, id, Cut::ABRUPT, out);
        }
    }
    run::settle(state, out);
}

pub fn apply(state: &mut State, swap: &mut ProgramSwap, out: &mut impl Output) {
    std::mem::swap(&mut state.program, &mut swap.program);
    state.generation = state.generation.wrapping_add(1);
    state.clocks.swap(&mut swap.clocks);
    state.watches.swap(&mut swap.watches);
    state.instances.swap(&mut swap.instances);
    state.tracer.swap(&mut swap.tracer);
    std::mem::swap(&mut state.picker, &mut swap.picker);
    let now = state.clocks.now();
    state.world.swap(&mut swap.world, [&swap.program, &state.program], &swap.changes, now);
    swap_needs(state, &mut swap.needs);
    swap_buses(state, &mut swap.buses, out);

    let mut has_old_code = false;
    for voice in state.voices.all_ids() {
        if state.voices.contains(voice) && state.voices[voice].is_script() {
            settings::reload(state, voice, out);
            restarts::plan(state, voice);
            has_old_code |= restarts::is_outdated(state, voice);
        }
    }
    state.reloads.set_has_old_code(has_old_code);
    for take in state.takes.all_ids() {
        if state.takes.contains(take) {
            let audio = state.takes[take].audio();
            let has_new_cues = swap.changes.recued.binary_search(&audio).is_ok();
            playing::reload(state, take, &swap.program, has_new_cues, out);
        }
    }
    for (_, voice) in state.voices.iter() {
        swap.changes.usage.add_body(voice.body());
        if let Some(take) = voice.take() {
            swap.changes.usage.add_audio(state.takes[take].audio());
        }
    }
    // The lines at which voices wait may have moved.
    notes::all_waits(state, out);
}

/// This must come before any review of the virtual takes, which may need a stream now.
fn swap_needs(state: &mut State, needs: &mut Table<Need>) {
    let (view, parts) = state.split();
    parts.virtualization.swap_needs(needs);
    for (id, _) in view.takes.iter().filter(|(_, take)| take.began().is_some()) {
        parts.virtualization.reload(id, &view);
    }
}

fn swap_buses(state: &mut State, swap: &mut BusesSwap, out: &mut impl Output) {
    state.buses.swap(swap);
    for (bus, handles) in swap.old_settings_voices() {
        for &handle in handles {
            let Some(voice) = state.voices.find(handle) else { continue };
            if state.program.buses[bus.index()].settings.contains(&state.voices[voice].sound()) {
                state.buses.add_settings_voice(bus, handle);
            } else {
                state.watches.remove_all(voice);
                state.stacks.free(state.voices[voice].stack());
                removal::remove_voice(state, voice);
            }
        }
        mixing::update_bus(state, bus, out);
    }
    starts::start_for_buses(state);

    // The takes are counted anew, because the tree of buses may have another shape.
    for (_, take) in state.takes.iter() {
        let voice = &state.voices[take.voice()];
        if take.began().is_some() && !voice.is_tail() {
            for bus in state.program.bus_and_above(voice.bus()) {
                state.buses.add_take(bus);
            }
        }
    }
    if state.clocks.has_pause_requests() {
        pauses::apply(state, out);
    }
}
