//! The machine: its state, and the order of things on a frame.

mod buses;
mod clocks;
mod compute;
mod conditions;
mod controls;
mod crowds;
mod cues;
mod drives;
mod emitters;
mod endings;
mod game;
mod hearing;
mod lanes;
pub mod limits;
mod movers;
mod perform;
mod picks;
mod refit;
mod registers;
mod restarts;
mod run;
mod space;
mod starts;
mod tails;
mod takes;
mod tracing;
mod transfer;
mod voice;
mod world;
mod writes;

use std::sync::Arc;

pub use game::Change;
pub use refit::Refit;
pub use space::Pose;

use crate::output::Output;
use crate::store::frames::Frames;
use crate::store::lists::Lists;
use crate::store::pool::Pool;
use crate::store::roster::Roster;
use crate::store::timers::Timers;
use crate::store::watches::Watches;
use crate::store::{NIL, Paging};
use crate::verify::Verified;
use world::World;

/// Capacities are clamped to 1..=[`limits::SLOTS`].
#[derive(Clone, Copy, Debug)]
pub struct MachineSettings {
    pub rate: u32,
    /// Frames between the points of the grid: a power of two.
    pub quantum: u32,
    pub seed: u64,
    pub emitters: usize,
    pub voices: usize,
    pub takes: usize,
    pub watches: usize,
    /// How many takes are mixed at once. It may be 0.
    pub audible: usize,
    pub glides: usize,
    pub history: usize,
    /// The most that the registers of all voices may take.
    pub frame_bytes: usize,
    /// Instructions that all voices together may run in one quantum.
    pub budget: u64,
    /// Leaves memory untouched until it is used, which only an offline render can afford.
    pub lazy_memory: bool,
    /// Whether to note each instruction that runs.
    pub coverage: bool,
    /// Whether to send an event for each take that is cut short.
    pub reports_cuts: bool,
}

impl MachineSettings {
    fn paging(&self) -> Paging {
        if self.lazy_memory { Paging::Lazy } else { Paging::Eager }
    }
}

/// How often each capacity has been passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub refused_emitters: u64,
    pub refused_voices: u64,
    pub refused_takes: u64,
    pub skipped_glides: u64,
    pub lost_cues: u64,
    pub forgotten_history: u64,
    pub polled_watches: u64,
    pub overloaded_quanta: u64,
}

pub struct Machine {
    settings: MachineSettings,
    world: World,
    frames: Frames,
    /// The frame on which conditions and live settings run.
    scratch: Vec<f64>,
    timers: Timers,
    watches: Watches,
    takes: Pool<takes::Take>,
    tails: usize,
    marks: Pool<cues::Mark>,
    last_cue_id: u64,
    hearing: hearing::Hearing,
    /// The takes whose pitch follows their motion.
    dopplers: Roster,
    /// The last frame on which anything moves, once anything has.
    space_settles_at: Option<u64>,
    /// Voices that are due, and wait for their bus to run again.
    held: Roster,
    bus_voices: usize,
    /// Voices that are to start again on this frame.
    restarts: Roster,
    movers: Pool<movers::Mover>,
    /// By sound, and the links within each.
    crowds: Vec<crowds::Crowd>,
    kin: Lists,
    siblings: Lists,
    /// Links the voices that hold or wait for the lanes of each emitter.
    contenders: Lists,
    picker: picks::Picker,
    /// The handles of the voices that are running, each above the one that started or stopped it.
    stack: Vec<f64>,
    /// Voices that have been cut short and are not on the stack yet.
    cut: Vec<u32>,
    tickets: Vec<game::Ticket>,
    /// For each instruction, whether it has already reported a value that is not finite.
    reported: Vec<bool>,
    /// Instructions, and their like in other work, so far in this quantum.
    load: u64,
    scene_load: u64,
    /// Voices and takes started so far, which ranks them.
    started: u64,
    last_voice_number: u64,
    unnamed_emitters: u32,
    counters: Counters,
}

impl Machine {
    pub fn new(program: Arc<Verified>, mut settings: MachineSettings) -> Self {
        settings.voices += program.buses.iter().map(|bus| bus.settings.len()).sum::<usize>();
        settings.watches += program.buses.len() * crate::Control::COUNT;
        let MachineSettings { emitters, voices, takes, watches, glides, history, .. } =
            &mut settings;
        for capacity in [emitters, voices, takes, watches, glides, history] {
            *capacity = (*capacity).clamp(1, limits::SLOTS);
        }
        let paging = settings.paging();
        let nodes = settings.voices + settings.takes;
        let sizes = program.sounds.iter().map(|sound| program.frames[sound.body.index()]);
        let world = World::new(program.clone(), &settings, paging);
        let mut machine = Self {
            frames: Frames::new(sizes, settings.voices, settings.frame_bytes, paging),
            scratch: paging.zeroed(limits::FRAME_SLOTS),
            timers: Timers::new(nodes, settings.quantum.into(), paging),
            watches: Watches::new(
                settings.watches,
                world::topic_count(&program, &settings),
                paging,
            ),
            takes: Pool::new(settings.takes, paging),
            tails: 0,
            marks: Pool::new(2 * settings.takes + 1024, paging),
            last_cue_id: 0,
            hearing: hearing::Hearing::new(settings.takes, paging),
            dopplers: Roster::new(settings.takes, paging),
            space_settles_at: None,
            held: Roster::new(nodes, paging),
            bus_voices: 0,
            restarts: Roster::new(nodes, paging),
            movers: Pool::new(settings.watches, paging),
            crowds: paging.zeroed(program.sounds.len()),
            kin: Lists::new(nodes, paging),
            siblings: Lists::new(nodes, paging),
            contenders: Lists::new(nodes, paging),
            picker: picks::Picker::new(&program, paging),
            stack: paging.reserve(run::stack_capacity(settings.voices)),
            cut: paging.reserve(settings.voices),
            tickets: paging.zeroed(settings.voices),
            reported: paging.zeroed(program.code.len()),
            load: 0,
            scene_load: 0,
            started: 0,
            last_voice_number: 0,
            unnamed_emitters: 0,
            counters: Counters::default(),
            world,
            settings,
        };
        machine.start_buses();
        machine
    }

    /// With the capacities that it really has.
    pub fn settings(&self) -> MachineSettings {
        self.settings
    }

    /// The next frame to run, on which the game's calls take effect.
    pub fn now(&self) -> u64 {
        self.world.now
    }

    pub fn voice_count(&self) -> usize {
        (self.world.voices.len() - self.takes.len()).saturating_sub(self.bus_voices)
    }

    pub fn take_count(&self) -> usize {
        self.takes.len() - self.tails
    }

    pub fn virtual_take_count(&self) -> usize {
        self.hearing.silent.members().len()
    }

    pub fn counters(&self) -> Counters {
        Counters {
            forgotten_history: self.world.history.evicted,
            polled_watches: self.watches.polled,
            ..self.counters
        }
    }

    /// For each instruction, whether it has run. Empty unless the settings ask for coverage.
    pub fn coverage(&self) -> impl Iterator<Item = bool> {
        self.world.has_run.iter().map(std::cell::Cell::get)
    }

    /// Runs the frames from [`Self::now`] up to `limit`, but not past the end of the present quantum.
    pub fn run_until(&mut self, limit: u64, out: &mut impl Output) {
        let (first, quantum) = (self.world.now, u64::from(self.settings.quantum));
        let limit = limit.min((first + 1).next_multiple_of(quantum));
        if limit <= first {
            return;
        }
        self.test_conditions(NIL, out);
        if first.is_multiple_of(quantum) {
            self.visit_grid(out);
            self.follow_moves(out);
            if first.is_multiple_of(quantum * hearing::REVIEW_QUANTA) {
                self.review_hearing(hearing::WEIGHED_PER_REVIEW, out);
            }
        }
        self.run_stack(out);
        while let Some((slot, frame)) = self.timers.pop_before(limit) {
            self.prefetch_upcoming();
            self.world.now = frame.max(self.world.now);
            if self.is_due(slot) {
                self.fall_due(slot, out);
            }
            if !self.is_settled() {
                self.run_stack(out);
            }
        }
        self.world.now = limit;
        if limit.is_multiple_of(quantum) {
            self.counters.overloaded_quanta += u64::from(self.is_overloaded());
            (self.load, self.scene_load) = (0, 0);
            self.timers.turn();
        }
    }

    fn is_overloaded(&self) -> bool {
        self.load > self.settings.budget
    }
}
