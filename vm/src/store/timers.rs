//! Wakes slots in order of frame, then rank, without visiting those that sleep.
//!
//! Only what is due in the present quantum is sorted, in a heap. The rest waits unsorted in wheels, each
//! of which turns once for every notch of the next.

use super::lists::Lists;
use super::{NIL, Paging};

const WHEEL_BITS: u32 = 10;
const NOTCHES: usize = 1 << WHEEL_BITS;
const WHEELS: usize = 64_usize.div_ceil(WHEEL_BITS as usize);

pub(crate) struct Timers {
    /// Frames in a quantum, as a power of two.
    shift: u32,
    quantum: u64,
    /// Each slot's frame and rank.
    keys: Vec<[u64; 2]>,
    /// 0 when idle, `IN_HEAP` plus a position, or one past a notch.
    homes: Vec<u32>,
    links: Lists,
    notches: Vec<u32>,
    heap: Vec<Due>,
}

const IN_HEAP: u32 = 1 << 31;

#[derive(Clone, Copy, Default)]
struct Due {
    key: [u64; 2],
    slot: u32,
}

impl Timers {
    pub fn new(capacity: usize, quantum_frames: u64, paging: Paging) -> Self {
        Self {
            shift: quantum_frames.ilog2(),
            quantum: 0,
            keys: paging.zeroed(capacity + 1),
            homes: paging.zeroed(capacity + 1),
            links: Lists::new(capacity, paging),
            notches: paging.zeroed(WHEELS * NOTCHES),
            heap: paging.reserve(capacity),
        }
    }

    /// Replaces the slot's earlier timer, if it has one.
    pub fn set(&mut self, slot: u32, frame: u64, rank: u64) {
        self.cancel(slot);
        self.keys[slot as usize] = [frame, rank];
        self.place(slot);
    }

    pub fn cancel(&mut self, slot: u32) {
        match std::mem::take(&mut self.homes[slot as usize]) {
            0 => {}
            home if home & IN_HEAP != 0 => self.close_gap((home & !IN_HEAP) as usize),
            home => self.links.remove(&mut self.notches[home as usize - 1], slot),
        }
    }

    /// The first slot that is due before `limit`, and its frame.
    pub fn pop_before(&mut self, limit: u64) -> Option<(u32, u64)> {
        let Due { key: [frame, _], slot } = *self.heap.first().filter(|first| first.key[0] < limit)?;
        self.cancel(slot);
        Some((slot, frame))
    }

    /// Moves on to the next quantum.
    pub fn turn(&mut self) {
        self.quantum += 1;
        let wheel = self.quantum.trailing_zeros() / WHEEL_BITS;
        let mut slot = std::mem::take(&mut self.notches[notch(wheel, self.quantum)]);
        while slot != NIL {
            let next = self.links.next(slot);
            self.place(slot);
            slot = next;
        }
    }

    fn place(&mut self, slot: u32) {
        let key = self.keys[slot as usize];
        let quantum = key[0] >> self.shift;
        if quantum <= self.quantum {
            self.heap.push(Due { key, slot });
            self.sift(self.heap.len() - 1, Due { key, slot });
        } else {
            let notch = notch((quantum ^ self.quantum).ilog2() / WHEEL_BITS, quantum);
            self.links.push(&mut self.notches[notch], slot);
            self.homes[slot as usize] = notch as u32 + 1;
        }
    }

    fn close_gap(&mut self, position: usize) {
        if let Some(last) = self.heap.pop()
            && position < self.heap.len()
        {
            self.sift(position, last);
        }
    }

    /// Puts `due` where it belongs, starting from a gap at `position`.
    fn sift(&mut self, mut position: usize, due: Due) {
        while position > 0 && due.key < self.heap[(position - 1) / 2].key {
            self.put(position, self.heap[(position - 1) / 2]);
            position = (position - 1) / 2;
        }
        while let Some(left) = self.heap.get(2 * position + 1) {
            let right_is_first = self.heap.get(2 * position + 2).is_some_and(|right| right.key < left.key);
            let child = 2 * position + 1 + usize::from(right_is_first);
            if due.key <= self.heap[child].key {
                break;
            }
            self.put(position, self.heap[child]);
            position = child;
        }
        self.put(position, due);
    }

    fn put(&mut self, position: usize, due: Due) {
        self.heap[position] = due;
        self.homes[due.slot as usize] = IN_HEAP | position as u32;
    }
}

fn notch(wheel: u32, quantum: u64) -> usize {
    wheel as usize * NOTCHES + (quantum >> (wheel * WHEEL_BITS)) as usize % NOTCHES
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        /// The start lies just before a turn of three wheels at once, and past frame 2^32.
        #[test]
        fn slots_wake_as_a_sorted_list_would(
            plan in prop::collection::vec((1..40_u32, prop::option::weighted(0.8, 0..20_000_u64)), 0..200),
        ) {
            let start = (1 << 33) - 3000;
            let mut timers = Timers::new(40, 4, Paging::Eager);
            timers.quantum = start / 4;
            let mut model = std::collections::BTreeMap::new();
            for (slot, delay) in plan {
                // Squaring the spread crowds the present quantum too.
                match delay.map(|delay| start + delay * delay / 20_000) {
                    Some(frame) => { timers.set(slot, frame, slot.into()); model.insert(slot, frame) }
                    None => { timers.cancel(slot); model.remove(&slot) }
                };
            }
            let mut expected: Vec<(u32, u64)> = model.into_iter().collect();
            expected.sort_by_key(|&(slot, frame)| (frame, slot));
            let mut woken = Vec::new();
            for first in (start..start + 20_004).step_by(4) {
                while let Some((slot, frame)) = timers.pop_before(first + 4) {
                    prop_assert!(frame >= first);
                    woken.push((slot, frame));
                }
                timers.turn();
            }
            prop_assert_eq!(woken, expected);
        }
    }
}
