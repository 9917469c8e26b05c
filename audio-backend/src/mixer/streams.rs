//! The mixer's part in playing takes that need a stream slot or a decoder.

use std::sync::Arc;

use super::settings::{FadeOut, Start};
use super::take::Take;
use super::{Mixer, TakeId};
use crate::clip::Clip;
use crate::ramp::Segment;
use crate::stream::{SlotId, Stream};

/// The buffered stream of a take that is paused, or is about to start. Its slot is reserved until
/// this is given to [`Mixer::start`] or [`Mixer::release_stream`].
#[derive(Debug)]
pub struct HeldStream(SlotId);

impl Mixer {
    /// Keeps a take's stream and what it has buffered, for the take to start with again. A decoder
    /// is not kept, since it has nothing to wait for.
    pub fn hold_stream(&mut self, id: &TakeId) -> Option<HeldStream> {
        let take = &self.takes[id.0 as usize];
        let stream = take.stream().filter(|_| take.clip().is_some_and(Clip::is_streamed))?;
        stream.hold(&mut self.pools.streams).map(HeldStream)
    }

    /// Begins to read a streamed clip from `frame`, which is counted along the take, so that the
    /// frame is there when the take starts. Returns `None` if no stream slot is free, and the take
    /// can then still be started.
    pub fn prepare_stream(
        &mut self,
        clip: &Arc<Clip>,
        frame: u64,
        looped: bool,
    ) -> Option<HeldStream> {
        if !clip.is_streamed() {
            return None;
        }
        self.pools.streams.prepare(clip, frame, looped).map(HeldStream)
    }

    pub fn release_stream(&mut self, held: Option<HeldStream>) {
        if let Some(HeldStream(slot)) = held {
            self.pools.streams.release(slot);
        }
    }

    /// The stream of a take that is starting, if its clip needs one.
    pub(super) fn open_stream(
        &mut self,
        clip: &Arc<Clip>,
        start: &Start,
        held: Option<HeldStream>,
    ) -> Option<Stream> {
        let frame = start.looped_frames + (start.position >> 32);
        let streams = &mut self.pools.streams;
        let mut stream = held.map_or_else(Stream::default, |HeldStream(slot)| {
            Stream::resumed(slot, clip, frame, start.looped, streams)
        });
        if !clip.is_streamed() && !clip.needs_decoder() {
            return None;
        }
        stream.acquire_if_headless(clip, frame, start.looped, self.pools.for_clip_mut(clip));
        Some(stream)
    }

    /// Receives the next `count` frames of a take's stream, and returns the level to play them at.
    pub(super) fn fetch(&mut self, slot: u32, count: u64) -> Segment {
        let take = &mut self.takes[slot as usize];
        let level = Segment::between(take.fetch(count, self.settings.quantum, &mut self.pools));
        if level != Segment::ONE {
            self.starved_frames += count;
        }
        if let Some(error) = take.take_error(&self.pools) {
            self.read_errors.push((take.tag(), error));
        }
        level
    }

    /// Makes a stream slot or a decoder come free soon, if they have run short.
    pub(super) fn relieve_pools(&mut self) {
        if self.pools.streams.take_shortage() {
            self.hurry_released_take(Clip::is_streamed);
        }
        if self.pools.decoders.take_shortage() {
            self.hurry_released_take(Clip::needs_decoder);
        }
    }

    /// Ends one of the long fades for which released takes hold the slots of a pool.
    #[cold]
    fn hurry_released_take(&mut self, uses_pool: fn(&Clip) -> bool) {
        let holds_slot = |take: &Take| {
            take.is_released()
                && take.stream().is_some_and(Stream::has_slot)
                && take.clip().is_some_and(uses_pool)
        };
        let frames = u64::from(self.settings.ramp_quanta()) * self.settings.quantum as u64;
        let ends_soon =
            |take: &Take| holds_slot(take) && take.frames_left(self.frame) <= 2 * frames;
        if self.quietest(ends_soon).is_none()
            && let Some(slot) = self.quietest(holds_slot)
        {
            let take = &mut self.takes[slot as usize];
            let level = take.fades().level_at(self.frame).into();
            take.fade_out(FadeOut { start: self.frame, frames, level });
        }
    }
}
