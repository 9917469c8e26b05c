//! Looping takes, each with its own speed, gain and pan.

use std::sync::Arc;

use spirant::{Bank, Quality, tooling};
use spirant_audio::Simd;
use spirant_tests::{World, wav};

use crate::{best_of, nanoseconds, peers};

pub const RATE: u32 = 48_000;
pub const BUFFER_FRAMES: usize = 256;
const CLIP_SECONDS: f64 = 1.5;
const ROUNDS: usize = 20;
/// In one round.
const VOICE_BUFFERS: usize = 96 * 1024;

pub type Buffer = [f32; 2 * BUFFER_FRAMES];
pub type Render = Box<dyn FnMut(&mut Buffer)>;

pub struct Work {
    pub clips: Vec<Arc<[f32]>>,
    pub clip_rate: u32,
    pub voices: Vec<Voice>,
}

pub struct Voice {
    pub clip: usize,
    pub speed: f32,
    pub gain: f32,
    pub pan: f32,
    pub offset_seconds: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Settings {
    Plain,
    /// A low-pass, and a volume that the game changes 60 times a second.
    Live,
    /// A low-pass, and a volume that never stands still.
    Moving,
}

pub fn scattered(index: usize, salt: u64) -> f32 {
    let mixed = (index as u64 ^ salt << 40).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32 / (1 << 24) as f32
}

impl Work {
    /// The clips are dull noise, which every resampler passes at about its level.
    fn new(voices: usize, clips: usize, clip_rate: u32) -> Self {
        let clip = |clip: usize| {
            let dulled = |level: &mut f32, frame| {
                *level = 0.9 * *level + 0.2 * (scattered(frame, 9 + clip as u64) - 0.5);
                Some(*level)
            };
            (0..(CLIP_SECONDS * f64::from(clip_rate)) as usize).scan(0.0, dulled).collect()
        };
        let voice = |index| Voice {
            clip: index % clips,
            speed: 0.9 + 0.2 * scattered(index, 1),
            gain: (0.5 + scattered(index, 2)) / (voices as f32).sqrt(),
            pan: 2.0 * scattered(index, 3) - 1.0,
            offset_seconds: 1.4 * scattered(index, 4),
        };
        Self {
            clips: (0..clips).map(clip).collect(),
            clip_rate,
            voices: (0..voices).map(voice).collect(),
        }
    }

    fn bank(&self, settings: Settings) -> Bank {
        let live = match settings {
            Settings::Plain => "",
            Settings::Live => "volume: level * 1dB; lowpass: (9 + side) * 1kHz",
            Settings::Moving => "volume: lfo(sine, 3Hz) * 1dB; lowpass: (9 + side) * 1kHz",
        };
        let script = format!(
            r#"global input level: number = 0
            bucket clips {{ "clips/*.wav"; order: cycle }}
            sound layer(speed: number, loud: number, side: number, from: time) {{
                pan: side; {live}
                play clips with looped: true, pitch: as_pitch(speed), volume: as_gain(loud), offset: from
            }}"#
        );
        let clips = self
            .clips
            .iter()
            .enumerate()
            .map(|(index, clip)| (format!("clips/{index}.wav"), wav(clip, self.clip_rate, 1)));
        Bank::compile_from_memory(clips.chain([("main.scr".into(), script.into())])).unwrap()
    }

    fn spirant(&self, bank: &Bank, quality: Quality, simd: Simd) -> Render {
        let count = self.voices.len();
        let World { mut engine, mut renderer, main } = World::of(bank.clone(), |settings| {
            (settings.quality, settings.capacities.audible_takes, settings.capacities.voices) =
                (quality, count, count);
            (settings.capacities.instructions, settings.capacities.starts_per_update) =
                (20_000_000, 2 * count);
            tooling::use_simd(settings, simd);
        });
        for Voice { speed, gain, pan, offset_seconds, .. } in &self.voices {
            engine
                .start(main, "layer", &[speed, gain, pan, offset_seconds].map(|&term| term.into()))
                .unwrap();
        }
        let (level, mut buffers) = (engine.variable::<f32>("level").unwrap(), 0);
        Box::new(move |buffer| {
            if buffers % 3 == 0 {
                engine.set_global(level, (buffers as f32 * 0.1).sin()).unwrap();
                engine.update();
                engine.events().for_each(drop);
            }
            renderer.render(buffer);
            buffers += 1;
            assert!(buffers != 9 || engine.status().mixed_takes == count as u64);
        })
    }

    /// Nanoseconds for each voice and frame. Every round must have the power of all the voices, give or take a pan law.
    fn measure(&self, runners: &mut [(String, Render)]) -> Vec<f64> {
        let clip_power = self.clips[0].iter().map(|sample| sample * sample).sum::<f32>()
            / self.clips[0].len() as f32;
        let expected =
            clip_power * self.voices.iter().map(|voice| voice.gain * voice.gain).sum::<f32>();
        let mut buffers = vec![[0.0; 2 * BUFFER_FRAMES]; VOICE_BUFFERS / self.voices.len()];
        best_of(ROUNDS, runners, |(name, render)| {
            let time = nanoseconds(|| buffers.iter_mut().for_each(render));
            let power = buffers.as_flattened().iter().map(|sample| sample * sample).sum::<f32>()
                / (buffers.len() * BUFFER_FRAMES) as f32;
            assert!(
                (0.6..2.5).contains(&(power / expected)),
                "{name} has {} times the power",
                power / expected
            );
            time / (buffers.len() * self.voices.len() * BUFFER_FRAMES) as f64
        })
    }
}

fn levels() -> Vec<Simd> {
    let mut levels = Simd::available();
    levels.drain(..usize::from(levels.len() > 1));
    levels
}

const QUALITIES: [(&str, Quality); 2] = [("high", Quality::High), ("fast", Quality::Fast)];

pub fn beside_peers() {
    let work = Work::new(1024, 64, RATE);
    let (mut runners, bank) = (peers::all(&work), work.bank(Settings::Plain));
    for simd in levels() {
        runners.extend(QUALITIES.map(|(name, quality)| {
            (format!("Spirant {name}, {}", simd.name()), work.spirant(&bank, quality, simd))
        }));
    }
    let costs = work.measure(&mut runners);
    println!("{:28}ns a voice-frame, and times as fast as OpenAL's linear, cubic and sinc", "");
    for ((name, _), cost) in runners.iter().zip(&costs) {
        println!(
            "{name:24}{cost:8.2}{:8.2}{:8.2}{:8.2}",
            costs[0] / cost,
            costs[1] / cost,
            costs[2] / cost
        );
    }
}

pub fn other_loads() {
    let names = Vec::from_iter(levels().into_iter().flat_map(|simd| {
        QUALITIES.map(|(name, _)| format!("{:>14}", format!("{name}, {}", simd.name())))
    }));
    println!("{:36}{}", "ns a voice-frame", names.concat());
    let measure = |work: &Work, kinds: &[Settings]| {
        let runners = |bank: Bank| {
            levels().into_iter().flat_map(move |simd| {
                QUALITIES.map(|(name, quality)| (name.into(), work.spirant(&bank, quality, simd)))
            })
        };
        work.measure(&mut Vec::from_iter(kinds.iter().flat_map(|&kind| runners(work.bank(kind)))))
    };
    let costs =
        measure(&Work::new(1024, 64, RATE), &[Settings::Plain, Settings::Live, Settings::Moving]);
    for (name, row) in
        ["1,024 voices", "low-pass, volume set at 60 Hz", "low-pass, volume from an lfo"]
            .iter()
            .zip(costs.chunks(names.len()))
    {
        println!(
            "{name:36}{}",
            String::from_iter(
                row.iter()
                    .zip(&costs)
                    .map(|(cost, plain)| format!("{cost:7.2} {:5.2}x", cost / plain))
            )
        );
    }
    let loads = [
        ("64 voices", 64, 64, RATE),
        ("4,096 voices", 4096, 64, RATE),
        ("44.1 kHz takes", 1024, 64, 44_100),
        ("4,096 voices from 1.2 GB of takes", 4096, 4096, RATE),
    ];
    for (name, voices, clips, rate) in loads {
        let costs = measure(&Work::new(voices, clips, rate), &[Settings::Plain]);
        println!(
            "{name:36}{}",
            String::from_iter(costs.iter().map(|cost| format!("{cost:7.2}{:7}", "")))
        );
    }
}
