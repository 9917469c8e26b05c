//! Holds the game's batches until their frames come, and then sends them back.

use std::collections::VecDeque;

use spirant_vm::EmitterKey;

use crate::protocol::{Batch, BatchRings, Message};

pub(super) struct Schedule {
    rings: BatchRings,
    /// The batches whose frame has not come, earliest first. The queue has room for every batch
    /// that the game may have in flight, so it never grows.
    waiting: VecDeque<Batch>,
    late_batches: u64,
}

impl Schedule {
    pub fn new(rings: BatchRings) -> Self {
        let waiting = VecDeque::with_capacity(rings.incoming.buffer().capacity());
        Self { rings, waiting, late_batches: 0 }
    }

    /// Takes in the batches that have arrived, and passes their new emitters to `declare` at once.
    ///
    /// Batches that arrive meanwhile are left for the next quantum, so that a busy game cannot
    /// keep the audio thread here.
    pub fn receive(&mut self, now: u64, mut declare: impl FnMut(EmitterKey, u64)) {
        let due = |batch: &Batch| batch.frame.unwrap_or(now).max(now);
        for _ in 0..self.rings.incoming.slots() {
            let Ok(batch) = self.rings.incoming.pop() else { break };
            for message in &batch.messages {
                if let Message::DeclareEmitter { key, seed } = *message {
                    declare(key, seed);
                }
            }
            if batch.frame.is_some_and(|frame| frame < now) {
                self.late_batches += 1;
            }

            let index = self.waiting.partition_point(|earlier| due(earlier) <= due(&batch));
            self.waiting.insert(index, batch);
        }
    }

    /// Passes each batch that is due to `apply`, and returns it to the game.
    pub fn apply_due(&mut self, now: u64, mut apply: impl FnMut(&mut Batch)) {
        let is_due = |batch: &mut Batch| batch.frame.is_none_or(|frame| frame <= now);
        while let Some(mut batch) = self.waiting.pop_front_if(is_due) {
            apply(&mut batch);
            batch.landed = now;
            // The ring has room for every batch. If it were ever full, leaking the batch would be
            // better than freeing it on this thread.
            if let Err(full) = self.rings.outgoing.push(batch) {
                std::mem::forget(full);
            }
        }
    }

    /// The frame of the earliest waiting batch, or `u64::MAX` if there is none.
    pub fn next_frame(&self) -> u64 {
        self.waiting.front().and_then(|batch| batch.frame).unwrap_or(u64::MAX)
    }

    /// How many timed batches have arrived after their frame.
    pub fn late_batches(&self) -> u64 {
        self.late_batches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::protocol::connect;

    /// Sends one batch for each frame, numbered from 0, and receives them on frame 100.
    fn scheduled(frames: &[Option<u64>]) -> (Schedule, BatchRings) {
        let (mut game, audio) = connect(&Settings::default());
        for (number, &frame) in (0..).zip(frames) {
            let batch = Batch { frame, number, ..Batch::default() };
            assert!(game.batches.outgoing.push(batch).is_ok());
        }
        let mut schedule = Schedule::new(audio.batches);
        schedule.receive(100, |_, _| {});
        (schedule, game.batches)
    }

    fn applied(schedule: &mut Schedule, now: u64) -> Vec<u64> {
        let mut numbers = Vec::new();
        schedule.apply_due(now, |batch| numbers.push(batch.number));
        numbers
    }

    #[test]
    fn batches_land_by_frame_and_then_in_the_order_they_were_sent() {
        let (mut schedule, _) = scheduled(&[Some(300), None, Some(200), Some(50), Some(200)]);
        assert_eq!(applied(&mut schedule, 100), [1, 3]);
        assert_eq!(schedule.late_batches(), 1);
        assert_eq!(schedule.next_frame(), 200);
        assert_eq!(applied(&mut schedule, 200), [2, 4]);
        assert_eq!(applied(&mut schedule, 300), [0]);
        assert_eq!(schedule.next_frame(), u64::MAX);
    }

    #[test]
    fn a_batch_comes_back_with_the_frame_on_which_it_landed() {
        let (mut schedule, mut game) = scheduled(&[Some(50)]);
        applied(&mut schedule, 100);
        assert_eq!(game.incoming.pop().unwrap().landed, 100);
    }
}
