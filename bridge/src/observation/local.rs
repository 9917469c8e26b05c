//! Observing an engine in the same process, without the live link.

use super::report::Report;
use super::request::Request;
use crate::{Engine, Error};

/// Starts observing with the next update, keeping up to `capacity` trace events between two
/// reports. In a large world only the selected emitter is traced, unless `traces_all` is set.
pub fn begin(engine: &mut Engine, capacity: usize, traces_all: bool) {
    engine.observer.begin(&mut engine.controller, capacity, traces_all);
}

/// Reports what has happened since the previous report.
pub fn report(engine: &mut Engine) -> Report {
    let device = engine.device_counts();
    engine.observer.report(&mut engine.controller, device, usize::MAX)
}

/// Carries out a request. Nothing happens unless the engine is being observed.
pub fn apply(engine: &mut Engine, request: Request) -> Result<(), Error> {
    engine.observer.apply(&mut engine.controller, request)
}
