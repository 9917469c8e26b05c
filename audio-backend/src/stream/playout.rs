//! Decodes a take's frames in the order that it plays them, round and round its loop.

use super::ring::{FrameRing, RING_FRAMES};
use crate::clip::Clip;
use crate::codec::opus::SEAM_FRAMES;

/// The most frames that are decoded at a time.
const PIECE_FRAMES: usize = 256;

/// Fills a ring. The frames depend on where it started, but not on how many are asked for at a
/// time. It does not allocate.
pub(super) struct Playout {
    /// Where along the take the loop first wrapped, since the ring was started.
    first_wrap: Option<u64>,
    /// What follows the loop's end, to be faded out while its start is faded in.
    seam: [[f32; SEAM_FRAMES]; 2],
}

impl Default for Playout {
    fn default() -> Self {
        Self { first_wrap: None, seam: [[0.0; SEAM_FRAMES]; 2] }
    }
}

impl Playout {
    /// Adds frames to the ring until it ends at `end`. Past the clip's end they are silent.
    ///
    /// `read` fills the start of two channels from a frame of the clip on, and returns how many
    /// frames that was, which must be at least one.
    pub fn fill<E>(
        &mut self,
        clip: &Clip,
        looped: bool,
        ring: &mut FrameRing,
        end: u64,
        mut read: impl FnMut(usize, [&mut [f32]; 2]) -> Result<usize, E>,
    ) -> Result<(), E> {
        let points = clip.loop_points();
        let first_pass = if looped { points.end } else { clip.frames() } as u64;
        while ring.end() < end {
            let along = ring.end();
            let most = (end - along).min(PIECE_FRAMES as u64);
            let mut piece = [[0.0; PIECE_FRAMES]; 2];

            let count = if along < first_pass {
                read(along as usize, first_frames(&mut piece, most.min(first_pass - along)))?
            } else if looped {
                let into_loop = ((along - first_pass) % points.len() as u64) as usize;
                let out = first_frames(&mut piece, most.min((points.len() - into_loop) as u64));
                self.repeat(clip, into_loop, ring, out, &mut read)?
            } else {
                most as usize
            };
            ring.extend(piece.each_ref().map(|samples| &samples[..count]));
        }
        Ok(())
    }

    /// Makes frames of a later pass of the loop, and returns how many.
    fn repeat<E>(
        &mut self,
        clip: &Clip,
        into_loop: usize,
        ring: &FrameRing,
        [left, right]: [&mut [f32]; 2],
        read: &mut impl FnMut(usize, [&mut [f32]; 2]) -> Result<usize, E>,
    ) -> Result<usize, E> {
        // Each jump costs a seek, which a short loop cannot afford. So its last pass is copied.
        let points = clip.loop_points();
        let last_pass = ring.end() - points.len() as u64;
        if points.len() <= RING_FRAMES && self.first_wrap.is_some_and(|wrap| wrap <= last_pass) {
            ring.copy(0, last_pass, left);
            ring.copy(1, last_pass, right);
            return Ok(left.len());
        }

        let seam_frames = seam_frames(clip);
        if into_loop == 0 {
            self.first_wrap.get_or_insert(ring.end());
            let mut filled = 0;
            while filled < seam_frames {
                let rest = self.seam.each_mut().map(|seam| &mut seam[filled..seam_frames]);
                filled += read(points.end + filled, rest)?;
            }
        }

        let count = read(points.start + into_loop, [&mut *left, &mut *right])?;
        if self.first_wrap.is_some() {
            for (samples, seam) in [left, right].into_iter().zip(&self.seam) {
                for (sample, index) in samples[..count].iter_mut().zip(into_loop..seam_frames) {
                    let share = (index + 1) as f32 / (seam_frames + 1) as f32;
                    *sample = seam[index] + (*sample - seam[index]) * share;
                }
            }
        }
        Ok(count)
    }
}

/// The error of Opus is a smooth signal, which differs at a loop's two ends. It would tick if it
/// jumped from the one to the other. Other codecs have white noise, or none.
fn seam_frames(clip: &Clip) -> usize {
    let is_opus_throughout = clip.is_opus() && clip.streamed_file().is_none();
    if is_opus_throughout { SEAM_FRAMES.min(clip.loop_points().len() / 4) } else { 0 }
}

fn first_frames(piece: &mut [[f32; PIECE_FRAMES]; 2], frames: u64) -> [&mut [f32]; 2] {
    piece.each_mut().map(|samples| &mut samples[..frames as usize])
}
