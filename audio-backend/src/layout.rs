//! Speaker layouts, and how a take is panned across them.

use std::f32::consts::{FRAC_1_SQRT_2 as HALF_POWER, FRAC_PI_2, FRAC_PI_4};

use crate::buffer::PlanarBuffer;

pub const MAX_CHANNELS: usize = 8;

/// One value for each speaker, in the order of a WAV file: left, right, centre, low-frequency
/// effects, the back pair, and the side pair.
pub type Frame = [f32; MAX_CHANNELS];

const LEFT: usize = 0;
const RIGHT: usize = 1;
pub(crate) const CENTRE: usize = 2;
/// The low-frequency effects channel. Nothing is panned to it.
pub(crate) const LFE: usize = 3;
const BACK_LEFT: usize = 4;
const BACK_RIGHT: usize = 5;
const SIDE_LEFT: usize = 6;
const SIDE_RIGHT: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    Mono,
    #[default]
    Stereo,
    Surround51,
    Surround71,
    /// Stereo, in which placed takes are filtered as a head would.
    Headphones,
}

/// Where a take is heard.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Placement {
    pub pan: f32,
    /// How far the take is to the right, ahead and up.
    pub direction: [f32; 3],
    pub spread: f32,
}

impl Placement {
    /// How clear the direction is in headphones, from 0 for none to 1.
    pub fn focus(self) -> f32 {
        let length = self.direction.iter().map(|part| part * part).sum::<f32>().sqrt();
        length.min(1.0) * (1.0 - self.spread)
    }
}

impl Layout {
    pub fn channels(self) -> usize {
        match self {
            Self::Mono => 1,
            Self::Stereo | Self::Headphones => 2,
            Self::Surround51 => 6,
            Self::Surround71 => 8,
        }
    }

    /// The channels that each bus has. Mono is mixed as stereo.
    pub(crate) fn mixed_channels(self) -> usize {
        self.channels().max(2)
    }

    /// The speakers around the listener, each as its channel and its angle in degrees clockwise
    /// from straight ahead. The centre comes at both ends. Only surround has a ring.
    fn speaker_ring(self) -> &'static [(usize, f32)] {
        match self {
            Self::Mono | Self::Stereo | Self::Headphones => &[],
            Self::Surround51 => &[
                (CENTRE, 0.0),
                (RIGHT, 30.0),
                (BACK_RIGHT, 110.0),
                (BACK_LEFT, 250.0),
                (LEFT, 330.0),
                (CENTRE, 360.0),
            ],
            Self::Surround71 => &[
                (CENTRE, 0.0),
                (RIGHT, 30.0),
                (SIDE_RIGHT, 90.0),
                (BACK_RIGHT, 150.0),
                (BACK_LEFT, 210.0),
                (SIDE_LEFT, 270.0),
                (LEFT, 330.0),
                (CENTRE, 360.0),
            ],
        }
    }

    /// The gain from each of a take's two channels to each speaker.
    pub(crate) fn gains(self, placement: Placement, is_stereo: bool) -> [Frame; 2] {
        let Placement { pan, direction: [right, ahead, _], spread } = placement;
        if self == Self::Headphones {
            // The ears' filters give the direction, so all that is left of it is how clear it is.
            return self.pan_gains(pan, [0.0, placement.focus()], is_stereo);
        }
        let narrow = self.pan_gains(pan, [right, ahead], is_stereo);
        if spread == 0.0 {
            return narrow;
        }

        // A take that is spread all the way sounds as an unplaced one does, in each pair of
        // speakers.
        let unplaced = self.pan_gains(pan, [0.0; 2], is_stereo);
        let is_in_pair =
            |speaker| speaker < self.mixed_channels() && !matches!(speaker, CENTRE | LFE);
        let pairs = ((0..MAX_CHANNELS).filter(|&speaker| is_in_pair(speaker)).count() / 2) as f32;
        [0, 1].map(|channel| {
            std::array::from_fn(|speaker| {
                let wide = if is_in_pair(speaker) { unplaced[channel][speaker % 2] } else { 0.0 };
                let narrow = narrow[channel][speaker];
                (narrow * narrow * (1.0 - spread) + wide * wide / pairs * spread).sqrt()
            })
        })
    }

    /// `direction` says how far the take is to the right and ahead. It is shorter than 1 for a take
    /// that is above, below or very near.
    fn pan_gains(self, pan: f32, direction: [f32; 2], is_stereo: bool) -> [Frame; 2] {
        let point = self.point_gains(pan, direction);
        if !is_stereo {
            return [point, Frame::default()];
        }

        // A stereo take passes as it is, and narrows to a point as it gets a direction.
        let focus = focus_of(direction);
        let channel_gains = |side: usize, pan_away: f32| {
            let balance =
                if pan_away >= 1.0 { 0.0 } else { libm::cosf(pan_away.max(0.0) * FRAC_PI_2) };
            let mut gains = point.map(|gain| gain * HALF_POWER * focus);
            gains[side] += (1.0 - focus) * balance;
            gains
        };
        [channel_gains(LEFT, pan), channel_gains(RIGHT, -pan)]
    }

    /// The gains for a mono take. Their powers always sum to 1.
    fn point_gains(self, pan: f32, direction: [f32; 2]) -> Frame {
        let [right, ahead] = direction;
        let ring = self.speaker_ring();
        if ring.is_empty() {
            return front_pair_gains(pan + right);
        }

        let front = front_pair_gains(pan);
        let focus = focus_of(direction);
        let angle = libm::atan2f(right + pan * focus, ahead).to_degrees().rem_euclid(360.0);
        let neighbours = ring.array_windows().find(|[_, (_, to)]| angle <= *to);
        match neighbours {
            Some(&[(first, from), (second, to)]) if focus > 0.0 => {
                // As the direction gets clearer, power moves from the front pair to the two
                // speakers on either side of the angle.
                let share = libm::sinf((angle - from) / (to - from) * FRAC_PI_2).powi(2);
                let mut powers = front.map(|gain| gain * gain * (1.0 - focus));
                powers[first] += focus * (1.0 - share);
                powers[second] += focus * share;
                powers.map(f32::sqrt)
            }
            _ => front,
        }
    }

    /// Adds a bus's samples to silent frames. Mono is mixed as stereo, and summed here.
    pub(crate) fn interleave(self, bus: &PlanarBuffer, frames: &mut [Frame]) {
        let is_mono = self == Self::Mono;
        let level = if is_mono { HALF_POWER } else { 1.0 };
        for (channel, samples) in bus.channels().enumerate() {
            let speaker = if is_mono { 0 } else { channel };
            for (frame, sample) in frames.iter_mut().zip(samples) {
                frame[speaker] += sample * level;
            }
        }
    }

    /// Converts a frame of this layout for a device, which may have another number of channels.
    pub fn for_device(self, frame: &Frame, channels: usize) -> Frame {
        let mut out = *frame;
        match (self, channels) {
            (Self::Mono, 1) => return out,
            (Self::Mono, _) => out[..2].fill(frame[0] * HALF_POWER),
            (Self::Surround71, 6 | 7) => {
                out[BACK_LEFT] += frame[SIDE_LEFT];
                out[BACK_RIGHT] += frame[SIDE_RIGHT];
                out[SIDE_LEFT..].fill(0.0);
            }
            (Self::Surround51 | Self::Surround71, ..6) => {
                out = Frame::default();
                for side in [LEFT, RIGHT] {
                    let others = frame[CENTRE] + frame[BACK_LEFT + side] + frame[SIDE_LEFT + side];
                    out[side] = frame[side] + HALF_POWER * others;
                }
            }
            _ => {}
        }

        if channels == 1 {
            out[0] = (out[LEFT] + out[RIGHT]) * HALF_POWER;
        }
        // ALSA has the back pair before the centre.
        if cfg!(target_os = "linux") && channels >= 6 {
            out[CENTRE..=BACK_RIGHT].rotate_left(2);
        }
        out
    }
}

/// How clear a direction is, from 0 for none to 1.
fn focus_of([right, ahead]: [f32; 2]) -> f32 {
    right.hypot(ahead).min(1.0)
}

/// An equal-power pan between the left and right speakers.
fn front_pair_gains(pan: f32) -> Frame {
    let gain = |pan_away: f32| {
        if pan_away >= 1.0 { 0.0 } else { libm::cosf((pan_away.max(-1.0) + 1.0) * FRAC_PI_4) }
    };
    let mut gains = Frame::default();
    gains[LEFT] = gain(pan);
    gains[RIGHT] = gain(-pan);
    gains
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mono_take_keeps_its_power_all_the_way_round() {
        for layout in [Layout::Stereo, Layout::Surround51, Layout::Surround71] {
            for degrees in (0..360).step_by(5) {
                let (right, ahead) = (degrees as f32).to_radians().sin_cos();
                let [gains, _] = layout.pan_gains(0.0, [right, ahead], false);
                let power: f32 = gains.iter().map(|gain| gain * gain).sum();
                assert!((power - 1.0).abs() < 1e-5, "{layout:?} at {degrees}: {power}");
                assert_eq!(gains[LFE], 0.0);
            }
        }
    }

    #[test]
    fn a_take_to_the_right_comes_from_the_side_speaker() {
        let [gains, _] = Layout::Surround71.pan_gains(0.0, [1.0, 0.0], false);
        assert!(gains[SIDE_RIGHT] > 0.999, "{gains:?}");
    }

    #[test]
    fn spread_shares_a_takes_power_among_the_pairs_of_speakers() {
        let powers = |layout: Layout, spread| {
            let placement = Placement { pan: 0.0, direction: [1.0, 0.0, 0.0], spread };
            layout.gains(placement, false)[0].map(|gain| (gain * gain * 120.0).round())
        };
        assert_eq!(powers(Layout::Stereo, 0.5)[..2], [30.0, 90.0]);
        assert_eq!(powers(Layout::Surround71, 0.5), [10.0, 10.0, 0.0, 0.0, 10.0, 10.0, 10.0, 70.0]);
        assert_eq!(powers(Layout::Surround51, 1.0), [30.0, 30.0, 0.0, 0.0, 30.0, 30.0, 0.0, 0.0]);
    }

    #[test]
    fn a_stereo_take_without_a_direction_passes_unchanged() {
        let [left, right] = Layout::Surround51.pan_gains(0.0, [0.0; 2], true);
        assert_eq!(left, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(right, [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn surround_is_mixed_down_for_a_stereo_device_without_its_lfe() {
        let frame = [0.5, 0.0, 0.0, 9.0, 0.0, 0.25, 0.0, 0.75];
        assert_eq!(Layout::Surround71.for_device(&frame, 2)[..2], [0.5, HALF_POWER]);
    }
}
