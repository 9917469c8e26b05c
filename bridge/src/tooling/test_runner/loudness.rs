//! Measures the loudness that a test expects.
//!
//! Logic never reads the mixer, so the test cannot know the result. It is run once to learn what
//! it expects and when, and again with the mixer to measure that.

use std::ops::Range;

use spirant_vm::math::SILENCE_DB;

use super::Failure;
use crate::event::ExpectedLoudness;
use crate::{Bank, Engine, Error, Renderer, Settings, TestInfo, Value};

/// The frames that are rendered between two looks at the time.
const STEP_FRAMES: u64 = 128;

pub(super) struct Window {
    frames: Range<u64>,
    expected: ExpectedLoudness,
}

impl Window {
    pub fn new(first_frame: u64, expected: &ExpectedLoudness, rate: f64) -> Self {
        let end = first_frame.saturating_add((expected.seconds * rate).round() as u64);
        Self { frames: first_frame..end, expected: expected.clone() }
    }

    pub fn ends_by(&self, frame: u64) -> bool {
        self.frames.end <= frame
    }

    /// Renders up to the window's end, and returns the integrated loudness within it.
    fn measure(&self, engine: &mut Engine, renderer: &mut Renderer) -> Result<f64, Error> {
        let Value::Name(name) = &self.expected.bus else { return Ok(SILENCE_DB) };
        let bus = engine.bus(name)?;
        render_until(self.frames.start, engine, renderer);
        engine.measure_loudness(bus)?;
        render_until(self.frames.end, engine, renderer);
        let loudness = engine.loudness(bus)?.map_or(SILENCE_DB, |it| it.integrated.into());
        engine.stop_measuring_loudness(bus)?;
        Ok(loudness.max(SILENCE_DB))
    }
}

/// `windows` are in order. They cannot overlap, because a test waits while it measures.
pub(super) fn first_failure(
    test: &TestInfo,
    bank: &Bank,
    settings: &Settings,
    windows: Vec<Window>,
) -> Result<Option<Failure>, Error> {
    if windows.is_empty() {
        return Ok(None);
    }
    let (mut engine, mut renderer) = Engine::detached(bank.clone(), settings.clone())?;
    engine.start_test(test)?;

    for window in windows {
        let loudness = window.measure(&mut engine, &mut renderer)?;
        let ExpectedLoudness { range, text, place, .. } = window.expected;
        if !range.contains(&loudness) {
            let cause = format!("expected `{text}`, but it was {loudness:.1} LUFS");
            return Ok(Some(Failure { place, frame: window.frames.end, cause }));
        }
    }
    Ok(None)
}

/// Stops at most a step short of `frame`, so that a window holds the onset at its beginning.
fn render_until(frame: u64, engine: &mut Engine, renderer: &mut Renderer) {
    let mut samples = [0.0; 2 * STEP_FRAMES as usize];
    engine.update();
    while engine.frame() + STEP_FRAMES <= frame {
        renderer.render(&mut samples);
        for _ in engine.events() {}
    }
}
