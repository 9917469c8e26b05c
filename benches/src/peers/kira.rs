use std::convert::Infallible;
use std::sync::Arc;

use kira::backend::{Backend, Renderer};
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Frame};

use crate::mixing::{RATE, Render, Work};

struct Pulled(Option<Renderer>);

impl Backend for Pulled {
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

pub fn start(work: &Work) -> Render {
    let main_track_builder = MainTrackBuilder::new().sound_capacity(work.voices.len());
    let mut manager = AudioManager::<Pulled>::new(AudioManagerSettings {
        main_track_builder,
        ..Default::default()
    })
    .unwrap();
    let clips = Vec::from_iter(
        work.clips.iter().map(|clip| Arc::from_iter(clip.iter().copied().map(Frame::from_mono))),
    );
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
