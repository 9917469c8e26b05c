//! The game that Studio's tests attach to. It plays the sound `hum` of a bank, and prints its level until its input ends.

use std::error::Error;
use std::time::Duration;

use spirant::{Bank, Engine, LinkSettings, Settings};

fn main() -> Result<(), Box<dyn Error>> {
    let (mut engine, mut renderer) = Engine::detached(
        Bank::load(std::env::args().nth(1).ok_or("give it a bank")?)?,
        Settings::default(),
    )?;
    let mut link = LinkSettings::default();
    link.secret = Some("the same in every run".into());
    engine.link_with(link)?;
    let (ann, effort) = (engine.emitter("ann")?, engine.variable::<f64>("effort")?);
    engine.start(ann, "hum", &[])?;
    let (input, mut samples) =
        (std::thread::spawn(|| std::io::stdin().lines().count()), [0.0; 2 * 480]);
    while !input.is_finished() {
        engine.set(ann, effort, 1.0)?;
        engine.update();
        renderer.render(&mut samples);
        println!("{}", 20.0 * samples[0].log10());
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
