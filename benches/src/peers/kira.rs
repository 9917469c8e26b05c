//! kira, on a backend that hands its renderer to the benchmark.

use std::convert::Infallible;
use std::sync::Arc;

use kira::backend::{Backend, Renderer};
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Frame};

use crate::workload::{RATE, Render, Workload};

struct ManualBackend(Option<Renderer>);

impl Backend for ManualBackend {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

pub fn start(work: &Workload) -> Render {
    let main_track_builder = MainTrackBuilder::new().sound_capacity(work.voices.len());
    let mut manager = AudioManager::<ManualBackend>::new(AudioManagerSettings {
        main_track_builder,
        ..Default::default()
    })
    .unwrap();
    let clips: Vec<Arc<[Frame]>> = work
        .clips
        .iter()
        .map(|clip| clip.iter().copied().map(Frame::from_mono).collect())
        .collect();

    for voice in &work.voices {
        let settings = StaticSoundSettings::new()
            .loop_region(..)
            .start_position(f64::from(voice.offset_seconds))
            .playback_rate(f64::from(voice.speed))
            .volume(20.0 * voice.gain.log10())
            .panning(voice.pan);
        manager
            .play(StaticSoundData {
                sample_rate: work.clip_rate,
                frames: clips[voice.clip].clone(),
                settings,
                slice: None,
            })
            .unwrap();
    }

    Box::new(move |buffer| {
        let renderer = manager.backend_mut().0.as_mut().unwrap();
        renderer.on_start_processing();
        renderer.process(buffer, 2);
    })
}
