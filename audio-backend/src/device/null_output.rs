//! A thread that asks for buffers as a device would, and throws them away.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use super::callback::{Feed, duration};
use super::shared::{PACER, Stage};

/// After a longer stall, such as a laptop's sleep, it does not rush to catch up.
const MOST_OWED: Duration = Duration::from_secs(2);

pub(super) fn keep_time(stage: &Arc<Stage>) {
    let (rate, frames) = (stage.format.rate, stage.format.buffer.max(1) as usize);
    let (mut feed, mut buffer) =
        (Feed::new(stage.clone(), PACER, rate, Arc::default()), vec![0.0_f32; 2 * frames]);
    let mut next = None;
    while !stage.is_closed.load(Relaxed) {
        if stage.turn() != PACER {
            next = None;
            thread::park();
            continue;
        }
        let (now, owed) = (Instant::now(), Duration::from_nanos(stage.owed.swap(0, Relaxed)));
        let due = next.get_or_insert(now);
        *due = due.checked_sub(owed).unwrap_or(*due);
        match due.checked_duration_since(now) {
            Some(early) if !early.is_zero() => thread::park_timeout(early),
            _ => {
                feed.fill(&mut buffer, 2, Duration::ZERO);
                *due = next_due(*due, now, duration(frames, rate));
            }
        }
    }
}

fn next_due(due: Instant, now: Instant, buffer: Duration) -> Instant {
    (if now - due > MOST_OWED { now } else { due }) + buffer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_stall_is_made_up_and_a_long_one_forgiven() {
        let (due, buffer) = (Instant::now(), Duration::from_millis(10));
        let after = |stall| next_due(due, due + Duration::from_millis(stall), buffer) - due;
        assert_eq!(
            [0, 2000, 2001, 60_000].map(|stall| after(stall).as_millis()),
            [10, 10, 2011, 60_010]
        );
    }
}
