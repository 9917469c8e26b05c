//! Plays a source in real time, on a sound device or on none.

mod feed;
mod hardware;
mod pacer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub use hardware::list;

use crate::{Frame, Layout};
use feed::Feed;

/// What a device plays. It runs on the audio thread: it must not allocate, free, lock, wait or panic.
pub trait Source: Send + 'static {
    fn layout(&self) -> Layout;
    /// `latency` is the time until the first of these frames is heard.
    fn fill(&mut self, frames: &mut [Frame], latency: Duration);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    pub name: String,
    /// Unlike the name, it is unique and lasts across restarts.
    pub id: String,
    pub is_default: bool,
    pub rate: u32,
    pub channels: u16,
}

#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    #[error("no sound device is called `{name}`")]
    Unknown { name: String, known: Vec<String> },
    #[error("{0}")]
    Unavailable(String),
}

/// Each value stands alone, so relaxed ordering is enough.
#[derive(Default)]
struct Status {
    closing: AtomicBool,
    /// Nanoseconds from the latest callback until the end of its buffer is heard.
    lead: AtomicU64,
    late_buffers: AtomicU64,
    errors: AtomicU64,
}

/// Plays until it is dropped.
pub struct Device {
    description: Option<Description>,
    status: Arc<Status>,
    _stream: Box<dyn Send>,
}

impl Device {
    /// Opens the device with this name or id, or the default one. `buffer` is a wish, in frames.
    pub fn open(
        name: Option<&str>,
        rate: u32,
        buffer: u32,
        source: impl Source,
    ) -> Result<Self, DeviceError> {
        let status = Arc::<Status>::default();
        let (stream, description) = hardware::open(name, rate, buffer, source, &status)?;
        Ok(Self { description: Some(description), status, _stream: Box::new(stream) })
    }

    /// Keeps real time on a thread of its own, and plays nothing.
    pub fn silent(rate: u32, buffer: u32, source: impl Source) -> Result<Self, DeviceError> {
        let status = Arc::<Status>::default();
        let pacer = pacer::Pacer::start(Feed::new(source, rate, rate, status.clone()), rate, buffer)?;
        Ok(Self { description: None, status, _stream: Box::new(pacer) })
    }

    pub fn description(&self) -> Option<&Description> {
        self.description.as_ref()
    }

    /// Buffers that took longer to fill than to play. Drivers seldom report these themselves.
    pub fn late_buffers(&self) -> u64 {
        self.status.late_buffers.load(Relaxed)
    }

    pub fn errors(&self) -> u64 {
        self.status.errors.load(Relaxed)
    }
}

impl Drop for Device {
    /// Lets a short fade reach the speakers, since stopping dead would click.
    fn drop(&mut self) {
        self.status.closing.store(true, Relaxed);
        if self.description.is_some() {
            let lead = Duration::from_nanos(self.status.lead.load(Relaxed));
            std::thread::sleep((2 * lead + feed::CLOSING_FADE).min(Duration::from_millis(300)));
        }
    }
}
