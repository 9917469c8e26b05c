//! Carries new buses to a running mixer, so that the audio thread allocates nothing.

use super::bus_tree::BusTree;
use super::settings::MixerSettings;
use crate::codec::opus::OpusDecoder;
use crate::stream::{Pools, StreamPool, Streamer};

/// The parts of a mixer that a reload replaces. It is made off the audio thread, and
/// [`Mixer::swap`](crate::Mixer::swap) exchanges its contents with the mixer's.
pub struct MixerSwap {
    pub(super) buses: BusTree,
    pub(super) pools: Pools,
    pub(super) head_decoders: Vec<OpusDecoder>,
}

impl MixerSwap {
    /// `parents` has the parent of each bus. The first bus is the master, which is its own parent.
    /// Every bus that the mixer has had must be there, at the same index.
    pub fn new(parents: &[usize], settings: &MixerSettings) -> Self {
        Self {
            buses: BusTree::new(parents, settings),
            pools: Pools::default(),
            head_decoders: Vec::new(),
        }
    }

    /// Adds the stream slots. A mixer needs this once, with or before its first streamed clip.
    ///
    /// Returns the streamer, which another thread must run. With `waits_for_disk` there is none,
    /// and the mixer reads the disk itself.
    pub fn add_streams(
        &mut self,
        settings: &MixerSettings,
        waits_for_disk: bool,
    ) -> Option<Streamer> {
        self.pools.streams = StreamPool::new(settings.streams);
        if waits_for_disk { None } else { self.pools.streams.take_streamer() }
    }

    /// Adds the slots that decode. A mixer needs this once, with or before its first clip that
    /// [needs one](crate::Clip::needs_decoder). With `may_allocate`, the mixer makes each slot's
    /// decoder when it first uses it.
    pub fn add_decoders(&mut self, settings: &MixerSettings, may_allocate: bool) {
        let pool = &mut self.pools.decoders;
        *pool = StreamPool::of_decoders(settings.decoders);
        if !may_allocate {
            pool.take_decoders(&mut decoders(pool.slot_count()));
        }
    }

    /// Adds a decoder to each stream slot. A mixer that must not allocate needs this once, with or
    /// before its first clip that [has a head of Opus](crate::Clip::has_opus_head).
    pub fn add_head_decoders(&mut self, settings: &MixerSettings) {
        self.head_decoders = decoders(settings.streams);
    }
}

fn decoders(count: usize) -> Vec<OpusDecoder> {
    (0..count).map(|_| OpusDecoder::default()).collect()
}
