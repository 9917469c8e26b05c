//! oddio, with a pan law of our own.

use oddio::{Cycle, Frames, Mixer, Seek, Signal, Speed};

use crate::workload::{BUFFER_FRAMES, RATE, Render, Workload};

/// A mono signal with a gain for each side. oddio's own panning is spatial, which costs more.
struct Panned<T> {
    signal: T,
    gains: [f32; 2],
}

impl<T: Signal<Frame = f32>> Signal for Panned<T> {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        let mono = &mut [0.0; BUFFER_FRAMES][..out.len()];
        self.signal.sample(interval, mono);
        for (out, sample) in out.iter_mut().zip(mono) {
            *out = self.gains.map(|gain| gain * *sample);
        }
    }
}

pub fn start(work: &Workload) -> Render {
    let clips: Vec<_> =
        work.clips.iter().map(|clip| Frames::from_slice(work.clip_rate, clip)).collect();
    let (mut control, mut mixer) = Mixer::new();
    for voice in &work.voices {
        let mut looped = Cycle::new(clips[voice.clip].clone());
        looped.seek(voice.offset_seconds);
        let (mut speed, signal) = Speed::new(looped);
        speed.set_speed(voice.speed);
        let gains = [-voice.pan, voice.pan].map(|toward| voice.gain * (0.5 + 0.5 * toward).sqrt());
        control.play(Panned { signal, gains });
    }
    Box::new(move |buffer| oddio::run(&mut mixer, RATE, oddio::frame_stereo(buffer)))
}
