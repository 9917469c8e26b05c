//! Wakes slots in order of frame, then rank, without visiting those that sleep.
//!
//! Sleepers wait unsorted in wheels, each of which turns once for every notch of the next. Those of a quantum
//! are sorted when it begins, so that it is known who comes next. What is set for it after that goes in a heap.

use super::{NIL, Paging, prefetch};

const WHEEL_BITS: u32 = 10;
const NOTCHES: usize = 1 << WHEEL_BITS;
const WHEELS: usize = 64_usize.div_ceil(WHEEL_BITS as usize);
/// The lists of one notch. They are walked side by side, so that their waits for memory overlap.
const STRANDS: usize = 8;

pub(crate) struct Timers {
    /// Frames in a quantum, as a power of two.
    shift: u32,
    quantum: u64,
    timers: Vec<Timer>,
    strands: Vec<u32>,
    /// The present quantum's, from `next` on. A cancelled one has the slot [`NIL`].
    sorted: Vec<Due>,
    next: usize,
    unsorted: Vec<Due>,
    /// For each frame of a quantum, where its timers go among the sorted.
    starts: Vec<usize>,
    heap: Vec<Due>,
    /// A timer and its `previous`, which is written later, once its memory has come.
    unlinked: (u32, u32),
}

#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
struct Timer {
    /// Its frame and rank.
    key: [u64; 2],
    /// 0 when idle, `IN_HEAP` or `IN_SORTED` plus a position, or one past a strand.
    home: u32,
    previous: u32,
    next: u32,
}

const IN_HEAP: u32 = 1 << 31;
const IN_SORTED: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
struct Due {
    key: [u64; 2],
    slot: u32,
}

impl Timers {
    pub fn new(capacity: usize, quantum_frames: u64, paging: Paging) -> Self {
        let mut timers = Self {
            shift: quantum_frames.ilog2(),
            quantum: 0,
            timers: paging.reserve(capacity + 1),
            strands: paging.zeroed(WHEELS * NOTCHES * STRANDS),
            sorted: paging.reserve(capacity),
            next: 0,
            unsorted: paging.reserve(capacity),
            starts: paging.zeroed(quantum_frames as usize),
            heap: paging.reserve(capacity),
            unlinked: (NIL, NIL),
        };
        timers.timers.push(Timer::default());
        timers
    }

    /// Replaces the slot's earlier timer, if it has one.
    #[inline]
    pub fn set(&mut self, slot: u32, frame: u64, rank: u64) {
        if slot as usize >= self.timers.len() {
            self.timers.resize(slot as usize + 1, Timer::default());
        }
        self.cancel(slot);
        let due = Due { key: [frame, rank], slot };
        if frame >> self.shift <= self.quantum {
            self.heap.push(due);
            self.sift(self.heap.len() - 1, due);
        } else {
            self.wind(due);
        }
    }

    #[inline]
    pub fn cancel(&mut self, slot: u32) {
        if self.timers.get(slot as usize).is_some_and(|timer| timer.home != 0) {
            self.take_out(slot);
        }
    }

    #[inline]
    fn link(&mut self) {
        let (slot, previous) = std::mem::take(&mut self.unlinked);
        self.timers[slot as usize].previous = previous;
    }

    fn take_out(&mut self, slot: u32) {
        self.link();
        let Timer { home, previous, next, .. } = self.timers[slot as usize];
        self.timers[slot as usize].home = 0;
        match (home & (IN_HEAP | IN_SORTED), (home & (IN_SORTED - 1)) as usize) {
            (IN_HEAP, position) => self.close_gap(position),
            (IN_SORTED, position) => self.sorted[position].slot = NIL,
            (_, strand) => {
                match previous {
                    NIL => self.strands[strand - 1] = next,
                    _ => self.timers[previous as usize].next = next,
                }
                self.timers[next as usize].previous = previous;
            }
        }
    }

    /// The first slot that is due before `limit`, and its frame.
    #[inline]
    pub fn pop_before(&mut self, limit: u64) -> Option<(u32, u64)> {
        while self.sorted.get(self.next).is_some_and(|due| due.slot == NIL) {
            self.next += 1;
        }
        match (self.sorted.get(self.next), self.heap.first()) {
            (Some(&Due { key, slot }), other) if other.is_none_or(|other| key <= other.key) => {
                (key[0] < limit).then(|| {
                    (self.next, self.timers[slot as usize].home) = (self.next + 1, 0);
                    (slot, key[0])
                })
            }
            (_, first) => {
                let Due { key: [frame, _], slot } = *first.filter(|first| first.key[0] < limit)?;
                self.take_out(slot);
                Some((slot, frame))
            }
        }
    }

    /// The slot that will probably be woken after so many others, or [`NIL`].
    #[inline]
    pub fn upcoming(&self, after: usize) -> u32 {
        self.sorted.get(self.next + after).map_or(NIL, |due| due.slot)
    }

    /// How many of the sorted have had their turn.
    pub fn woken(&self) -> usize {
        self.next
    }

    /// Moves on to the next quantum. All of this one must have been woken.
    pub fn turn(&mut self) {
        self.quantum += 1;
        let first = strand(self.quantum.trailing_zeros() / WHEEL_BITS, self.quantum, 0);
        let mut heads: [u32; STRANDS] =
            std::array::from_fn(|index| std::mem::take(&mut self.strands[first + index]));
        while heads != [NIL; STRANDS] {
            for head in heads.iter_mut().filter(|head| **head != NIL) {
                let Timer { key, next, .. } = self.timers[*head as usize];
                prefetch(&self.timers, next as usize, size_of::<Timer>());
                let due = Due { key, slot: std::mem::replace(head, next) };
                if key[0] >> self.shift <= self.quantum {
                    self.unsorted.push(due)
                } else {
                    self.wind(due)
                }
            }
        }
        self.sort();
    }

    /// By counting each frame's, and then by rank within each frame.
    fn sort(&mut self) {
        let (mask, mut passed) = (self.starts.len() - 1, 0);
        self.sorted.clear();
        self.next = 0;
        if self.unsorted.len() < 16 {
            self.sorted.append(&mut self.unsorted);
            self.sorted.sort_unstable_by_key(|due| due.key);
        } else {
            self.sorted.resize(self.unsorted.len(), Due::default());
            self.starts.fill(0);
            self.unsorted.iter().for_each(|due| self.starts[due.key[0] as usize & mask] += 1);
            self.starts.iter_mut().for_each(|start| (*start, passed) = (passed, passed + *start));
            for due in self.unsorted.drain(..) {
                let start = &mut self.starts[due.key[0] as usize & mask];
                (self.sorted[*start], *start) = (due, *start + 1);
            }
            self.sorted
                .chunk_by_mut(|a, b| a.key[0] == b.key[0])
                .for_each(|frame| frame.sort_unstable_by_key(|due| due.key[1]));
        }
        self.sorted
            .iter()
            .zip(0..)
            .for_each(|(due, position)| self.timers[due.slot as usize].home = IN_SORTED | position);
    }

    #[inline]
    fn wind(&mut self, Due { key, slot }: Due) {
        let quantum = key[0] >> self.shift;
        let strand = strand((quantum ^ self.quantum).ilog2() / WHEEL_BITS, quantum, slot);
        let next = std::mem::replace(&mut self.strands[strand], slot);
        self.link();
        self.timers[slot as usize] = Timer { key, home: strand as u32 + 1, previous: NIL, next };
        self.unlinked = (next, slot);
        prefetch(&self.timers, next as usize, size_of::<Timer>());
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
            let right_is_first =
                self.heap.get(2 * position + 2).is_some_and(|right| right.key < left.key);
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
        self.timers[due.slot as usize].home = IN_HEAP | position as u32;
    }
}

fn strand(wheel: u32, quantum: u64, slot: u32) -> usize {
    (wheel as usize * NOTCHES + (quantum >> (wheel * WHEEL_BITS)) as usize % NOTCHES) * STRANDS
        + slot as usize % STRANDS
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
            quantum in prop::sample::select(&[4, 1024_u64][..]),
        ) {
            let start = (1 << 33) - 3072;
            let mut timers = Timers::new(40, quantum, Paging::Eager);
            timers.quantum = start / quantum;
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
            for first in (start..start + 20_004).step_by(quantum as usize) {
                while let Some((slot, frame)) = timers.pop_before(first + quantum) {
                    prop_assert!(frame >= first);
                    woken.push((slot, frame));
                }
                timers.turn();
            }
            prop_assert_eq!(woken, expected);
        }
    }
}
