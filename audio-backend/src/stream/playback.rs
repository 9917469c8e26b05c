//! One take's use of a stream: gets it a slot, and fades it out and in round any gap.

use std::ops::Range;
use std::sync::Arc;

use super::messages::ReadError;
use super::pool::{SlotId, StreamPool};
use super::slot::{FILTER_MARGIN, StreamChannel, head_frames};
use crate::clip::{Clip, ClipChannel};
use crate::resample::SampleSource;

/// After a gap, a take is back at full level in this many quanta: about 10 ms.
const FADE_IN_QUANTA: f32 = 4.0;
/// A file that could not be read is tried again after this many quanta: about a second.
const RETRY_QUANTA: u16 = 400;

/// What a take is about to play.
pub(crate) struct Needs<'a> {
    pub clip: &'a Arc<Clip>,
    pub looped: bool,
    /// The frames of this quantum, counted along the take.
    pub frames: Range<u64>,
    /// Where the playhead will be at the end of the next quantum.
    pub next_end: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Stream {
    /// A take plays from its clip's head until a slot is free.
    slot: Option<SlotId>,
    /// The level at the end of the latest quantum, once there has been one.
    level: Option<f32>,
    quanta_since_failure: u16,
    has_reported_error: bool,
}

impl Stream {
    /// Goes on with the slot that the take kept through a pause, or that was prepared for it.
    pub fn resumed(
        slot: SlotId,
        clip: &Arc<Clip>,
        frame: u64,
        looped: bool,
        pool: &mut StreamPool,
    ) -> Self {
        if pool.slot(slot).can_play(clip, frame, looped) {
            return Self { slot: Some(slot), ..Self::default() };
        }
        pool.release(slot);
        Self::default()
    }

    pub fn has_slot(&self) -> bool {
        self.slot.is_some()
    }

    /// Makes a claim that keeps the slot and its buffer after this take has ended.
    pub fn hold(&self, pool: &mut StreamPool) -> Option<SlotId> {
        Some(pool.claim(self.slot?))
    }

    pub fn end(&mut self, pool: &mut StreamPool) {
        if let Some(slot) = self.slot.take() {
            pool.release(slot);
        }
    }

    /// Gets a slot if the take has none and one is free.
    pub fn acquire(&mut self, needs: &Needs, pool: &mut StreamPool) {
        if self.slot.is_none() {
            self.slot = pool.acquire(needs.clip, needs.frames.start, needs.looped);
        }
    }

    /// Gets a slot as the take starts, if it can play nothing without one. It may be released
    /// before its first quantum, and would get none then.
    pub fn acquire_if_headless(
        &mut self,
        clip: &Arc<Clip>,
        frame: u64,
        looped: bool,
        pool: &mut StreamPool,
    ) {
        if self.slot.is_none() && head_frames(clip, looped) == 0 {
            self.slot = pool.acquire(clip, frame, looped);
        }
    }

    /// Receives a quantum's frames, and returns the take's level at its start and at its end.
    ///
    /// A take fades out in the last quantum that it has frames for, so a gap begins with no click.
    pub fn fetch(&mut self, needs: &Needs, pool: &mut StreamPool) -> [f32; 2] {
        let needed_end = needs.frames.end + FILTER_MARGIN;
        let wanted_end = needs.next_end + FILTER_MARGIN;
        let available_end = match self.slot {
            Some(slot) => pool.fetch(slot, needed_end, wanted_end),
            None => head_frames(needs.clip, needs.looped),
        };
        if available_end < needed_end {
            self.retry_if_failed(needs, pool);
            self.level = Some(0.0);
            return [0.0; 2];
        }

        let first = self.level.unwrap_or(1.0);
        let has_next = available_end >= wanted_end;
        let last = if has_next { (first + 1.0 / FADE_IN_QUANTA).min(1.0) } else { 0.0 };
        self.level = Some(last);
        [first, last]
    }

    fn retry_if_failed(&mut self, needs: &Needs, pool: &mut StreamPool) {
        let Some(slot) = self.slot.filter(|&slot| pool.slot(slot).error().is_some()) else {
            return;
        };
        self.quanta_since_failure += 1;
        if self.quanta_since_failure >= RETRY_QUANTA {
            self.quanta_since_failure = 0;
            pool.slot_mut(slot).start(needs.clip, needs.frames.start, needs.looped);
        }
    }

    /// Returns why the file could not be read, but only the first time that it fails.
    pub fn take_error(&mut self, pool: &StreamPool) -> Option<ReadError> {
        let error = pool.slot(self.slot?).error().filter(|_| !self.has_reported_error)?;
        self.has_reported_error = true;
        Some(error)
    }

    /// The channel of the take that begins with `head`. `looped_frames` is how many frames it has
    /// played in earlier passes of its loop.
    pub fn channel<'a>(
        &self,
        pool: &'a StreamPool,
        clip: &'a Clip,
        head: ClipChannel<'a>,
        looped: bool,
        looped_frames: u64,
    ) -> impl SampleSource + use<'a> {
        let slot = self.slot.map(|slot| pool.slot(slot));
        StreamChannel { slot, clip, head, looped, looped_frames }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::codec::adpcm::Windows;
    use crate::decode::{Keep, decode};
    use crate::kernels::Simd;
    use crate::origin::Origin;

    /// A streamed clip of 60,000 frames, in which each sample is its own index.
    fn counting_clip() -> Arc<Clip> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        for index in 0..60_000 {
            writer.write_sample(index as f32).unwrap();
        }
        writer.finalize().unwrap();

        let clip =
            decode(&Origin::memory(file.into_inner()), Keep::Head(0.5), 60_000).unwrap().clip;
        assert!(clip.is_streamed());
        Arc::new(clip)
    }

    /// Plays a quantum of a loop from `first` on. Returns its levels and its first three samples.
    fn play(
        stream: &mut Stream,
        pool: &mut StreamPool,
        clip: &Arc<Clip>,
        first: u64,
    ) -> ([f32; 2], Vec<f32>) {
        let needs = Needs { clip, looped: true, frames: first..first + 128, next_end: first + 256 };
        stream.acquire(&needs, pool);
        let levels = stream.fetch(&needs, pool);
        let mut windows = Windows::new(1);
        let head = ClipChannel::new(clip, 0, Simd::SCALAR, windows.get(0, 0));
        let mut channel = stream.channel(pool, clip, head, true, 0);
        (levels, channel.slice(first as i64, &mut [0.0; 3]).to_vec())
    }

    #[test]
    fn a_stream_starts_anywhere_and_wraps_round_its_loop() {
        let played =
            play(&mut Stream::default(), &mut StreamPool::new(1), &counting_clip(), 59_999);
        assert_eq!(played, ([1.0; 2], vec![59_999.0, 0.0, 1.0]));
    }

    #[test]
    fn a_take_plays_its_head_without_a_slot_and_gets_one_that_comes_free() {
        let clip = counting_clip();
        let mut pool = StreamPool::new(1);
        let [mut first, mut second] = [Stream::default(); 2];
        play(&mut first, &mut pool, &clip, 50_000);
        assert_eq!(play(&mut second, &mut pool, &clip, 1), ([1.0; 2], vec![1.0, 2.0, 3.0]));
        assert!(!second.has_slot());

        first.end(&mut pool);
        let (_, samples) = play(&mut second, &mut pool, &clip, 20_000);
        assert_eq!(samples, [20_000.0, 20_001.0, 20_002.0]);
    }

    #[test]
    fn a_take_fades_in_when_its_frames_arrive_and_out_before_they_end() {
        let clip = counting_clip();
        let mut pool = StreamPool::new(1);
        let mut streamer = pool.take_streamer().unwrap();
        let mut stream = Stream::default();
        assert_eq!(play(&mut stream, &mut pool, &clip, 30_000).0, [0.0; 2]);

        // One step reads 4,096 frames.
        assert!(streamer.step());
        let mut levels = Vec::new();
        for quantum in 1..40 {
            levels.extend(play(&mut stream, &mut pool, &clip, 30_000 + 128 * quantum).0);
        }
        let (pairs, _) = levels[1..].as_chunks();
        assert!(pairs.iter().all(|[end, next_start]| end == next_start), "{levels:?}");
        levels.dedup();
        assert_eq!(levels, [0.0, 0.25, 0.5, 0.75, 1.0, 0.0]);
    }

    #[test]
    fn a_held_slot_plays_on_without_the_streamer() {
        let clip = counting_clip();
        let mut pool = StreamPool::new(1);
        let mut paused = Stream::default();
        play(&mut paused, &mut pool, &clip, 30_000);
        pool.take_streamer();
        let held = paused.hold(&mut pool).unwrap();
        play(&mut paused, &mut pool, &clip, 30_500);
        paused.end(&mut pool);

        let mut resumed = Stream::resumed(held, &clip, 30_128, true, &mut pool);
        let played = play(&mut resumed, &mut pool, &clip, 30_128);
        assert_eq!(played, ([1.0; 2], vec![30_128.0, 30_129.0, 30_130.0]));
    }
}
