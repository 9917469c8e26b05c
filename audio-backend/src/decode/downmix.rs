//! Mixes a file of more than two channels down to stereo.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use symphonia::core::audio::Channels;

use super::speakers::ChannelLayout;
use super::speakers::Speaker::{self, Centre, Left, Lfe, Other, OtherLeft, OtherRight, Right};

pub(super) struct Downmix {
    rule: Rule,
    /// What the user should know of how the channels are mixed.
    pub warning: Option<String>,
}

enum Rule {
    KeepAll,
    KeepFirst,
    /// Each channel's gain to the left and to the right.
    Weigh(Vec<[f32; 2]>),
}

impl Downmix {
    /// `decoded` are the channels as the decoder describes them.
    pub fn new(layout: &ChannelLayout, decoded: &Channels) -> Self {
        let count = decoded.count();
        match (layout, decoded) {
            // W is the first channel in every convention, and holds the sound from all directions.
            (ChannelLayout::Ambisonic, _) => Self {
                rule: Rule::KeepFirst,
                warning: Some(
                    "is ambisonic, and only its W channel is played, as mono; to keep its \
                     directions, export it as stereo"
                        .into(),
                ),
            },
            _ if count <= 2 => Self { rule: Rule::KeepAll, warning: None },
            (ChannelLayout::Speakers(speakers), _) => Self::of_speakers(speakers, count),
            (ChannelLayout::OfCodec, Channels::Positioned(positions)) => {
                Self::new(&ChannelLayout::of_mask(positions.bits()), decoded)
            }
            _ => Self::of_unstated(count),
        }
    }

    /// Leaves one or two channels in `channels`.
    pub fn apply(&self, channels: &mut Vec<Vec<f32>>) {
        match &self.rule {
            Rule::KeepAll => {}
            Rule::KeepFirst => channels.truncate(1),
            Rule::Weigh(weights) => {
                *channels = vec![mix_side(channels, weights, 0), mix_side(channels, weights, 1)];
            }
        }
    }

    /// Channels beyond those of `speakers` are heard on both sides, so that none is lost.
    fn of_speakers(speakers: &[Speaker], count: usize) -> Self {
        let speaker_of = |channel: usize| speakers.get(channel).copied().unwrap_or(Other);
        let weights = (0..count).map(speaker_of).map(weight).collect();
        Self { rule: Rule::Weigh(weights), warning: None }
    }

    /// Assumes the order that is usual for so many channels. It warns where that drops a channel,
    /// and where no order is usual.
    fn of_unstated(count: usize) -> Self {
        let first: &[Speaker] = match count {
            3 | 5 => &[Left, Right, Centre],
            4 => &[Left, Right],
            6 | 8 | 10 | 12 => &[Left, Right, Centre, Lfe],
            7 => &[Left, Right, Centre, Lfe, Other],
            _ => return Self::of_pairs(count),
        };
        let pairs = [OtherLeft, OtherRight].into_iter().cycle();
        let speakers: Vec<Speaker> = first.iter().copied().chain(pairs).take(count).collect();

        let warning = first.contains(&Lfe).then(|| {
            format!(
                "does not say which speakers its {count} channels are for; they are taken to \
                 begin with left, right, centre and LFE, so the fourth is not played"
            )
        });
        Self { warning, ..Self::of_speakers(&speakers, count) }
    }

    fn of_pairs(count: usize) -> Self {
        let level = (2.0 / count as f32).sqrt();
        let weights = [[level, 0.0], [0.0, level]].into_iter().cycle().take(count).collect();
        let warning = format!(
            "does not say which speakers its {count} channels are for; they are mixed as stereo \
             pairs, which is wrong if it is ambisonic"
        );
        Self { rule: Rule::Weigh(weights), warning: Some(warning) }
    }
}

/// A speaker's gain to the left and to the right. The centre, which carries speech, keeps its
/// power. The LFE channel is left out, as it is in a receiver's own downmix.
fn weight(speaker: Speaker) -> [f32; 2] {
    match speaker {
        Left => [1.0, 0.0],
        Right => [0.0, 1.0],
        Centre => [HALF_POWER; 2],
        Lfe => [0.0; 2],
        OtherLeft => [HALF_POWER, 0.0],
        OtherRight => [0.0, HALF_POWER],
        Other => [0.5; 2],
    }
}

fn mix_side(channels: &[Vec<f32>], weights: &[[f32; 2]], side: usize) -> Vec<f32> {
    let mut mixed = vec![0.0; channels[0].len()];
    for (channel, weight) in channels.iter().zip(weights) {
        for (sum, sample) in mixed.iter_mut().zip(channel) {
            *sum += sample * weight[side];
        }
    }
    mixed
}
