use oddio::{Cycle, Frames, Mixer, Seek, Signal, Speed};

use crate::mixing::{BUFFER_FRAMES, RATE, Render, Work};

/// oddio pans only in space, which costs more.
struct Panned<T>(T, [f32; 2]);

impl<T: Signal<Frame = f32>> Signal for Panned<T> {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        let mono = &mut [0.0; BUFFER_FRAMES][..out.len()];
        self.0.sample(interval, mono);
        out.iter_mut().zip(mono).for_each(|(out, sample)| *out = self.1.map(|gain| gain * *sample));
    }
}

pub fn start(work: &Work) -> Render {
    let clips =
        Vec::from_iter(work.clips.iter().map(|clip| Frames::from_slice(work.clip_rate, clip)));
    let (mut control, mut mixer) = Mixer::new();
    for voice in &work.voices {
        let mut looped = Cycle::new(clips[voice.clip].clone());
        looped.seek(voice.offset_seconds);
        let (mut speed, signal) = Speed::new(looped);
        speed.set_speed(voice.speed);
        control.play(Panned(
            signal,
            [-voice.pan, voice.pan].map(|toward| voice.gain * (0.5 + 0.5 * toward).sqrt()),
        ));
    }
    Box::new(move |buffer| oddio::run(&mut mixer, RATE, oddio::frame_stereo(buffer)))
}
