//! What the decoder does not do for WAV and AIFF files: forgive wrong sizes, and find loop points.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

const UNKNOWN: [u8; 4] = [0xFF; 4];
const MOST_CHUNKS: usize = 4096;

/// A file as the decoder should see it.
pub(super) struct Mended {
    file: Box<dyn MediaSource>,
    position: u64,
    /// Sizes to show in the place of those in the file.
    patches: Vec<(u64, [u8; 4])>,
    pub loop_points: Option<Range<usize>>,
}

fn number(bytes: &[u8], at: usize, width: usize, is_big: bool) -> Option<usize> {
    let digits = bytes.get(at..at + width)?.iter().map(|&byte| usize::from(byte));
    Some(if is_big {
        digits.fold(0, |sum, digit| sum << 8 | digit)
    } else {
        digits.rfold(0, |sum, digit| sum << 8 | digit)
    })
}

impl Mended {
    pub fn new(file: Box<dyn MediaSource>) -> io::Result<Self> {
        let mut mended = Self { file, position: 0, patches: Vec::new(), loop_points: None };
        mended.survey()?;
        mended.file.rewind()?;
        Ok(mended)
    }

    fn bytes_at(&mut self, at: u64, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(at))?;
        (&mut self.file).take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Recorders that crash or write to a pipe leave the sizes at 0, and some tools miscount the whole by
    /// a few bytes. The decoder only takes "unknown" for either.
    fn survey(&mut self) -> io::Result<()> {
        let (head, length) = (self.bytes_at(0, 12)?, self.file.byte_len().unwrap_or(0));
        let is_aiff = head.starts_with(b"FORM");
        if !is_aiff && (!head.starts_with(b"RIFF") || !head.ends_with(b"WAVE")) {
            return Ok(());
        }
        let is_finished = number(&head, 4, 4, is_aiff).is_some_and(|size| size as u64 + 8 == length);
        self.patches.extend((!is_aiff).then_some((4, UNKNOWN)));
        let (mut at, mut markers, mut instrument) = (12, Vec::new(), Vec::new());
        for _ in 0..MOST_CHUNKS {
            let head = self.bytes_at(at, 8)?;
            let Some(size) = number(&head, 4, 4, is_aiff) else { break };
            match &head[..4] {
                b"data" if size == 0 && !is_finished => {
                    self.patches.push((
                        at + 4,
                        u32::try_from(length.saturating_sub(at + 8)).map_or(UNKNOWN, u32::to_le_bytes),
                    ));
                    break;
                }
                b"smpl" => self.loop_points = sampler_loop(&self.bytes_at(at + 8, size.min(60))?),
                b"MARK" => markers = self.bytes_at(at + 8, size.min(1 << 20))?,
                b"INST" => instrument = self.bytes_at(at + 8, size.min(20))?,
                _ => {}
            }
            at += 8 + (size as u64).next_multiple_of(2);
        }
        self.loop_points = self.loop_points.take().or_else(|| sustain_loop(&instrument, &markers));
        Ok(())
    }
}

/// The first loop. Its end is the last frame that plays.
fn sampler_loop(chunk: &[u8]) -> Option<Range<usize>> {
    number(chunk, 28, 4, false).filter(|&loops| loops > 0)?;
    Some(number(chunk, 44, 4, false)?..number(chunk, 48, 4, false)?.saturating_add(1))
}

/// AIFF names its ends by markers, which stand between frames.
fn sustain_loop(instrument: &[u8], markers: &[u8]) -> Option<Range<usize>> {
    number(instrument, 8, 2, true).filter(|&mode| mode > 0)?;
    let starts = std::iter::successors(Some(2), |&at| {
        Some(at + 6 + (number(markers, at + 6, 1, true)? + 1).next_multiple_of(2))
    });
    let frame_of = |id| {
        number(markers, starts.clone().find(|&at| number(markers, at, 2, true) == Some(id))? + 2, 4, true)
    };
    Some(frame_of(number(instrument, 10, 2, true)?)?..frame_of(number(instrument, 12, 2, true)?)?)
}

impl Read for Mended {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        for (at, byte) in self.patches.iter().flat_map(|&(at, bytes)| (at..).zip(bytes)) {
            if let Some(index) = at.checked_sub(self.position).filter(|&index| index < count as u64) {
                buffer[index as usize] = byte;
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Mended {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).inspect(|&position| self.position = position)
    }
}

impl MediaSource for Mended {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        self.file.byte_len()
    }
}
