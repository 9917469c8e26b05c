//! Plays clips through a mixer.

use std::sync::Arc;

use spirant_audio::{
    Clip, Layout, Mix, Mixer, MixerSettings, MixerSwap, Quality, Routing, Simd, Start, Streamer,
};

pub const QUANTUM: usize = 128;
/// One source frame in a step, which has 32 bits of fraction.
const ONE: f64 = 4_294_967_296.0;

pub fn settings() -> MixerSettings {
    MixerSettings {
        rate: 48_000,
        quantum: QUANTUM,
        quality: Quality::High,
        simd: Simd::best(),
        layout: Layout::Stereo,
        takes: 8,
        streams: 1,
        decoders: 1,
    }
}

/// A mixer that waits for the disk.
pub fn offline(settings: MixerSettings) -> Mixer {
    mixer(settings, true).0
}

/// A mixer whose streams are read only when the test steps the streamer.
pub fn live(settings: MixerSettings) -> (Mixer, Streamer) {
    let (mixer, streamer) = mixer(settings, false);
    (mixer, streamer.unwrap())
}

fn mixer(settings: MixerSettings, waits_for_disk: bool) -> (Mixer, Option<Streamer>) {
    let mut swap = MixerSwap::new(&Routing::default(), &Routing::default(), &settings);
    let streamer = swap.add_streams(&settings, waits_for_disk);
    swap.add_decoders(&settings, false);
    swap.add_head_decoders(&settings);
    let mut mixer = Mixer::new(settings);
    mixer.swap(&mut swap);
    (mixer, streamer)
}

/// A take that is heard at its own level: on the left if it is mono, and else on both sides.
pub fn start(clip: &Clip, offset: u64, speed: f64, looped: bool) -> Start {
    let pan = if clip.channel_count() == 1 { -1.0 } else { 0.0 };
    let step = (speed * ONE).round() as u64;
    let mix = Mix { gain: 1.0, pan, step, end: u64::MAX, ..Mix::default() };
    Start { position: offset << 32, looped, mix, ..Start::default() }
}

/// Renders whole quanta, and returns the first `frames` of the left and the right.
pub fn render(mixer: &mut Mixer, frames: usize) -> Vec<Vec<f32>> {
    let mut sides = vec![Vec::new(); 2];
    for _ in 0..frames.div_ceil(QUANTUM) {
        let master = mixer.render();
        for (index, side) in sides.iter_mut().enumerate() {
            side.extend(master.map_or(&[0.0; QUANTUM][..], |master| master.channel(index)));
            side.truncate(frames);
        }
    }
    sides
}

/// What a clip's channels sound like when it plays alone.
pub fn play(
    clip: &Arc<Clip>,
    offset: u64,
    speed: f64,
    looped: bool,
    frames: usize,
) -> Vec<Vec<f32>> {
    let mut mixer = offline(settings());
    mixer.start(clip, start(clip, offset, speed, looped), None).unwrap();
    let mut channels = render(&mut mixer, frames);
    assert_eq!(mixer.starved_frames(), 0);
    channels.truncate(clip.channel_count());
    channels
}
