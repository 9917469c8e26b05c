//! The one thread that reads every stream.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use spirant_audio::Streamer;

/// It looks for work by itself, since the audio thread may not wake it.
const REST: Duration = Duration::from_millis(5);

pub(crate) struct StreamThread {
    is_stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl StreamThread {
    /// Where no thread can be started, streams give their heads and then counted silence.
    pub fn start(mut streamer: Streamer) -> Self {
        let is_stopping = Arc::new(AtomicBool::new(false));
        let stop = is_stopping.clone();
        let serve = move || {
            while !stop.load(Relaxed) {
                if !streamer.step() {
                    thread::park_timeout(REST);
                }
            }
        };
        Self {
            is_stopping,
            thread: thread::Builder::new().name("spirant streams".into()).spawn(serve).ok(),
        }
    }
}

impl Drop for StreamThread {
    /// It is not joined: a disk that hangs must not hang the game.
    fn drop(&mut self) {
        self.is_stopping.store(true, Relaxed);
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }
}
