//! Where the source is, and whose turn it is to play it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::Thread;
use std::time::Duration;

use try_lock::TryLock;

use super::{Format, Source};

/// The turns of streams are numbered from `FIRST_STREAM` up.
const NOBODY: u64 = 0;
pub(super) const PACER: u64 = 1;
pub(super) const FIRST_STREAM: u64 = 2;

pub(super) struct Stage {
    pub format: Format,
    /// Only ever tried, never waited for. It is contested only while a turn passes.
    pub source: TryLock<Option<Box<dyn Source>>>,
    /// Its release and acquire order `owed` before it. The other values stand alone.
    turn: AtomicU64,
    /// Nanoseconds that passed unplayed before the pacer's turn.
    pub owed: AtomicU64,
    pub is_closed: AtomicBool,
    pub late_buffers: AtomicU64,
    pub errors: AtomicU64,
}

/// What one stream shows of its health. Each value stands alone.
#[derive(Default)]
pub(super) struct Pulse {
    /// Nanoseconds of audio that it has asked for.
    pub asked: AtomicU64,
    /// Nanoseconds from the latest callback until the end of its buffer is heard.
    pub lead: AtomicU64,
    pub errors: AtomicU64,
    pub is_gone: AtomicBool,
    pub is_fading: AtomicBool,
}

impl Stage {
    pub fn new(source: impl Source, format: Format) -> Self {
        Self {
            format,
            source: TryLock::new(Some(Box::new(source))),
            turn: NOBODY.into(),
            owed: 0.into(),
            is_closed: false.into(),
            late_buffers: 0.into(),
            errors: 0.into(),
        }
    }

    pub fn turn(&self) -> u64 {
        self.turn.load(Acquire)
    }

    pub fn give_turn(&self, turn: u64) {
        self.turn.store(turn, Release);
    }

    /// Unless a device has just got the turn.
    pub fn release_pacer(&self, pacer: &Thread) {
        _ = self.turn.compare_exchange(NOBODY, PACER, Release, Relaxed);
        pacer.unpark();
    }

    /// Frees the source here, and not on whichever thread ends last.
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
        self.give_turn(NOBODY);
        for _ in 0..1000 {
            match self.source.try_lock() {
                Some(mut source) => return *source = None,
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}
