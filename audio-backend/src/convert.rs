//! Converts a whole take to another rate, at a quality that would cost too much while mixing.
//!
//! A take has up to three stretches: before its loop, the loop, and after it. Each is fitted to a
//! whole number of frames, which moves no moment by more than a frame. So a loop's end meets its
//! start, and the take as a whole keeps its length.

mod filter;
mod surroundings;

use std::ops::Range;

use filter::Filter;
use surroundings::Surroundings;

/// The most frames that are written at a time, and about the most that are read.
const PIECE: usize = 16_384;

/// Converts one take. The response is flat within 0.05 dB to 91% of the lower Nyquist frequency,
/// aliases and images are below -110 dB, and there is no delay. Every platform gives the same bits.
#[derive(Clone, Debug)]
pub struct Converter {
    from_rate: u32,
    to_rate: u32,
    intro: Stretch,
    looped: Stretch,
    tail: Stretch,
}

/// Frames of the source, and the frames that they become.
#[derive(Clone, Debug)]
struct Stretch {
    source: Range<usize>,
    output: Range<usize>,
}

impl Converter {
    /// Plans the conversion of a take that is `frames` long, which costs next to nothing. Loop
    /// points that are empty or lie outside the take stand for the whole of it.
    pub fn new(from_rate: u32, to_rate: u32, frames: usize, loop_points: Range<usize>) -> Self {
        let from_rate = from_rate.max(1);
        let to_rate = to_rate.max(1);
        let fits = !loop_points.is_empty() && loop_points.end <= frames;
        let source_loop = if fits { loop_points } else { 0..frames };

        let convert = |frames| scale(frames, to_rate as usize, from_rate as usize);
        let length = |frames: usize| convert(frames).max(frames.min(1));
        let output_frames = length(frames);
        let loop_length = length(source_loop.len());
        let latest_start = output_frames - loop_length;
        let start = if source_loop.end == frames {
            latest_start
        } else {
            convert(source_loop.start).min(latest_start)
        };
        let end = start + loop_length;

        Self {
            from_rate,
            to_rate,
            intro: Stretch { source: 0..source_loop.start, output: 0..start },
            tail: Stretch { source: source_loop.end..frames, output: end..output_frames },
            looped: Stretch { source: source_loop, output: start..end },
        }
    }

    /// The length of the result: the source's in seconds, to the nearest frame.
    pub fn frames(&self) -> usize {
        self.tail.output.end
    }

    pub fn loop_points(&self) -> Range<usize> {
        self.looped.output.clone()
    }

    /// The frame of the result on which a frame of the source falls. Frames keep their order, and
    /// stay on their side of each loop point and of the end.
    pub fn map_frame(&self, frame: usize) -> usize {
        for Stretch { source, output } in [&self.intro, &self.looped, &self.tail] {
            if source.contains(&frame) {
                let offset = scale(frame - source.start, output.len(), source.len());
                return output.start + offset.min(output.len().saturating_sub(1));
            }
        }
        let past_end = frame - self.tail.source.end;
        let past_end = scale(past_end, self.to_rate as usize, self.from_rate as usize);
        self.frames().saturating_add(past_end)
    }

    /// Converts the take piece by piece, and stops at the first error of either function.
    ///
    /// `read` returns each channel's samples for a range of the source. It is asked for the frames
    /// around the loop points and the ends, and otherwise for rising ranges that overlap a little.
    /// `write` is given each channel's next samples.
    pub fn run<E>(
        &self,
        mut read: impl FnMut(Range<usize>) -> Result<Vec<Vec<f32>>, E>,
        mut write: impl FnMut(&[Vec<f32>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let frames = self.tail.source.end;
        if self.from_rate == self.to_rate {
            for piece in pieces(frames, PIECE) {
                write(&read(piece)?)?;
            }
            return Ok(());
        }

        let filter = Filter::new(self.from_rate, self.to_rate);
        for (stretch, is_loop) in [(&self.intro, false), (&self.looped, true), (&self.tail, false)]
        {
            if stretch.output.is_empty() {
                continue;
            }
            let source = stretch.source.clone();
            let surroundings = if is_loop {
                Surroundings::of_loop(source, frames, &filter, &mut read)?
            } else {
                Surroundings::in_take(source, frames, filter.reach(), &mut read)?
            };

            let piece_length = scale(PIECE, stretch.output.len(), stretch.source.len());
            for piece in pieces(stretch.output.len(), piece_length.clamp(1, PIECE)) {
                write(&stretch.convert(piece, &filter, &surroundings, &mut read)?)?;
            }
        }
        Ok(())
    }
}

impl Stretch {
    /// Works out some of the output. The frames of `piece` count from the stretch's start.
    fn convert<E>(
        &self,
        piece: Range<usize>,
        filter: &Filter,
        surroundings: &Surroundings,
        read: &mut impl FnMut(Range<usize>) -> Result<Vec<Vec<f32>>, E>,
    ) -> Result<Vec<Vec<f32>>, E> {
        let first = self.position(piece.start).0;
        let last = self.position(piece.end - 1).0;
        let source = surroundings.read_around(first..last + 1, read)?;

        let mut output: Vec<_> = source.iter().map(|_| Vec::with_capacity(piece.len())).collect();
        let mut weights = Vec::new();
        for output_frame in piece {
            let (frame, fraction) = self.position(output_frame);
            filter.weights_at(fraction, &mut weights);
            for (output, source) in output.iter_mut().zip(&source) {
                output.push(filter::apply(&weights, source, frame - first));
            }
        }
        Ok(output)
    }

    /// Where a frame of output lies in the source, as a frame and a fraction. Both frames count
    /// from the stretch's start. Whole numbers keep an error from building up over a long take.
    fn position(&self, output_frame: usize) -> (usize, f64) {
        let numerator = output_frame as u128 * self.source.len() as u128;
        let denominator = self.output.len() as u128;
        let remainder = (numerator % denominator) as u64;
        ((numerator / denominator) as usize, remainder as f64 / self.output.len() as f64)
    }
}

/// Multiplies by a fraction, and rounds to the nearest whole number.
fn scale(value: usize, numerator: usize, denominator: usize) -> usize {
    let denominator = denominator as u128;
    let scaled = (value as u128 * numerator as u128 + denominator / 2) / denominator;
    usize::try_from(scaled).unwrap_or(usize::MAX)
}

fn pieces(frames: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..frames).step_by(length).map(move |start| start..frames.min(start.saturating_add(length)))
}
