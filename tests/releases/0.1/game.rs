//! A game that was written against this release.

use std::error::Error;
use std::time::Duration;

use spirant::{Bank, Engine, EventKind, Pose, Settings, Value};

/// Its events and its audio.
pub fn play(bank: Bank, mut settings: Settings) -> Result<(String, Vec<f32>), Box<dyn Error>> {
    (settings.seed, settings.offline, settings.capacities.voices) = (11, true, 64);
    let (mut engine, mut renderer) = Engine::detached(bank.clone(), settings)?;
    let (ann, other, room) = (engine.emitter("ann")?, engine.new_emitter()?, engine.bus("room")?);
    let (speed, storm, friend) = (
        engine.variable::<f64>("speed")?,
        engine.variable::<bool>("storm")?,
        engine.variable::<Value>("friend")?,
    );
    engine.set(ann, friend, other)?;
    engine.set_language("da")?;
    engine.start(ann, "walk", &[("limb", "leg").into()])?;
    let air = engine.start(ann, "air", &[])?;
    let (mut log, mut audio) = (String::new(), vec![0.0; 2 * 800 * 90]);
    for (step, samples) in audio.chunks_mut(2 * 800).enumerate() {
        engine.set(ann, speed, step as f64 / 12.0)?;
        engine.set_global(storm, step > 30)?;
        engine.place(ann, Pose::at([step as f32 / 9.0, 0.0, -2.0]).moving([6.0, 0.0, 0.0]))?;
        match step {
            5 => engine.favour(ann, true)?,
            10 => engine.place_listener(Pose::at([0.0, 1.0, 0.0]))?,
            20 => engine.pause(room)?,
            24 => engine.resume(room)?,
            30 => engine.reload(bank.clone())?,
            65 => engine.restart(air)?,
            70 => engine.transfer(ann, other)?,
            75 => engine.stop_sound(other, "tap")?,
            80 => engine.stop_over(air, Duration::from_millis(40))?,
            85 => engine.remove(other)?,
            _ => {}
        }
        engine.update();
        renderer.render(samples);
        for event in engine.events() {
            assert!(
                !matches!(event.kind, EventKind::Fault { .. })
                    && event.command("mark").is_none_or(|mark| mark.number("amount").is_some())
            );
            log += &(event.to_json() + "\n");
        }
    }
    Ok((log, audio))
}
