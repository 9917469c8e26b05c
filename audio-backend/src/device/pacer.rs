use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::feed::{Feed, duration};
use super::{DeviceError, Source};

/// A thread that asks for buffers as a device would, and throws them away.
pub(super) struct Pacer {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Pacer {
    pub fn start(mut feed: Feed<impl Source>, rate: u32, frames: u32) -> Result<Self, DeviceError> {
        let stop = Arc::new(AtomicBool::new(false));
        let (stopped, mut buffer) = (stop.clone(), vec![0.0_f32; 2 * frames.max(1) as usize]);
        let pace = move || {
            let mut due = Instant::now();
            while !stopped.load(Relaxed) {
                match due.checked_duration_since(Instant::now()) {
                    Some(early) => thread::park_timeout(early),
                    None => {
                        feed.fill(&mut buffer, 2, Duration::ZERO);
                        // After a long stall, such as a laptop's sleep, it does not rush to catch up.
                        let behind = due.elapsed().saturating_sub(Duration::from_secs(1));
                        due += duration(buffer.len() / 2, rate) + behind;
                    }
                }
            }
        };
        let thread = thread::Builder::new().name("spirant audio".into()).spawn(pace);
        let thread = thread
            .map_err(|cause| DeviceError::Unavailable(format!("no thread could be started: {cause}")))?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Pacer {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            // A panic there has been printed already.
            let _ = thread.join();
        }
    }
}
