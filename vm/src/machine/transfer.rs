//! Moves what one emitter is doing to another.

use super::Machine;
use super::compute::bulk_cost;
use super::lanes::Standing;
use crate::op::VariableId;
use crate::output::{Output, Reason};
use crate::store::NIL;
use crate::store::watches::{Purpose, Queue};

impl Machine {
    /// `by` is the scene that asked, or [`NIL`] for the game.
    pub(super) fn move_voices(&mut self, from: u32, to: u32, by: u32, out: &mut impl Output) {
        if from == to || from == NIL || to == NIL {
            return;
        }
        self.move_variables(from, to, by);
        self.note_move(Some(to), by);
        let visited = self.world.history.move_picks(from, to);
        self.charge(by, visited);
        let mut slot = self.world.emitters[from].first_voice;
        while slot != NIL {
            let (voice, next) = (&self.world.voices[slot], self.world.neighbours.next(slot));
            // A scene stands for the game, and stays.
            if !voice.is_scene && self.world.sounding[slot].claim.standing == Standing::Outside {
                self.rehome(slot, to);
            }
            slot = next;
        }
        // Holders first, so that no voice in line takes a lane only to lose it again.
        for wanted in [Standing::Holds, Standing::Waits] {
            while let Some(slot) = self.first_contender(from, wanted) {
                self.leave_lane(slot);
                self.rehome(slot, to);
                if wanted == Standing::Holds {
                    self.contest(slot, Reason::Interrupted, out)
                } else {
                    self.join_line(slot, out)
                }
            }
        }
    }

    fn first_contender(&self, emitter: u32, standing: Standing) -> Option<u32> {
        let all =
            std::iter::successors(Some(self.world.emitters[emitter].first_contender), |&slot| {
                Some(self.contenders.next(slot))
            });
        all.take_while(|&slot| slot != NIL)
            .find(|&slot| self.world.sounding[slot].claim.standing == standing)
    }

    fn move_variables(&mut self, from: u32, to: u32, by: u32) {
        self.world.variables.move_row(from, to);
        self.charge(by, bulk_cost(self.world.program.row_width as u32) as u32);
        for id in (0..self.world.program.variables.len() as u32).map(VariableId) {
            for emitter in [from, to] {
                let variable = &self.world.program.variables[id.index()];
                if !variable.global {
                    let first = self.world.variables.cell(variable, emitter);
                    (first..first + variable.default.len())
                        .for_each(|cell| self.report(id, emitter, cell));
                    self.announce(self.world.variable_topic(id, emitter), by);
                }
            }
        }
    }

    fn rehome(&mut self, slot: u32, to: u32) {
        let voice = &mut self.world.voices[slot];
        self.world.neighbours.remove(&mut self.world.emitters[voice.emitter].first_voice, slot);
        self.world.neighbours.push(&mut self.world.emitters[to].first_voice, slot);
        voice.emitter = to;
        // Those that it outdid in driving a state have it back.
        let mut watch = voice.watch;
        self.watches.notify(self.world.voice_topic(slot));
        // What they read as `self` has changed too.
        while watch != NIL {
            let is_control = matches!(self.watches.pool[watch].purpose, Purpose::Live(_));
            self.watches.enqueue(watch, if is_control { Queue::NextGrid } else { Queue::Now });
            watch = self.watches.pool[watch].older;
        }
    }
}
