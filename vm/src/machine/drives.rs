//! `drive`, and what it mostly reads: `playhead` and `envelope`.

use super::Machine;
use super::takes::Take;
use super::world::World;
use crate::op::VariableId;
use crate::output::Output;
use crate::store::NIL;
use crate::store::history::Subject;
use crate::store::pool::Pool;
use crate::store::watches::{Reads, Watch};

impl World {
    /// The playhead and envelope of the latest take that a voice or one below it has played, and whether
    /// they are moving.
    pub fn playhead(&self, slot: u32, takes: &Pool<Take>) -> (f64, f64, bool) {
        match self.voices.find(self.sounding[slot].latest_take) {
            NIL => (self.sounding[slot].resting_playhead, 0.0, false),
            latest => {
                let take = &takes[self.voices[latest].take];
                let audio = &self.program.audio[take.audio.index()];
                let position = take.position_at(self.clock_of(latest), audio);
                (audio.seconds_at(position), audio.envelope.at(position), true)
            }
        }
    }
}

impl Machine {
    /// Tells a voice and those above it of their latest take, or else where their playhead rests. With
    /// `replaced`, only those whose latest take that is.
    pub(super) fn point_playheads(
        &mut self,
        mut slot: u32,
        replaced: Option<f64>,
        take: f64,
        resting: f64,
    ) {
        while slot != NIL
            && replaced.is_none_or(|replaced| self.world.sounding[slot].latest_take == replaced)
        {
            let own = &mut self.world.sounding[slot];
            (own.latest_take, own.resting_playhead) = (take, resting);
            self.watches.notify(self.world.playhead_topic(slot));
            slot = self.world.voices[slot].parent;
        }
    }

    /// For a watch that has just worked out a value and an offset. Of those that drive one state, the newest
    /// voice's writes it, and the others wait for that to end.
    pub(super) fn drive(
        &mut self,
        watch: u32,
        variable: VariableId,
        reads: &mut Reads,
        out: &mut impl Output,
    ) {
        let Watch { voice: slot, function, .. } = self.watches.pool[watch];
        let [value, offset] = [0, 1].map(|index| self.scratch.get(index).copied().unwrap_or(0.0));
        let is_global = self.world.program.variables[variable.index()].global;
        let home = |slot: u32| if is_global { NIL } else { self.world.voices[slot].emitter };
        let (emitter, subject) =
            (home(slot), Subject::Driver { variable: variable.0, offset: offset as u16 });
        let rival =
            self.watches.pool.find(f64::from_bits(self.world.history.get(emitter, subject) as u64));
        let rival = self.watches.pool[rival].voice;
        if rival != NIL
            && home(rival) == emitter
            && self.world.voices[rival].rank > self.world.voices[slot].rank
        {
            return reads.add(self.world.voice_topic(rival));
        }
        *self.world.history.entry(emitter, subject) =
            self.watches.pool.handle(watch).to_bits().into();
        let (topic, at) = (
            self.world.variable_topic(variable, emitter),
            self.world.program.functions[function.index()].start,
        );
        if self.check_finite(slot, at, &[value], out)
            && self.store(variable, emitter, offset as u16 as usize, value, true)
        {
            self.announce(topic, slot);
        }
        // So that it undoes any other write.
        reads.add(topic);
    }
}
