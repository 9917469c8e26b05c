//! Live settings, and the grid on which they and all else that moves are looked at.

use super::Machine;
use super::run::Flow;
use crate::op::Control;
use crate::output::Output;
use crate::program::Follower;
use crate::store::NIL;
use crate::store::watches::{Purpose, Queue, Watch};

/// Far past every audible value, and small enough that sums over a whole family stay finite.
const LARGEST: f64 = 1e9;

impl Machine {
    fn set_control(
        &mut self,
        slot: u32,
        control: Control,
        value: f64,
        at: u32,
        out: &mut impl Output,
    ) {
        if self.check_finite(slot, at, &[value], out) {
            // Each is held so that 0 stands for a setting that was never made.
            let value = match (control, value.clamp(-LARGEST, LARGEST)) {
                (Control::Lowpass | Control::Highpass | Control::Decay, value) => value.max(1e-3),
                (Control::Reverb, value) => (value - crate::math::SILENCE_DB).max(0.0),
                (Control::Width, value) => 1.0 - value.clamp(0.0, 1.0),
                (_, value) => value,
            };
            let voice = &mut self.world.voices[slot];
            let is_new =
                std::mem::replace(&mut self.world.sounding[slot].controls[control as usize], value)
                    != value;
            match voice.driven_bus() {
                Some(bus) if is_new => self.remix_bus(bus, out),
                _ => voice.controls_changed |= is_new,
            }
        }
    }

    pub(super) fn follow_settings(&mut self, slot: u32, out: &mut impl Output) -> Flow {
        let voice = &mut self.world.voices[slot];
        (voice.is_following, voice.is_restarting) = (true, false);
        self.world.sounding.if_written(slot, |own| own.controls = Default::default());
        let sound = voice.sound.index();
        for index in 0..self.world.program.sounds[sound].live.len() {
            let (follower, source) = self.world.program.sounds[sound].live[index];
            let Some(value) = self.begin_watch(slot, source, Purpose::Live(follower), out) else {
                return Flow::Yield;
            };
            let watch = self.world.voices[slot].watch;
            self.apply_setting(watch, value, out);
            // Nothing but a reload can change it.
            if let Watch { first_subscription: NIL, first_mover: NIL, queue: Queue::Idle, .. } =
                self.watches.pool[watch]
            {
                self.pop_watch(slot);
            }
        }
        Flow::GoOn
    }

    /// Gives a running voice the live settings that its sound has now. Those that are the same keep what
    /// `smooth` and `lfo` remember. They are all worked out on the grid.
    pub(super) fn refit_settings(&mut self, slot: u32, out: &mut impl Output) {
        let (program, voice) = (self.world.program.clone(), &self.world.voices[slot]);
        let live = &program.sounds[voice.sound.index()].live;
        let (mut watch, mut newer, mut is_kept) =
            (voice.watch, NIL, [false; super::limits::LIVE_SETTINGS]);
        if !voice.is_following {
            return;
        }
        while watch != NIL {
            let Watch { purpose, function, older, .. } = self.watches.pool[watch];
            let setting = if let Purpose::Live(follower) = purpose {
                Some((follower, function))
            } else {
                None
            };
            match setting.map(|setting| live.iter().position(|known| *known == setting)) {
                Some(None) => {
                    *self.link_to_older(slot, newer) = older;
                    self.drop_watch(watch);
                }
                kept => {
                    kept.flatten().into_iter().for_each(|index| is_kept[index] = true);
                    newer = watch;
                }
            }
            watch = older;
        }
        for (&(follower, function), _) in live.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            let Some(watch) = self.watches.pool.insert(Watch {
                voice: slot,
                function,
                purpose: Purpose::Live(follower),
                ..Watch::default()
            }) else {
                break;
            };
            *self.link_to_older(slot, newer) = watch;
            self.watches.enqueue(watch, Queue::NextGrid);
            newer = watch;
        }
        let (voice, mut controls) = (&self.world.voices[slot], [0.0; Control::COUNT]);
        for (follower, _) in live {
            if let Follower::Control(control) = *follower {
                controls[control as usize] = self.world.sounding[slot].controls[control as usize];
            }
        }
        if self.world.sounding[slot].controls == controls {
            return;
        }
        self.world.sounding[slot].controls = controls;
        match voice.driven_bus() {
            Some(bus) => self.remix_bus(bus, out),
            None => self.remix_below(slot, out),
        }
    }

    /// Where the watch below `newer` is named, or the newest if that is [`NIL`].
    fn link_to_older(&mut self, slot: u32, newer: u32) -> &mut u32 {
        if newer == NIL {
            &mut self.world.voices[slot].watch
        } else {
            &mut self.watches.pool[newer].older
        }
    }

    fn refresh(&mut self, watch: u32, out: &mut impl Output) {
        if let Some(value) = self.evaluate(watch, NIL, out) {
            self.apply_setting(watch, value, out);
        }
    }

    fn apply_setting(&mut self, watch: u32, value: f64, out: &mut impl Output) {
        if let Watch {
            voice, function, purpose: Purpose::Live(Follower::Control(control)), ..
        } = self.watches.pool[watch]
        {
            self.set_control(
                voice,
                control,
                value,
                self.world.program.functions[function.index()].start,
                out,
            );
        }
    }

    /// Brings the settings of a voice and its ancestors up to this frame, so that a new take starts at
    /// the right level. They stay queued, since takes that already sound change only on the grid.
    pub(super) fn refresh_family(&mut self, mut slot: u32, out: &mut impl Output) {
        while slot != NIL {
            let mut watch = self.world.voices[slot].watch;
            let faulted = self.cut.len();
            while watch != NIL && self.cut.len() == faulted {
                let Watch { purpose, queue, older, .. } = self.watches.pool[watch];
                if let (Purpose::Live(Follower::Control(_)), Queue::NextGrid) = (purpose, queue) {
                    self.refresh(watch, out);
                }
                watch = older;
            }
            slot = self.world.voices[slot].parent;
        }
    }

    pub(super) fn visit_grid(&mut self, out: &mut impl Output) {
        self.watches.tidy_grid();
        for place in 0..self.watches.grid.len() {
            self.prefetch_watches(place);
            let watch = self.watches.grid[place];
            let Watch { voice, purpose, queue: Queue::NextGrid, .. } = self.watches.pool[watch]
            else {
                continue;
            };
            self.watches.enqueue(watch, Queue::Idle);
            let Purpose::Live(_) = purpose else {
                self.test(watch, NIL, out);
                continue;
            };
            self.refresh(watch, out);
            if std::mem::take(&mut self.world.voices[voice].controls_changed) {
                self.remix_below(voice, out);
            }
        }
    }

    #[inline]
    fn prefetch_watches(&self, place: usize) {
        let voice_at = |ahead: usize| {
            self.watches
                .grid
                .get(place + ahead)
                .map_or(NIL, |&watch| self.watches.pool[watch].voice)
        };
        self.world.voices.prefetch(voice_at(4), size_of::<super::voice::Voice>());
        let voice = &self.world.voices[voice_at(2)];
        self.world.variables.prefetch(voice.emitter);
        self.frames.prefetch(voice.frame);
    }

    fn remix_below(&mut self, root: u32, out: &mut impl Output) {
        let mut slot = root;
        while slot != NIL {
            if self.world.voices[slot].is_take() {
                self.remix_take(slot, out);
            }
            self.for_tails_of(slot, |machine, tail| machine.remix_take(tail, out));
            slot = self.next_below(root, slot, true);
        }
    }
}
