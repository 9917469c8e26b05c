//! Folds a file of more than two channels down to two.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use symphonia::core::audio::{Channels, Position};

/// What each channel gives to the left and to the right. The centre, which carries speech, keeps its power;
/// the effects channel is left out, as in a receiver's own fold-down.
pub(super) fn weights(channels: &Channels) -> Vec<[f32; 2]> {
    let Channels::Positioned(positions) = channels else {
        // Without positions, they are taken to be pairs.
        let level = (2.0 / channels.count() as f32).sqrt();
        return (0..channels.count())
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
    let mut named: Vec<_> = positions.iter_names().collect();
    named.sort_by_key(|(_, position)| position.bits());
    named.into_iter().map(weight).collect()
}

pub(super) fn to_stereo(channels: &mut Vec<Vec<f32>>, weights: &[[f32; 2]]) {
    let side = |side: usize| {
        (0..channels[0].len())
            .map(|frame| {
                channels
                    .iter()
                    .zip(weights)
                    .map(|(channel, weight)| channel[frame] * weight[side])
                    .sum()
            })
            .collect()
    };
    *channels = vec![side(0), side(1)];
}
