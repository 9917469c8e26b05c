//! Reading events.

use std::ffi::c_char;

use crate::event_buffer::Event;
use crate::handles::Engine;
use crate::outcome::{Failure, Outcome};
use crate::pointers::{copy_fields, shared_size, write_out};

/// Gets the next event, in the order of their frames. The result is SPIRANT_NO_MORE if there is
/// none. Set `event->size` before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_next_event(engine: Engine, event: *mut Event) -> Outcome {
    engine.call(|state| {
        let size = shared_size(event, "event")?;
        let next = state.engine.next_event().ok_or_else(Failure::no_more)?;
        let level = state.level_of(&next);
        let converted = Event { level, ..state.event.hold(engine.id, next) };
        copy_fields(&converted, event, size);
        Ok(())
    })
}

/// Gets the latest event from spirant_next_event as a line of the event log. The string is valid
/// for as long as the event's own strings are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_event_json(engine: Engine, line: *mut *const c_char) -> Outcome {
    engine.call(|state| {
        let json = state.event.json();
        write_out(line, json.ok_or_else(|| Failure::argument("no event has been polled"))?);
        Ok(())
    })
}
