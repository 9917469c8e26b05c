//! Carries new buses and effects to a running mixer, so that the audio thread allocates nothing.

use std::sync::Arc;

use super::bus_tree::BusTree;
use super::patches::EffectPools;
use super::routing::Routing;
use super::settings::MixerSettings;
use crate::codec::opus::OpusDecoder;
use crate::effects::EffectDesign;
use crate::head::Head;
use crate::stream::{Pools, StreamPool, Streamer};

/// The parts of a mixer that a reload replaces. It is made off the audio thread, and
/// [`Mixer::swap`](crate::Mixer::swap) exchanges its contents with the mixer's.
pub struct MixerSwap {
    pub(super) buses: BusTree,
    pub(super) effect_pools: EffectPools,
    pub(super) head: Option<Arc<Head>>,
    pub(super) pools: Pools,
    pub(super) head_decoders: Vec<OpusDecoder>,
}

impl MixerSwap {
    /// `old` is the routing that the mixer has when it takes the swap. Each of its buses must be in
    /// the new one, at the same index.
    pub fn new(routing: &Routing, old: &Routing, settings: &MixerSettings) -> Self {
        Self {
            buses: BusTree::new(routing, old, settings),
            effect_pools: EffectPools::default(),
            head: None,
            pools: Pools::default(),
            head_decoders: Vec::new(),
        }
    }

    /// Raises the number of effects of a kind that takes can borrow, from the first count to the
    /// second. A swap that raises any must list every kind that the mixer has had.
    pub fn add_take_effects(
        &mut self,
        kind: u64,
        design: &EffectDesign,
        counts: [usize; 2],
        settings: &MixerSettings,
    ) {
        self.effect_pools.add(kind, design, counts, settings);
    }

    /// Replaces the head that takes are filtered by for headphones.
    pub fn set_head(&mut self, head: Arc<Head>) {
        self.head = Some(head);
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
