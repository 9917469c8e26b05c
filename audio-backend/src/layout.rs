//! Speakers, and how a take is spread over them.

use std::f32::consts::{FRAC_1_SQRT_2 as HALF_POWER, FRAC_PI_2, FRAC_PI_4};

pub const MAX_CHANNELS: usize = 8;

/// In the order of a WAV file: left, right, centre, effects, then pairs from the back to the sides.
pub type Frame = [f32; MAX_CHANNELS];

const CENTRE: usize = 2;
pub(crate) const EFFECTS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    Mono,
    #[default]
    Stereo,
    Surround51,
    Surround71,
}

impl Layout {
    pub fn channels(self) -> usize {
        [1, 2, 6, 8][self as usize]
    }

    /// Mono is mixed as stereo and summed at the end.
    pub(crate) fn mixed_channels(self) -> usize {
        self.channels().max(2)
    }

    /// Each speaker's channel and its angle in degrees, clockwise from straight ahead.
    fn ring(self) -> &'static [(usize, f32)] {
        match self {
            Self::Mono | Self::Stereo => &[],
            Self::Surround51 => {
                &[(CENTRE, 0.0), (1, 30.0), (5, 110.0), (4, 250.0), (0, 330.0), (CENTRE, 360.0)]
            }
            Self::Surround71 => &[
                (CENTRE, 0.0),
                (1, 30.0),
                (7, 90.0),
                (5, 150.0),
                (4, 210.0),
                (6, 270.0),
                (0, 330.0),
                (CENTRE, 360.0),
            ],
        }
    }

    /// What each channel of a take gives to each speaker. `direction` is to the right and ahead, and shorter
    /// than 1 for what is above, below or very near.
    pub(crate) fn gains(self, pan: f32, direction: [f32; 2], is_stereo: bool) -> [Frame; 2] {
        if !is_stereo {
            return [self.point(pan, direction), Frame::default()];
        }
        // A stereo take passes as it is, and narrows to a point as it gets a direction.
        let (point, focus) =
            (self.point(pan, direction), direction[0].hypot(direction[1]).min(1.0));
        [(0, pan), (1, -pan)].map(|(side, away)| {
            let mut gains = point.map(|gain| gain * HALF_POWER * focus);
            gains[side] += (1.0 - focus)
                * if away >= 1.0 { 0.0 } else { libm::cosf(away.max(0.0) * FRAC_PI_2) };
            gains
        })
    }

    /// The power is always 1.
    fn point(self, pan: f32, [right, ahead]: [f32; 2]) -> Frame {
        let side = |away: f32| {
            if away >= 1.0 { 0.0 } else { libm::cosf((away.max(-1.0) + 1.0) * FRAC_PI_4) }
        };
        let (mut gains, focus) = (Frame::default(), right.hypot(ahead).min(1.0));
        let front = if self.ring().is_empty() { pan + right } else { pan };
        (gains[0], gains[1]) = (side(front), side(-front));
        if self.ring().is_empty() {
            return gains;
        }
        let angle = libm::atan2f(right + pan * focus, ahead).to_degrees().rem_euclid(360.0);
        if let Some(&[(first, from), (second, to)]) =
            self.ring().array_windows().find(|[_, (_, to)]| angle <= *to).filter(|_| focus > 0.0)
        {
            let mut powers = gains.map(|gain| gain * gain * (1.0 - focus));
            let share = libm::sinf((angle - from) / (to - from) * FRAC_PI_2).powi(2);
            powers[first] += focus * (1.0 - share);
            powers[second] += focus * share;
            gains = powers.map(f32::sqrt);
        }
        gains
    }

    /// A frame for a device that may have other channels than the layout.
    pub fn for_device(self, frame: &Frame, channels: usize) -> Frame {
        let mut out = *frame;
        match (self, channels) {
            (Self::Mono, 1) => return out,
            (Self::Mono, _) => out[..2].fill(frame[0] * HALF_POWER),
            (Self::Surround71, 6 | 7) => {
                [4, 5].into_iter().for_each(|back| out[back] += std::mem::take(&mut out[back + 2]))
            }
            (Self::Surround51 | Self::Surround71, ..6) => {
                out = Frame::default();
                [0, 1].into_iter().for_each(|side| {
                    out[side] = frame[side]
                        + HALF_POWER * (frame[CENTRE] + frame[4 + side] + frame[6 + side])
                });
            }
            _ => {}
        }
        if channels == 1 {
            out[0] = (out[0] + out[1]) * HALF_POWER;
        }
        // ALSA has the back pair before the centre.
        if cfg!(target_os = "linux") && channels >= 6 {
            out[2..6].rotate_left(2);
        }
        out
    }
}
