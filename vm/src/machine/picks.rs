//! Choosing a take from a bucket. Each emitter has its own memory of each bucket.

use super::Machine;
use super::compute::bulk_cost;
use crate::chance::Dice;
use crate::op::BucketId;
use crate::program::{Entry, Order, Program, take};
use crate::store::Paging;
use crate::store::history::{History, Subject};

/// Recent picks fit eight to a memory, newest first, each as its index plus one.
const PICKS_PER_PAGE: usize = 8;

/// Room to work in, as large as the largest bucket.
pub(super) struct Picker {
    weights: Vec<f64>,
    order: Vec<u16>,
}

impl Machine {
    pub(super) fn pick(
        &mut self,
        slot: u32,
        id: Option<BucketId>,
        emitter: u32,
    ) -> [f64; take::WIDTH] {
        let mut slots = [0.0; take::WIDTH];
        let Some((id, bucket)) =
            id.and_then(|id| Some((id, self.world.program.buckets.get(id.index())?)))
        else {
            return slots;
        };
        let voice = &mut self.world.voices[slot];
        let mut memory = Memory {
            history: &mut self.world.history,
            emitter,
            bucket: id.0,
            guess: &mut voice.memory,
        };
        let (dice, count) = (&mut voice.dice, bucket.entries.len());
        let index = match bucket.order {
            _ if count == 1 => 0,
            Order::Random { avoid } => {
                self.picker.by_weight(&bucket.entries, avoid.into(), &mut memory, dice)
            }
            Order::Shuffle => self.picker.shuffled(count, memory.page(0), dice),
            Order::Cycle => {
                let next = memory.page(0);
                let index = *next as usize % count;
                *next = index as u128 + 1;
                index
            }
        };
        let entry = &bucket.entries[index];
        let mut roll =
            |[low, high]: [f64; 2]| if low == high { low } else { dice.between(low, high) };
        slots[take::RECORDING] = entry.recording.to_value();
        slots[take::VOLUME] = entry.volume + roll(bucket.volume);
        slots[take::PITCH] = entry.pitch + roll(bucket.pitch);
        slots[take::TAG] = entry.tag;
        slots[take::BUCKET] = id.to_value();
        self.charge(slot, bulk_cost(count as u32) as u32);
        slots
    }
}

struct Memory<'a> {
    history: &'a mut History,
    emitter: u32,
    bucket: u32,
    guess: &'a mut u32,
}

impl Memory<'_> {
    fn page(&mut self, page: usize) -> &mut u128 {
        self.history.entry_near(
            self.guess,
            self.emitter,
            Subject::Picks { bucket: self.bucket, page: page as u16 },
        )
    }
}

impl Picker {
    pub fn new(program: &Program, paging: Paging) -> Self {
        let largest = program.buckets.iter().map(|bucket| bucket.entries.len()).max().unwrap_or(0);
        Self { weights: paging.zeroed(largest), order: paging.zeroed(largest) }
    }

    #[inline]
    fn by_weight(
        &mut self,
        entries: &[Entry],
        avoid: usize,
        memory: &mut Memory,
        dice: &mut Dice,
    ) -> usize {
        let (weights, pages) = (&mut self.weights[..entries.len()], avoid.div_ceil(PICKS_PER_PAGE));
        weights.iter_mut().zip(entries).for_each(|(weight, entry)| *weight = entry.weight);
        for page in 0..pages {
            let mut picks = *memory.page(page);
            for _ in 0..(avoid - page * PICKS_PER_PAGE).min(PICKS_PER_PAGE) {
                weights
                    .get_mut(usize::from(picks as u16).wrapping_sub(1))
                    .into_iter()
                    .for_each(|weight| *weight = 0.0);
                picks >>= 16;
            }
        }
        // Counted and not searched for, since no branch on a roll can be foreseen.
        let mut total = 0.0;
        weights.iter_mut().for_each(|weight| (total, *weight) = (total + *weight, total + *weight));
        let rolled = dice.fraction() * total;
        let chosen = weights.iter().filter(|&&sum| sum <= rolled).count().min(entries.len() - 1);
        let mut newest = chosen as u128 + 1;
        for page in 0..pages {
            let picks = memory.page(page);
            (*picks, newest) = (*picks << 16 | newest, *picks >> (16 * (PICKS_PER_PAGE - 1)));
        }
        chosen
    }

    /// A round is remembered as its first take and the seed that orders the rest, so that a bucket of
    /// any size needs one memory.
    fn shuffled(&mut self, count: usize, memory: &mut u128, dice: &mut Dice) -> usize {
        let [mut dealt, mut first, last] =
            [0, 16, 32].map(|shift| usize::from((*memory >> shift) as u16));
        let mut seed = (*memory >> 64) as u32;
        if dealt == 0 || dealt >= count {
            first = if dealt == 0 {
                dice.below(count)
            } else {
                (last + 1 + dice.below(count - 1)) % count
            };
            (dealt, seed) = (0, dice.word());
        }
        let order = &mut self.order[..count];
        order.iter_mut().zip(0..).for_each(|(place, index)| *place = index);
        order.swap(0, first % count);
        let mut round = Dice::new(&[seed.into()]);
        for place in 1..=dealt {
            order.swap(place, place + round.below(count - place));
        }
        let chosen = order[dealt];
        *memory = u128::from(seed) << 64
            | u128::from(chosen) << 32
            | (first as u128) << 16
            | (dealt as u128 + 1);
        chosen.into()
    }
}
