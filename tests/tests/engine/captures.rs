//! A capture replays what was heard.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use spirant::tooling::{Capture, Replay};
use spirant::{Bank, Emitter, Engine, Event, Pose, Renderer, Voice};
use spirant_tests::{World, compile_with, wav};

fn version(n: u8) -> Bank {
    let script = format!(
        r#"input effort: number = 0
        command mark(n: number)
        bus near {{ reverb: -12dB; speed: 1 + {n} / 9; effect: convolution("new.wav", mix: 0.01) }}
        bus echo {{ effect: delay(time: 30ms, feedback: 0.{n}) }}
        bucket mixed {{ "takes/*.wav"; "tone.wav"; "new.wav"; pitch: -5st..5st }}
        sound s(level: gain) {{
            bus: near
            volume: level - effort * 6dB
            send echo: -9dB
            effect: distortion(drive: effort * 1dB)
            loop {{ emit mark(effort + {n}); play mixed; wait 0ms..20ms }}
        }}"#
    );
    compile_with(&script, &[("new.wav", &wav(&[f32::from(n) / 10.0; 700], 48_000, 1))]).unwrap()
}

pub struct Played {
    pub capture: Vec<u8>,
    samples: Vec<f32>,
    events: Vec<String>,
}

/// Renders buffers of uneven sizes at an uneven pace, until `is_over` is set.
fn render_unevenly(renderer: &mut Renderer, is_over: &AtomicBool) -> Vec<f32> {
    let mut samples = Vec::new();
    for turn in (0..).take_while(|_| !is_over.load(Relaxed)) {
        let first = samples.len();
        samples.resize(first + 2 * (turn * 97 % 700), 0.0);
        renderer.render(&mut samples[first..]);
        std::thread::sleep(Duration::from_micros(turn as u64 * 331 % 1500));
    }
    samples
}

fn make_calls(engine: &mut Engine, main: Emitter, voices: &mut VecDeque<Voice>, step: u64) {
    let effort = engine.variable::<f64>("effort").unwrap();
    let near = engine.bus("near").unwrap();
    engine.set(main, effort, (step % 7) as f64).unwrap();
    engine.place(main, Pose::at([step as f32 % 5.0, 0.0, -1.0])).unwrap();

    match step % 20 {
        0 | 7 => voices.push_back(engine.start(main, "s", &[(-12.0).into()]).unwrap()),
        3 => {
            let other = engine.new_emitter().unwrap();
            engine.start(other, "s", &[("level", -20.0).into()]).unwrap();
            engine.update();
            engine.remove(other).unwrap();
        }
        11 | 12 if voices.len() > 2 => _ = engine.stop(voices.pop_front().unwrap()),
        5 => engine.set_headphones(step % 40 == 5).unwrap(),
        8 => engine.place_split_listener(2, Pose::at([4.0, 0.0, 0.0])).unwrap(),
        18 => engine.remove_split_listener(2).unwrap(),
        13 => engine.pause(near).unwrap(),
        14 => engine.resume(near).unwrap(),
        15 => engine.update_at(engine.frame() + 901).unwrap(),
        17 if step < 100 => engine.reload(version((step / 20 + 1) as u8)).unwrap(),
        _ => {}
    }
}

/// Captures a run in which the game and the audio thread each keep an uneven pace of their own.
pub fn play(steps: u64) -> Played {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.capture");
    let World { mut engine, mut renderer, main } = World::of(version(0), |settings| {
        settings.capture = Some(path.clone());
        settings.seed = 5;
        settings.capacities.emitters = 16;
        settings.capacities.voices = 64;
    });

    let is_over = AtomicBool::new(false);
    let mut events = Vec::new();
    let samples = std::thread::scope(|scope| {
        let audio = scope.spawn(|| render_unevenly(&mut renderer, &is_over));
        let mut voices = VecDeque::new();
        for step in 0..steps {
            make_calls(&mut engine, main, &mut voices, step);
            engine.update();
            events.extend(engine.events());
            std::thread::sleep(Duration::from_micros(step * 613 % 2500));
        }
        is_over.store(true, Relaxed);
        audio.join().unwrap()
    });
    events.extend(engine.events());
    engine.end_capture().unwrap();

    let events = events.iter().map(Event::to_json).collect();
    Played { capture: std::fs::read(path).unwrap(), samples, events }
}

/// Replays the capture with this version of the project, and returns the samples and the event log.
pub fn replay(
    capture: &Capture,
    version_number: u8,
    frames: usize,
) -> Result<(Vec<f32>, Vec<String>), String> {
    let mut replay = Replay::new(capture, &[version(version_number)], true)?;
    let mut samples = vec![0.0; capture.settings().layout.channels() * (frames + 256)];
    replay.render(&mut samples);
    let events = std::iter::from_fn(|| replay.next_event()).map(|event| event.to_json());
    Ok((samples, events.filter(|line| !line.contains("\"event\":\"cut\"")).collect()))
}

#[test]
fn a_run_on_two_uneven_threads_replays_bit_for_bit_with_its_reloads() {
    let played = play(400);
    let capture = Capture::load_from_memory("run.capture", played.capture.clone()).unwrap();
    assert!(capture.is_complete);
    assert_eq!(capture.reloads, 5);
    assert!(played.events.len() > 50);

    for given in [0, 5] {
        let (samples, events) = replay(&capture, given, played.samples.len() / 2).unwrap();
        assert_eq!(events, played.events);
        assert!(samples[..played.samples.len()] == played.samples);
    }

    // A crash in the middle of a write leaves a file like this one.
    let torn = Capture::load_from_memory("torn", played.capture[..played.capture.len() - 3].into())
        .unwrap();
    let (samples, events) = replay(&torn, 0, torn.frames as usize).unwrap();
    assert!(!torn.is_complete);
    assert!(torn.frames > 0);
    assert!(played.events.starts_with(&events));
    assert!(
        samples[..2 * torn.frames as usize - 512]
            == played.samples[..2 * torn.frames as usize - 512]
    );
}
