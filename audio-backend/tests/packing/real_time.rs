//! Mixing packed takes neither allocates nor panics, whatever their bytes.

use std::sync::Arc;

use assert_no_alloc::{AllocDisabler, assert_no_alloc, violation_count};
use spirant_audio::{Bytes, Clip, Codec, Format, Mixer, MixerSettings, Start, Streamer};

use crate::player::{QUANTUM, live, settings, start};
use crate::{CODECS, clip, glides, noise_bytes, packed, packed_bytes, streamed};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

/// Plays takes one after another, with the mixer under guard and the streamer outside it.
struct Guarded {
    mixer: Mixer,
    streamer: Streamer,
    frame: u64,
}

impl Guarded {
    fn new() -> Self {
        let (mixer, streamer) = live(MixerSettings { takes: 1, ..settings() });
        Self { mixer, streamer, frame: 0 }
    }

    /// Plays a loop for some quanta, and returns its peak.
    fn play(&mut self, clip: &Arc<Clip>, offset: u64, speed: f64, quanta: usize) -> f32 {
        let mut start = Start { frame: self.frame, ..start(clip, offset, speed, true) };
        self.frame += (quanta * QUANTUM) as u64;
        start.mix.end = self.frame;
        let held = assert_no_alloc(|| self.mixer.prepare_stream(clip, offset, true));
        assert_no_alloc(|| {
            let take = self.mixer.start(clip, start, held).unwrap();
            self.mixer.release(take);
        });

        let mut peak = 0.0_f32;
        for _ in 0..quanta {
            self.streamer.step();
            let master = assert_no_alloc(|| self.mixer.render());
            for sample in master.iter().flat_map(|master| master.channels().flatten()) {
                assert!(sample.is_finite());
                peak = peak.max(sample.abs());
            }
        }
        assert_eq!(violation_count(), 0, "{clip:?} of {:?}", clip.codec());
        peak
    }
}

#[test]
fn no_codec_allocates_from_memory_or_from_a_stream() {
    let mut guarded = Guarded::new();
    for codec in CODECS {
        for (rate, channels) in [(48_000, 2), (11_025, 1)] {
            let mut source = Clip::new(rate, glides(channels, 40_000)).unwrap();
            source.set_loop_points(14_000..39_000);
            let whole = packed(&source, codec);
            for clip in [streamed(&whole, 0), streamed(&whole, 20_000), whole] {
                for (offset, speed) in [(0, 1.0), (18_000, 9.0), (38_900, 0.5)] {
                    assert!(guarded.play(&clip, offset, speed, 40) > 0.3);
                }
                guarded.play(&clip, 0, 2048.0, 2);
            }
        }
    }
}

/// Overwrites about one byte in `rarity` with noise.
fn mutated(bytes: &[u8], rarity: u8, seed: u32) -> Vec<u8> {
    let noise = noise_bytes(seed).zip(noise_bytes(!seed));
    let choose = |(&own, (roll, other))| if roll % rarity == 0 { other } else { own };
    bytes.iter().zip(noise).map(choose).collect()
}

#[test]
fn any_bytes_are_safe_as_sixteen_bits_or_adpcm() {
    let mut guarded = Guarded::new();
    for codec in [Codec::Pcm16, Codec::Adpcm] {
        let (format, bytes) = packed_bytes(&clip(glides(2, 9000)), codec);
        for seed in 0..100 {
            let format = Format { detail: seed % 18, ..format.clone() };
            let clip = Clip::packed(format, Bytes::memory(mutated(&bytes, 1, seed))).unwrap();
            guarded.play(&Arc::new(clip), 0, 4.0, 20);
        }
    }
}

#[test]
fn any_packets_that_are_accepted_are_safe_as_opus() {
    let mut guarded = Guarded::new();
    for (channels, bitrate) in [(1, 6), (2, 6), (1, 32), (2, 64), (1, 256), (2, 256)] {
        let (format, bytes) =
            packed_bytes(&clip(glides(channels, 20_000)), Codec::Opus { bitrate });
        let packet_size = format.head_size(1) as usize / 2;
        for seed in 0..30 {
            let mut bytes = mutated(&bytes, [1, 7, 100][seed as usize % 3], seed);
            // Only the bandwidth and the channels are free to change in a packet's first byte.
            for packet in bytes.chunks_mut(packet_size) {
                packet[0] = packet[0] & 0b0110_0100 | 0b1001_1000;
            }
            let clip = Clip::packed(format.clone(), Bytes::memory(bytes)).unwrap();
            guarded.play(&Arc::new(clip), 0, 16.0, 10);
        }
    }
}

#[test]
fn a_packet_of_another_mode_length_or_framing_is_refused() {
    let (format, mut bytes) = packed_bytes(&clip(glides(1, 999)), crate::OPUS);
    let is_accepted = |first_byte: &u8| {
        bytes[format.head_size(1) as usize] = *first_byte;
        Clip::packed(format.clone(), Bytes::memory(bytes.clone())).is_ok()
    };
    let accepted: Vec<u8> = (0..=255).filter(is_accepted).collect();
    assert_eq!(accepted, [0x98, 0x9C, 0xB8, 0xBC, 0xD8, 0xDC, 0xF8, 0xFC]);
}
