//! `--plot` draws a run's variables, takes, commands and waveform on one time axis.

mod canvas;
mod events;
mod rows;
mod timeline;
mod variables;
mod waveform;

use spirant::{Bank, tooling};

use canvas::Canvas;
use rows::Labels;
use timeline::Series;
pub use timeline::Timeline;

/// When no variable changes, this many are drawn anyway, since their names are worth seeing.
const CONSTANT_VARIABLES: usize = 12;

pub fn draw(timeline: &Timeline, bank: &Bank) -> String {
    let mut shown: Vec<&Series> = timeline.series().iter().filter(|one| one.changes()).collect();

    let owners = shown.iter().filter_map(|series| series.owner.as_ref());
    let players = timeline.takes().iter().map(|take| &take.emitter);
    let senders = timeline.marks().iter().map(|mark| &mark.emitter);
    let mut emitters = owners.chain(players).chain(senders);
    let first = emitters.next();
    let labels = Labels { bank, names_emitters: emitters.any(|other| Some(other) != first) };

    if shown.is_empty() {
        let is_on_main = |series: &&Series| {
            series.owner.as_deref().is_none_or(|own| own == tooling::MAIN_EMITTER)
        };
        shown = timeline.series().iter().filter(is_on_main).take(CONSTANT_VARIABLES).collect();
    }

    let mut canvas = Canvas::new(timeline.waveform().frames());
    variables::draw(&mut canvas, &shown, &labels);
    events::draw_takes(&mut canvas, timeline.takes(), &labels);
    events::draw_marks(&mut canvas, timeline.marks(), &labels);
    timeline.waveform().draw(&mut canvas);
    canvas.finish(&timeline.title, timeline.rate)
}
