//! The effects and sends of each take, and the pools from which takes borrow their effects.

use arrayvec::ArrayVec;

use super::settings::MixerSettings;
use crate::buffer::PlanarBuffer;
use crate::effects::{EffectDesign, Scratch, Slot};
use crate::ramp::{Ramp, Segment};

/// A take has room for as many again as scripts can give it, which are those that fade out.
const EFFECTS: usize = 16;
const SENDS: usize = 16;

/// An effect that a take has borrowed from a pool.
struct Borrowed {
    kind: u64,
    slot: Box<Slot>,
}

#[derive(Default)]
pub(super) struct Patch {
    effects: ArrayVec<Borrowed, EFFECTS>,
    /// Each bus that the take sends to, with the gain.
    sends: ArrayVec<(u32, Ramp), SENDS>,
}

impl Patch {
    pub fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.sends.is_empty()
    }

    pub fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    pub fn is_ringing(&self) -> bool {
        self.effects.iter().any(|effect| effect.slot.is_ringing())
    }

    /// Gives the take these effects, each as its kind and its values. Those that it has carry on.
    /// On a take that `is_sounding`, the others fade in or out.
    pub fn set_effects<'a>(
        &mut self,
        wanted: impl Iterator<Item = (u64, &'a [f32])>,
        is_sounding: bool,
        pools: &mut EffectPools,
    ) {
        // The effects before `settled` are in their final order.
        let mut settled = 0;
        for (kind, values) in wanted {
            let is_same = |own: &Borrowed| own.kind == kind && !own.slot.is_leaving();
            if let Some(skipped) = self.effects[settled..].iter().position(is_same) {
                self.fade_out(settled..settled + skipped);
                settled += skipped;
            } else if !self.effects.is_full()
                && let Some(mut slot) = pools.borrow(kind)
            {
                if is_sounding {
                    slot.fade_in();
                }
                self.effects.insert(settled, Borrowed { kind, slot });
            } else {
                continue;
            }
            for (index, &value) in values.iter().enumerate() {
                self.effects[settled].slot.set(index, value);
            }
            settled += 1;
        }
        self.fade_out(settled..self.effects.len());
    }

    fn fade_out(&mut self, range: std::ops::Range<usize>) {
        for effect in &mut self.effects[range] {
            effect.slot.fade_out();
        }
    }

    /// Gives the take these sends, each as its bus and its gain, and fades out the others.
    pub fn set_sends(&mut self, wanted: impl Iterator<Item = (usize, f32)> + Clone, quanta: u32) {
        for (bus, gain) in wanted.clone() {
            if gain > 0.0 && self.sends.iter().all(|&(own, _)| own as usize != bus) {
                _ = self.sends.try_push((bus as u32, Ramp::default()));
            }
        }
        for (bus, ramp) in &mut self.sends {
            let found = wanted.clone().find(|&(own, _)| own == *bus as usize);
            ramp.set_target(found.map_or(0.0, |(_, gain)| gain), quanta);
        }
    }

    pub fn apply_effects(&mut self, buffer: &mut PlanarBuffer, scratch: &mut Scratch) {
        for effect in &mut self.effects {
            effect.slot.process(buffer, None, scratch);
        }
    }

    /// Each bus that the take sends to, with the gain in this quantum.
    pub fn sends(&self) -> impl Iterator<Item = (usize, Segment)> {
        let gains = self.sends.iter().map(|&(bus, mut ramp)| (bus as usize, ramp.advance()));
        gains.filter(|&(_, gain)| gain != Segment::ZERO)
    }

    /// Moves on by a quantum, and lets go of what has faded out.
    pub fn advance(&mut self, pools: &mut EffectPools) {
        self.sends.retain(|(_, ramp)| ramp.advance().end() > 0.0 || !ramp.has_arrived());
        while let Some(position) = self.effects.iter().position(|effect| effect.slot.has_left()) {
            pools.give_back(self.effects.remove(position));
        }
    }

    pub fn clear(&mut self, pools: &mut EffectPools) {
        self.sends.clear();
        for effect in self.effects.drain(..) {
            pools.give_back(effect);
        }
    }
}

/// The effects that takes can borrow. A pool never shrinks.
#[derive(Default)]
pub(super) struct EffectPools {
    pools: Vec<Pool>,
    skipped: u64,
}

struct Pool {
    kind: u64,
    /// Its capacity holds all that have been made.
    #[expect(clippy::vec_box, reason = "takes borrow them, and every take has room for many")]
    free: Vec<Box<Slot>>,
}

impl EffectPools {
    /// Adds a pool for `total` effects, of which the mixer `has` some already.
    pub fn add(
        &mut self,
        kind: u64,
        design: &EffectDesign,
        [has, total]: [usize; 2],
        settings: &MixerSettings,
    ) {
        let mut free = Vec::with_capacity(total);
        free.extend((has..total).map(|_| Box::new(Slot::new(design, 2, settings))));
        self.pools.push(Pool { kind, free });
    }

    /// Takes over the pools of `larger`, if it has any, and leaves the old ones there.
    pub fn grow(&mut self, larger: &mut Self) {
        if larger.pools.is_empty() {
            return;
        }
        std::mem::swap(&mut self.pools, &mut larger.pools);
        for old in &mut larger.pools {
            if let Some(pool) = self.pool_mut(old.kind) {
                pool.free.append(&mut old.free);
            }
        }
    }

    /// How often a take has gone without an effect, because all of its kind were in use.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    fn pool_mut(&mut self, kind: u64) -> Option<&mut Pool> {
        self.pools.iter_mut().find(|pool| pool.kind == kind)
    }

    fn borrow(&mut self, kind: u64) -> Option<Box<Slot>> {
        let slot = self.pool_mut(kind).and_then(|pool| pool.free.pop());
        self.skipped += u64::from(slot.is_none());
        slot
    }

    fn give_back(&mut self, Borrowed { kind, mut slot }: Borrowed) {
        slot.reset();
        if let Some(pool) = self.pool_mut(kind) {
            pool.free.push(slot);
        }
    }
}
