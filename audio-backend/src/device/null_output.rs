//! The thread that keeps the engine running while there is no device. It asks for buffers in real
//! time, as a device would, and throws them away.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::callback::{Callback, duration_of};
use super::shared::{OutputId, Shared};

/// After a longer stall than this, such as a laptop's sleep, the thread does not rush to catch up.
const MAX_CATCH_UP: Duration = Duration::from_secs(2);
const CHANNELS: usize = 2;

/// The thread's main loop. It parks while a device plays, and ends when `shared` is closed.
pub(super) fn run(shared: &Arc<Shared>) {
    let rate = shared.format().rate;
    let frames = shared.format().buffer.max(1) as usize;
    let mut callback = Callback::new(shared.clone(), OutputId::NULL, rate, Arc::default());
    let mut buffer = vec![0.0_f32; CHANNELS * frames];

    let mut next_buffer_due = None;
    while !shared.is_closed() {
        if !shared.is_active(OutputId::NULL) {
            next_buffer_due = None;
            thread::park();
            continue;
        }

        let now = Instant::now();
        let mut due = next_buffer_due.unwrap_or(now);
        // The time that a failed device did not play is made up, so the engine keeps to the clock.
        due = due.checked_sub(shared.take_missed_time()).unwrap_or(due);
        if due > now {
            thread::park_timeout(due - now);
        } else {
            callback.fill(&mut buffer, CHANNELS, Duration::ZERO);
            due = next_due(due, now, duration_of(frames, rate));
        }
        next_buffer_due = Some(due);
    }
}

/// When the next buffer is due, given that one which was `due` has been filled at `now`.
fn next_due(due: Instant, now: Instant, buffer_length: Duration) -> Instant {
    let start = if now - due > MAX_CATCH_UP { now } else { due };
    start + buffer_length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_stall_is_made_up_and_a_long_one_forgiven() {
        let due = Instant::now();
        let due_after_stall = |milliseconds| {
            let now = due + Duration::from_millis(milliseconds);
            (next_due(due, now, Duration::from_millis(10)) - due).as_millis()
        };
        assert_eq!([0, 2000, 2001, 60_000].map(due_after_stall), [10, 10, 2011, 60_010]);
    }
}
