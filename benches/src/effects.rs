//! Measures headphones and the reverb beside OpenAL Soft's, and the cost of each effect.

use std::f32::consts::TAU;

use spirant::{Bank, Emitter, Layout, Pose, Quality};
use spirant_tests::{World, wav};

use crate::measure::{best_of, nanoseconds, random};
use crate::peers::openal;
use crate::workload::{BUFFER_FRAMES, Buffer, RATE, Render, Workload};

const ROUNDS: usize = 15;
const MOVING_VOICES: usize = 256;
/// Every third buffer is about a tick of a game at 60 Hz.
const BUFFERS_PER_TICK: usize = 3;
const RESPONSE_SECONDS: usize = 2;

pub fn run() {
    headphones();
    let work = Workload::new(1, 1, RATE);
    reverb(&work);
    convolution(&work);
    others(&work);
}

/// Converts nanoseconds for each frame.
fn percent_of_core(nanoseconds: f64) -> f64 {
    nanoseconds * f64::from(RATE) / 1e7
}

/// Compiles a sound `layer` on the bus `fx`, which has these settings.
fn compile(work: &Workload, bus_settings: &str) -> Bank {
    let script = format!(
        r#"bucket clips {{ "clips/*.wav"; order: cycle }}
        bus fx {{ {bus_settings} }}
        sound layer(speed: number, loud: number, from: time) {{
            bus: fx
            play clips with looped: true, pitch: as_pitch(speed), volume: as_gain(loud),
                offset: from
        }}"#
    );
    let frames = RESPONSE_SECONDS * RATE as usize;
    let decaying = |index: usize| {
        0.05 * (random(index, 7) - 0.5) * (-3.5 * index as f32 / frames as f32).exp()
    };
    let response: Vec<f32> = (0..2 * frames).map(decaying).collect();

    let mut files =
        vec![("main.scr".into(), script.into()), ("hall.wav".into(), wav(&response, RATE, 2))];
    for (index, clip) in work.clips.iter().enumerate() {
        files.push((format!("clips/{index}.wav"), wav(clip, work.clip_rate, 1)));
    }
    Bank::compile_from_memory(files).unwrap()
}

fn start_voices(world: &mut World, work: &Workload) -> Vec<Emitter> {
    let mut emitters = Vec::new();
    for voice in &work.voices {
        let emitter = world.engine.new_emitter().unwrap();
        let arguments = [voice.speed, voice.gain / 2.0, voice.offset_seconds].map(Into::into);
        world.engine.start(emitter, "layer", &arguments).unwrap();
        emitters.push(emitter);
    }
    world.engine.update();
    emitters
}

fn start_spirant(work: &Workload, bus_settings: &str) -> Render {
    let mut world = World::of(compile(work, bus_settings), |_| {});
    start_voices(&mut world, work);
    Box::new(move |buffer| world.renderer.render(buffer))
}

/// Returns each runner's nanoseconds for one frame. None may be silent.
fn measure(runners: &mut [Render], buffer_count: usize) -> Vec<f64> {
    let mut buffers = vec![[0.0; 2 * BUFFER_FRAMES]; buffer_count];
    best_of(ROUNDS, runners, |render| {
        let time = nanoseconds(|| {
            for buffer in &mut buffers {
                render(buffer);
            }
        });
        assert!(buffers.as_flattened().iter().any(|sample| sample.abs() > 0.01));
        time / (buffer_count * BUFFER_FRAMES) as f64
    })
}

/// Each voice circles the head at its own height and speed, of up to a turn in a second.
fn position(voice: usize, tick: usize) -> [f32; 3] {
    let turns = random(voice, 5) + (0.1 + 0.9 * random(voice, 6)) * tick as f32 / 60.0;
    let (sin, cos) = (TAU * turns).sin_cos();
    [1.1 * sin, random(voice, 8) - 0.3, 1.1 * cos]
}

/// Makes a runner that calls `on_tick` with the number of each tick, and renders.
fn ticking<T: 'static>(
    mut mixer: T,
    on_tick: fn(&mut T, usize),
    render: fn(&mut T, &mut Buffer),
) -> Render {
    let mut buffers = 0;
    Box::new(move |buffer| {
        if buffers % BUFFERS_PER_TICK == 0 {
            on_tick(&mut mixer, buffers / BUFFERS_PER_TICK);
        }
        render(&mut mixer, buffer);
        buffers += 1;
    })
}

fn spirant_on_headphones(work: &Workload, quality: Quality) -> Render {
    let mut world = World::of(compile(work, ""), |settings| {
        settings.layout = Layout::Headphones;
        settings.quality = quality;
        settings.capacities.emitters = MOVING_VOICES + 1;
    });
    let emitters = start_voices(&mut world, work);
    let on_tick = |(world, emitters): &mut (World, Vec<Emitter>), tick| {
        for (voice, &emitter) in emitters.iter().enumerate() {
            world.engine.place(emitter, Pose::at(position(voice, tick))).unwrap();
        }
        world.engine.update();
        for _event in world.engine.events() {}
        assert!(tick < 3 || world.engine.status().mixed_takes == MOVING_VOICES as u64);
    };
    ticking((world, emitters), on_tick, |(world, _), buffer| world.renderer.render(buffer))
}

fn headphones() {
    let work = Workload::new(MOVING_VOICES, 64, RATE);
    let peer = ticking(
        openal::open(&work, "Linear", true),
        |device, tick| device.place_voices(|voice| position(voice, tick)),
        |device, buffer| device.render(buffer),
    );
    let mut runners = [
        peer,
        spirant_on_headphones(&work, Quality::High),
        spirant_on_headphones(&work, Quality::Fast),
    ];
    let costs = measure(&mut runners, 150);

    println!("{MOVING_VOICES} moving binaural voices:");
    for (name, cost) in ["OpenAL linear", "Spirant high", "Spirant fast"].iter().zip(&costs) {
        let share = percent_of_core(*cost);
        println!(
            "  {name:<14} {share:5.1}% of a core, {:.2} times OpenAL's speed",
            costs[0] / cost
        );
    }
}

/// A reverb's cost is what it adds to one voice.
fn reverb(work: &Workload) {
    let with_reverb = openal::open(work, "Linear", false);
    with_reverb.add_reverb();
    let mut runners = [
        Box::new(move |buffer: &mut Buffer| with_reverb.render(buffer)) as Render,
        openal::start(work, "Linear"),
        start_spirant(work, "effect: reverb(mix: 0.5)"),
        start_spirant(work, ""),
    ];
    let costs = measure(&mut runners, 1000);
    let peer = costs[0] - costs[1];
    let own = costs[2] - costs[3];
    println!("a reverb: OpenAL {:.2}% of a core", percent_of_core(peer));
    println!("  Spirant {:.2}%, {:.2} times OpenAL's speed", percent_of_core(own), peer / own);
}

/// Every round does the same work in the same block, so each block's lowest time over the rounds is
/// its own cost, without what the system added.
fn convolution(work: &Workload) {
    for frames in [128, BUFFER_FRAMES] {
        let mut times = vec![f64::MAX; 3 * RESPONSE_SECONDS * RATE as usize / frames];
        let mut samples = vec![0.0; 2 * frames];
        for _ in 0..ROUNDS {
            let mut world = World::of(compile(work, "effect: convolution(\"hall.wav\")"), |_| {});
            start_voices(&mut world, work);
            world.render(BUFFER_FRAMES);
            for time in &mut times {
                *time = time.min(nanoseconds(|| world.renderer.render(&mut samples)));
            }
            assert!(samples.iter().any(|sample| sample.abs() > 0.001));
        }
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        let longest = times.iter().copied().fold(0.0, f64::max);
        println!(
            "a {RESPONSE_SECONDS} s stereo convolution with its voice, in blocks of {frames}: \
             {:.2}% of a core, and the longest block is {:.2} times the mean",
            percent_of_core(mean / frames as f64),
            longest / mean,
        );
    }
}

fn others(work: &Workload) {
    let effects = [
        "eq(peak, 1kHz, gain: 6dB)",
        "compressor(threshold: -40dB)",
        "distortion()",
        "crush()",
        "chorus()",
        "delay(feedback: 0.4)",
    ];
    let mut runners = vec![start_spirant(work, "")];
    runners.extend(effects.map(|effect| start_spirant(work, &format!("effect: {effect}"))));
    let costs = measure(&mut runners, 500);
    for (effect, cost) in effects.iter().zip(&costs[1..]) {
        println!("{effect} on a stereo bus: {:.2}% of a core", percent_of_core(cost - costs[0]));
    }
}
