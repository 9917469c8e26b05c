//! Random streams. Raw words are mapped here, because `rand`'s own ranges may change between versions.

use rand::rngs::Xoshiro128PlusPlus;
use rand::{Rng, SeedableRng};

#[derive(Clone, Debug)]
pub(crate) struct Dice(Xoshiro128PlusPlus);

impl Dice {
    pub fn new(parts: &[u64]) -> Self {
        let low = parts.iter().fold(0, |state, &part| scramble(state ^ part));
        let seed = u128::from(scramble(low)) << 64 | u128::from(low);
        Self(Xoshiro128PlusPlus::from_seed(seed.to_le_bytes()))
    }

    #[inline]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// In 0..1, without 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.word()) / 4_294_967_296.0
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.fraction()
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.word()) * count as u64) >> 32) as usize
    }
}

impl Default for Dice {
    fn default() -> Self {
        Self::new(&[])
    }
}

/// SplitMix64's step, which spreads neighbouring seeds far apart.
pub(crate) fn scramble(x: u64) -> u64 {
    let x = x.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// A name's part in a seed. It must never change: stored captures replay through it.
pub fn hash_name(name: &str) -> u64 {
    name.bytes().fold(name.len() as u64, |state, byte| scramble(state ^ u64::from(byte)))
}
