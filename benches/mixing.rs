//! The cost of mixing, through the whole engine. `docs/architecture.md` gives the method.

use cpu_time::ThreadTime;
use spirant::{Bank, Quality};
use spirant_tests::{World, wav};

const VOICES: usize = 1024;
const CLIPS: usize = 64;
const CLIP_FRAMES: usize = 72_000;
const BUFFER_FRAMES: usize = 256;
const BUFFERS: usize = 375;
const ROUNDS: usize = 20;

const SCRIPT: &str = r#"
bucket clips { "clips/*.wav"; order: cycle; volume: -46dB..-34dB }
sound layer(side: number) {
    pan: side
    play clips with looped: true, pitch: as_pitch(random(0.9, 1.1)), offset: random(0s, 1.5s)
}"#;

fn main() {
    let noise = |clip: usize| {
        (0..CLIP_FRAMES)
            .map(|frame| ((frame * frame + clip) as u32).wrapping_mul(2_654_435_761) as f32 / 4.3e9 - 0.5)
            .collect::<Vec<_>>()
    };
    let clips = (0..CLIPS).map(|clip| (format!("clips/{clip}.wav"), wav(&noise(clip), 48_000, 1)));
    let bank = Bank::compile_from_memory(clips.chain([("main.scr".into(), SCRIPT.into())])).unwrap();
    println!("{VOICES} looping pitched mono takes, with {} kernels", spirant_audio::Simd::best().name());
    for (name, quality) in [("high", Quality::High), ("fast", Quality::Fast)] {
        println!("{name}: {:.2} ns per voice-frame", cost(&bank, quality));
    }
}

fn cost(bank: &Bank, quality: Quality) -> f64 {
    let mut world = World::of(bank.clone(), |settings| {
        (settings.quality, settings.capacities.audible_takes) = (quality, VOICES)
    });
    for voice in 0..VOICES {
        world
            .engine
            .start(world.main, "layer", &[(2.0 * voice as f64 / VOICES as f64 - 1.0).into()])
            .unwrap();
    }
    world.render(BUFFER_FRAMES);
    let mut samples = [0.0; 2 * BUFFER_FRAMES];
    let round = |_| {
        let began = ThreadTime::now();
        (0..BUFFERS).for_each(|_| world.renderer.render(&mut samples));
        began.elapsed()
    };
    let best = (0..ROUNDS).map(round).min().unwrap();
    assert!(
        world.engine.status().mixed_takes == VOICES as u64
            && samples.iter().any(|sample| sample.abs() > 0.05)
    );
    best.as_secs_f64() * 1e9 / (VOICES * BUFFERS * BUFFER_FRAMES) as f64
}
