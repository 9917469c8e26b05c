//! Mixes a file of more than two channels down to stereo.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use symphonia::core::audio::{Channels, Position};

/// Returns the left and right channels for `channels`, which are laid out as `layout` says.
pub(super) fn to_stereo(channels: &[Vec<f32>], layout: &Channels) -> Vec<Vec<f32>> {
    let weights = weights(layout);
    let sample = |side: usize, frame: usize| -> f32 {
        channels.iter().zip(&weights).map(|(channel, weight)| channel[frame] * weight[side]).sum()
    };
    let side = |side: usize| (0..channels[0].len()).map(|frame| sample(side, frame)).collect();
    vec![side(0), side(1)]
}

/// Each channel's gain to the left and to the right. The centre, which carries speech, keeps its
/// power. The LFE channel is left out, as it is in a receiver's own downmix.
fn weights(layout: &Channels) -> Vec<[f32; 2]> {
    let Channels::Positioned(positions) = layout else {
        // Channels without positions are taken to be stereo pairs.
        let level = (2.0 / layout.count() as f32).sqrt();
        return (0..layout.count())
            .map(|index| if index % 2 == 0 { [level, 0.0] } else { [0.0, level] })
            .collect();
    };

    let weight = |(name, position): (&str, Position)| match position {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::FRONT_CENTER => [HALF_POWER; 2],
        Position::LFE1 | Position::LFE2 => [0.0; 2],
        _ if name.contains("LEFT") => [HALF_POWER, 0.0],
        _ if name.contains("RIGHT") => [0.0, HALF_POWER],
        _ => [0.5; 2],
    };
    // A file has its channels in the order of their positions' bits.
    let mut named: Vec<_> = positions.iter_names().collect();
    named.sort_by_key(|(_, position)| position.bits());
    named.into_iter().map(weight).collect()
}
