//! Reads Apple's description of a file's speakers, which AIFF and QuickTime files carry.

use super::endian::read_be;
use super::speakers::Speaker::{
    self, Centre as C, Left as L, Lfe, Other as Cs, OtherLeft as Ls, OtherRight as Rs, Right as R,
};
use super::speakers::{ChannelLayout, SPEAKERS_OF_MASK};

const DESCRIPTION_BYTES: usize = 20;

/// Parses an `AudioChannelLayout`, which names a known layout, has a mask, or lists the channels.
pub(super) fn channel_layout(bytes: &[u8]) -> ChannelLayout {
    // The upper half of the first field says which layout it is. The lower half is its size.
    match read_be(bytes, 0, 2) {
        Some(0) => of_descriptions(bytes.get(12..).unwrap_or_default()),
        Some(1) => ChannelLayout::of_mask(read_be(bytes, 4, 4).unwrap_or(0)),
        Some(107 | 190 | 191) => ChannelLayout::Ambisonic,
        other => match other.and_then(known_layout) {
            Some(speakers) => ChannelLayout::Speakers(speakers.into()),
            None => ChannelLayout::Unstated,
        },
    }
}

fn of_descriptions(descriptions: &[u8]) -> ChannelLayout {
    let mut speakers = Vec::new();
    for description in descriptions.chunks_exact(DESCRIPTION_BYTES) {
        speakers.push(match read_be(description, 0, 4).unwrap_or(0) {
            label @ 1..=18 => SPEAKERS_OF_MASK[label as usize - 1],
            33 | 35 | 49 | 52 | 55 => Ls,
            34 | 36 | 51 | 54 | 56 => Rs,
            37 => Lfe,
            38 => L,
            39 => R,
            200..=203 | 500 | 0x2_0000..=0x3_FFFF => return ChannelLayout::Ambisonic,
            _ => Cs,
        });
    }
    if speakers.iter().all(|&speaker| speaker == Cs) {
        return ChannelLayout::Unstated;
    }
    ChannelLayout::Speakers(speakers)
}

fn known_layout(number: u64) -> Option<&'static [Speaker]> {
    Some(match number {
        113 => &[L, R, C],
        114 => &[C, L, R],
        131 => &[L, R, Cs],
        133 => &[L, R, Lfe],
        150 => &[L, C, R],

        108 | 132 => &[L, R, Ls, Rs],
        115 => &[L, R, C, Cs],
        116 => &[C, L, R, Cs],
        134 => &[L, R, Lfe, Cs],
        136 => &[L, R, C, Lfe],
        151 => &[L, C, R, Cs],
        152 => &[L, C, R, Lfe],
        153 => &[L, R, Cs, Lfe],

        109 | 118 => &[L, R, Ls, Rs, C],
        117 => &[L, R, C, Ls, Rs],
        119 => &[L, C, R, Ls, Rs],
        120 => &[C, L, R, Ls, Rs],
        135 => &[L, R, Lfe, Ls, Rs],
        137 => &[L, R, C, Lfe, Cs],
        138 => &[L, R, Ls, Rs, Lfe],
        154 => &[L, C, R, Cs, Lfe],

        110 | 139 => &[L, R, Ls, Rs, C, Cs],
        121 => &[L, R, C, Lfe, Ls, Rs],
        122 => &[L, R, Ls, Rs, C, Lfe],
        123 => &[L, C, R, Ls, Rs, Lfe],
        124 => &[C, L, R, Ls, Rs, Lfe],
        141 => &[C, L, R, Ls, Rs, Cs],
        155 => &[L, C, R, Ls, Rs, Cs],

        125 => &[L, R, C, Lfe, Ls, Rs, Cs],
        140 | 148 => &[L, R, Ls, Rs, C, Ls, Rs],
        142 => &[C, L, R, Ls, Rs, Cs, Lfe],
        143 => &[C, L, R, Ls, Rs, Ls, Rs],
        156 => &[L, C, R, Ls, Rs, Ls, Rs],
        157 => &[L, C, R, Ls, Rs, Lfe, Cs],

        111 => &[L, R, Ls, Rs, C, Cs, Ls, Rs],
        112 => &[L, R, Ls, Rs, Ls, Rs, Ls, Rs],
        126 | 128 | 130 => &[L, R, C, Lfe, Ls, Rs, Ls, Rs],
        127 => &[C, Ls, Rs, L, R, Ls, Rs, Lfe],
        129 => &[L, R, Ls, Rs, C, Lfe, Ls, Rs],
        144 => &[C, L, R, Ls, Rs, Ls, Rs, Cs],
        _ => return None,
    })
}
