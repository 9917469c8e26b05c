//! Filters each placed take as a head would, once for each ear.
//!
//! When a take moves, it is crossfaded from the filters of its old bearing to those of the new.

use std::ops::Range;
use std::sync::Arc;

use super::settings::MixerSettings;
use crate::buffer::silence;
use crate::head::{Bearing, Head};
use crate::kernels::{Quantum, Simd};
use crate::ramp::{Crossfade, Segment};
use crate::units::MAX_QUANTUM;

/// A take that moves gets a new direction once in this many quanta, so each fade meets the next.
const FADE_QUANTA: u32 = 2;
/// The old and the new filter of each ear, and then each channel's latest samples.
const ROWS_PER_TAKE: usize = 6;
const FIRST_HISTORY_ROW: usize = 4;

pub(super) struct Headphones {
    is_on: bool,
    head: Arc<Head>,
    /// Tells the present head from earlier ones.
    head_number: u32,
    /// How many frames the filters reach back, which is the length of a row.
    reach: usize,
    /// The state and the rows of each of the mixer's slots.
    takes: Vec<Ears>,
    rows: Vec<f32>,
    /// One channel's history and its quantum.
    input: Vec<f32>,
    filtered: Box<[[Quantum; 2]; 2]>,
    quantum: usize,
    simd: Simd,
}

#[derive(Clone)]
struct Ears {
    /// `None` stands for filters that change nothing.
    aim: Crossfade<Option<(Bearing, u32)>>,
    /// The share of the new filters in this quantum.
    share: Segment,
    /// Which of each ear's two filters is the new one.
    newer: usize,
    /// The taps of each ear's two filters that are not 0.
    taps: [[Range<usize>; 2]; 2],
}

impl Default for Ears {
    fn default() -> Self {
        Self { aim: Crossfade::at(None), share: Segment::ONE, newer: 0, taps: Default::default() }
    }
}

impl Headphones {
    pub fn new(is_on: bool, settings: &MixerSettings) -> Self {
        let reach = Head::reach(settings.rate);
        Self {
            is_on,
            head: Head::kemar(settings.rate),
            head_number: 0,
            reach,
            takes: vec![Ears::default(); settings.takes],
            rows: silence(settings.takes * ROWS_PER_TAKE * reach),
            input: silence(reach + MAX_QUANTUM),
            filtered: Box::new([[[0.0; _]; _]; _]),
            quantum: settings.quantum,
            simd: settings.simd,
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn switch(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    pub fn swap_head(&mut self, head: &mut Arc<Head>) {
        std::mem::swap(&mut self.head, head);
        self.head_number = self.head_number.wrapping_add(1);
    }

    pub fn reach(&self) -> usize {
        self.reach
    }

    /// Gives a take that has not been filtered so far a start. Without a `bearing`, its filters
    /// change nothing for one quantum, in which they hear what they need to fade in.
    pub fn begin(&mut self, slot: usize, bearing: Option<Bearing>) {
        let aim = bearing.map(|bearing| (bearing, self.head_number));
        self.takes[slot] = Ears { aim: Crossfade::at(aim), ..Ears::default() };
        rows_of(&mut self.rows, slot, self.reach)[FIRST_HISTORY_ROW * self.reach..].fill(0.0);
        self.write_filters(slot, bearing);
    }

    /// Moves a take's filters on by one quantum. Returns false once they change nothing.
    pub fn follow(&mut self, slot: usize, bearing: Option<Bearing>) -> bool {
        let aim = bearing.map(|bearing| (bearing, self.head_number));
        if aim.is_none() && self.takes[slot].aim.rests_at(None) {
            return false;
        }
        if self.takes[slot].aim.begins_fade_to(aim) {
            self.takes[slot].newer ^= 1;
            self.write_filters(slot, bearing);
        }
        let ears = &mut self.takes[slot];
        ears.share = ears.aim.advance(aim, FADE_QUANTA)[1].1;
        true
    }

    fn write_filters(&mut self, slot: usize, bearing: Option<Bearing>) {
        let ears = &mut self.takes[slot];
        let rows = rows_of(&mut self.rows, slot, self.reach);
        let pair = &mut rows[2 * ears.newer * self.reach..][..2 * self.reach];
        let (left, right) = pair.split_at_mut(self.reach);
        ears.taps[ears.newer] = if let Some(bearing) = bearing {
            self.head.write_filters(bearing, [left, right], &mut self.input)
        } else {
            [left, right].map(|filter| {
                filter.fill(0.0);
                filter[0] = 1.0;
                0..1
            })
        };
    }

    /// Returns a quantum for each ear, from a channel's samples that begin on its frame `offset`.
    pub fn filter(
        &mut self,
        slot: usize,
        channel: usize,
        samples: &[f32],
        offset: usize,
    ) -> [&[f32]; 2] {
        let Self { reach, quantum, simd, .. } = *self;
        let Ears { share, newer, ref taps, .. } = self.takes[slot];
        let (filters, histories) =
            rows_of(&mut self.rows, slot, reach).split_at_mut(FIRST_HISTORY_ROW * reach);
        let history = &mut histories[channel * reach..][..reach];
        self.input[..reach].copy_from_slice(history);
        if samples.len() < quantum {
            self.input[reach..].fill(0.0);
        }
        self.input[reach + offset..][..samples.len()].copy_from_slice(samples);
        history.copy_from_slice(&self.input[quantum..][..reach]);

        for (ear, out) in self.filtered.iter_mut().enumerate() {
            let filter = |which: usize, used: &Range<usize>| {
                &filters[(2 * which + ear) * reach..][used.clone()]
            };
            let [old, new] = [&taps[newer ^ 1][ear], &taps[newer][ear]];
            if share == Segment::ONE {
                let [out, _] = out;
                simd.fir(
                    &self.input[reach + 1 - new.end..],
                    filter(newer, new),
                    std::array::from_mut(out),
                );
                continue;
            }
            let used = old.start.min(new.start)..old.end.max(new.end);
            let both = [filter(newer ^ 1, &used), filter(newer, &used)];
            simd.fir_pair(&self.input[reach + 1 - used.end..], both, out);
            let [old, new] = out;
            for ((old, new), share) in old.iter_mut().zip(new.iter()).zip(share.values(quantum)) {
                *old += (new - *old) * share;
            }
        }
        self.filtered.each_ref().map(|[ear, _]| &ear[..quantum])
    }
}

fn rows_of(rows: &mut [f32], slot: usize, reach: usize) -> &mut [f32] {
    &mut rows[slot * ROWS_PER_TAKE * reach..][..ROWS_PER_TAKE * reach]
}
