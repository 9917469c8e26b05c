use super::{Paging, prefetch};
use crate::limits;

const SMALLEST: u32 = 4;
/// For each voice, so that the code of a reload or a later bank finds room too.
const LEAST_SHARE: usize = 64;
const CLASSES: usize = limits::FRAME_SLOTS.ilog2() as usize + 1;

/// The registers of all voices. Frames are cut from one arena in powers of two, and each size keeps
/// its own list of returned ones.
pub(crate) struct Frames {
    slots: Vec<f64>,
    used: usize,
    /// One past the start of a free frame, whose first slot leads to the next in the same way.
    free: [u32; CLASSES],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    start: u32,
    size: u32,
}

fn class_of(size: u32) -> usize {
    size.max(SMALLEST).next_power_of_two().ilog2() as usize
}

impl Frames {
    /// Has room for `count` frames of any mix of `sizes`, unless that takes more than `bytes`.
    pub fn new(
        sizes: impl Iterator<Item = u32>,
        count: usize,
        bytes: usize,
        paging: Paging,
    ) -> Self {
        let one_of_each = sizes.fold(0_usize, |classes, size| classes | 1 << class_of(size));
        let length = one_of_each
            .max(LEAST_SHARE)
            .saturating_mul(count)
            .saturating_add(limits::FRAME_SLOTS)
            .min(bytes / size_of::<f64>())
            .min(1 << 31);
        Self { slots: paging.zeroed(length), used: 0, free: [0; CLASSES] }
    }

    /// A frame of zeros.
    pub fn take(&mut self, size: u32) -> Option<Frame> {
        let class = class_of(size);
        let frame = self.reuse(class).or_else(|| self.cut(class));
        let frame = frame.or_else(|| (class..CLASSES).find_map(|larger| self.reuse(larger)))?;
        self.get_mut(frame)[..size as usize].fill(0.0);
        Some(frame)
    }

    fn reuse(&mut self, class: usize) -> Option<Frame> {
        let start = self.free[class].checked_sub(1)?;
        self.free[class] = self.slots[start as usize] as u32;
        Some(Frame { start, size: 1 << class })
    }

    fn cut(&mut self, class: usize) -> Option<Frame> {
        let frame = Frame { start: self.used as u32, size: 1 << class };
        (self.used + (1 << class) <= self.slots.len()).then(|| {
            self.used += 1 << class;
            frame
        })
    }

    pub fn give_back(&mut self, frame: Frame) {
        let head = &mut self.free[class_of(frame.size)];
        self.slots[frame.start as usize] = f64::from(*head);
        *head = frame.start + 1;
    }

    #[inline]
    pub fn prefetch(&self, frame: Frame) {
        prefetch(&self.slots, frame.start as usize, if frame.size > 8 { 128 } else { 32 });
    }

    pub fn get(&self, frame: Frame) -> &[f64] {
        &self.slots[frame.start as usize..][..frame.size as usize]
    }

    pub fn get_mut(&mut self, frame: Frame) -> &mut [f64] {
        &mut self.slots[frame.start as usize..][..frame.size as usize]
    }

    /// Copies `count` slots from `offset` in one frame to the start of another, as far as both reach.
    pub fn pass(&mut self, from: Frame, offset: usize, to: Frame, count: usize) {
        let offset = offset.min(from.size as usize);
        let count = count.min(from.size as usize - offset).min(to.size as usize);
        let first = from.start as usize + offset;
        self.slots.copy_within(first..first + count, to.start as usize);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_arena_lends_larger_frames_and_they_come_back_zeroed() {
        let mut frames = Frames::new([3, 16].into_iter(), 8, 16 * 8, Paging::Eager);
        let large = frames.take(16).unwrap();
        frames.get_mut(large).fill(7.0);
        assert!(frames.take(3).is_none());
        frames.give_back(large);
        let small = frames.take(3).unwrap();
        assert_eq!(frames.get(small)[..3], [0.0; 3]);
        frames.give_back(small);
        assert!(frames.take(16).is_some());
    }
}
