//! Plays a source in real time: on a sound device while there is one that works, and otherwise on none.
//!
//! The source stays on a `Stage`, where a device's callback and the `pacer` take turns at it. The `keeper` opens and
//! watches devices, and says whose turn it is. Whatever a driver may hang in happens there, so the other two never wait.

mod callback;
mod hardware;
mod null_output;
mod shared;
mod supervisor;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

pub use hardware::list;

use crate::{Frame, Layout};
use shared::Stage;
use supervisor::Keeper;

/// How long the game waits for a driver, to open and to close.
const PATIENCE: Duration = Duration::from_secs(3);

/// What a device plays. It runs on the audio thread: it must not allocate, free, lock, wait or panic.
pub trait Source: Send + 'static {
    /// `latency` is the time until the first of these frames is heard.
    fn fill(&mut self, frames: &mut [Frame], latency: Duration);
}

/// That of a source.
#[derive(Clone, Copy)]
pub struct Format {
    pub rate: u32,
    pub layout: Layout,
    /// A wish, in frames.
    pub buffer: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Default,
    /// By its name or id.
    Named(String),
    None,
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
    #[error("there is no sound device `{name}`")]
    Unknown { name: String, known: Vec<String> },
    #[error("{0}")]
    Unavailable(String),
}

/// What plays now, and what went wrong if anything did.
pub struct News {
    pub device: Option<Description>,
    pub trouble: Option<DeviceError>,
}

/// Plays until it is dropped.
pub struct Device {
    stage: Arc<Stage>,
    /// `None` tells the keeper to end.
    wishes: Sender<Option<Choice>>,
    news: Receiver<News>,
    pacer: Option<thread::JoinHandle<()>>,
}

impl Device {
    /// With what came of the first try. It only fails if no thread can be started.
    pub fn open(
        choice: Choice,
        format: Format,
        source: impl Source,
    ) -> std::io::Result<(Self, News)> {
        let (stage, (wishes, inbox), (outbox, news)) =
            (Arc::new(Stage::new(source, format)), mpsc::channel(), mpsc::channel());
        let paced = stage.clone();
        let pacer = thread::Builder::new()
            .name("spirant audio".into())
            .spawn(move || null_output::keep_time(&paced))?;
        let keeper = Keeper::new(stage.clone(), pacer.thread().clone(), choice, outbox);
        let device = Self { stage, wishes, news, pacer: Some(pacer) };
        thread::Builder::new().name("spirant device".into()).spawn(move || keeper.keep(&inbox))?;
        let first = device.news.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            device.pacer.iter().for_each(|pacer| device.stage.release_pacer(pacer.thread()));
            News {
                device: None,
                trouble: Some(DeviceError::Unavailable("the sound device does not answer".into())),
            }
        });
        Ok((device, first))
    }

    /// News follows.
    pub fn switch(&self, choice: Choice) {
        _ = self.wishes.send(Some(choice));
    }

    pub fn next_news(&self) -> Option<News> {
        self.news.try_recv().ok()
    }

    /// Buffers that took longer to fill than to play. Drivers seldom report these themselves.
    pub fn late_buffers(&self) -> u64 {
        self.stage.late_buffers.load(Relaxed)
    }

    pub fn errors(&self) -> u64 {
        self.stage.errors.load(Relaxed)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        _ = self.wishes.send(None);
        while self.news.recv_timeout(PATIENCE).is_ok() {}
        self.stage.close();
        if let Some(pacer) = self.pacer.take() {
            pacer.thread().unpark();
            _ = pacer.join();
        }
    }
}
