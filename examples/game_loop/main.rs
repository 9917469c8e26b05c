//! A game loop at 60 ticks a second. It writes a climber's heart rate, velocity, injury and height,
//! and prints the face commands that come back.
//!
//! `cargo run --release --example game_loop`

use std::error::Error;
use std::time::{Duration, Instant};

use spirant::{Bank, Engine, EventKind, Settings};

const SECONDS: f64 = 20.0;

fn main() -> Result<(), Box<dyn Error>> {
    let bank = Bank::compile(concat!(env!("CARGO_MANIFEST_DIR"), "/game_loop"))?;
    let mut engine = Engine::open(bank, Settings::default())?;

    let heart_rate = engine.variable::<f64>("heart_rate")?;
    let velocity = engine.variable::<f64>("velocity")?;
    let injured = engine.variable::<bool>("injured")?;
    let height = engine.variable::<f64>("height")?;
    let climber = engine.emitter("climber")?;
    engine.start(climber, "breathe", &[])?;

    let began = Instant::now();
    let mut pulse = 0.0;
    while began.elapsed().as_secs_f64() < SECONDS {
        // She stands, runs up a slope, hurts herself, and stops at the top.
        let time = began.elapsed().as_secs_f64();
        let speed = if (3.0..13.0).contains(&time) { 6.0 } else { 0.0 };
        pulse += (speed / 6.0 - pulse) * 0.003;
        engine.set(climber, heart_rate, pulse)?;
        engine.set(climber, velocity, speed)?;
        engine.set(climber, injured, time > 10.0)?;
        engine.set(climber, height, 4.0 * (time.clamp(3.0, 13.0) - 3.0))?;
        engine.update();

        for event in engine.events() {
            if let Some(face) = event.command("face") {
                let anim = face.int("anim").unwrap_or(0);
                let length = face.number("length").unwrap_or(0.0);
                let delay = 1000.0 * event.seconds_until_heard();
                println!(
                    "{time:5.2} s  heart rate {pulse:.2}  face {anim} for {length:.2} s, \
                     heard in {delay:.0} ms"
                );
            } else if let EventKind::Fault { message, place, .. } = &event.kind {
                eprintln!("{place}: {message}");
            }
        }
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    Ok(())
}
