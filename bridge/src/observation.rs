//! What Spirant's own tools see of a running engine, and what they can ask of it.
//!
//! This module is internal: nothing in it is promised to stay. Its types identify everything by
//! name and by source position, and hold no type of the running engine, because they are also the
//! messages of the live link.

mod report;
mod request;
mod trace;
mod values;

pub use report::{BusLevel, CurveInput, Report, VariableChange};
pub use request::Request;
pub use trace::{Cause, SourceSpan, Step, TraceEvent, TraceKind, Waiting};
pub use values::{PlainValue, VoiceId};

use crate::{Engine, Error};

/// Starts observing with the next update, keeping up to `capacity` trace events between two
/// reports. In a large world only the selected emitter is traced, unless `traces_all` is set.
pub fn begin(engine: &mut Engine, capacity: usize, traces_all: bool) {
    engine.begin_observing(capacity, traces_all);
}

/// Reports what has happened since the previous report.
pub fn report(engine: &mut Engine) -> Report {
    engine.report(usize::MAX)
}

/// Carries out a request. Nothing happens unless the engine is being observed.
pub fn apply(engine: &mut Engine, request: Request) -> Result<(), Error> {
    engine.obey(request)
}
