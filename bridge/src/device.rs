//! An engine that plays by itself.

use std::time::Duration;

use spirant_audio::device::{self, Description, Device, DeviceError, Source};
use spirant_audio::{Frame, Layout};

use crate::{Bank, DeviceChoice, Engine, Error, Renderer, Settings};

/// A sound device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// For people.
    pub name: String,
    /// Unlike the name, it is unique and lasts across restarts.
    pub id: String,
    /// Whether [`DeviceChoice::Default`] chooses it.
    pub is_default: bool,
    /// Frames a second.
    pub rate: u32,
    /// A mix for more than these is folded down.
    pub channels: u16,
}

impl DeviceInfo {
    fn new(Description { name, id, is_default, rate, channels }: Description) -> Self {
        Self { name, id, is_default, rate, channels }
    }
}

/// The devices that can play.
pub fn devices() -> Vec<DeviceInfo> {
    device::list().into_iter().map(DeviceInfo::new).collect()
}

/// Gets each buffer after it is rendered, on the audio thread.
pub(crate) trait Tap: FnMut(&[Frame]) + Send + 'static {}

impl<T: FnMut(&[Frame]) + Send + 'static> Tap for T {}

struct Tapped<T>(Renderer, T);

impl<T: Tap> Source for Tapped<T> {
    fn layout(&self) -> Layout {
        self.0.layout
    }

    fn fill(&mut self, frames: &mut [Frame], latency: Duration) {
        self.0.set_latency(latency);
        if self.0.render_into(frames.iter_mut(), |out, frame| *out = *frame) {
            self.1(frames);
        }
    }
}

impl Engine {
    /// An engine that plays on the device that its settings name, until it is dropped.
    ///
    /// Its world begins with the first [`update`](Self::update), so the calls before that land on frame 0.
    pub fn open(bank: Bank, settings: Settings) -> Result<Self, Error> {
        Self::open_tapped(bank, settings, |_| {})
    }

    pub(crate) fn open_tapped(bank: Bank, settings: Settings, tap: impl Tap) -> Result<Self, Error> {
        let (mut engine, renderer) = Self::not_begun(bank, settings)?;
        let (Settings { rate, buffer_frames, device, .. }, source) =
            (engine.settings(), Tapped(renderer, tap));
        let opened = match device {
            DeviceChoice::Default => Device::open(None, *rate, *buffer_frames, source),
            DeviceChoice::Named(name) => Device::open(Some(name), *rate, *buffer_frames, source),
            DeviceChoice::None => Device::silent(*rate, *buffer_frames, source),
        };
        engine.device = Some(opened.map_err(|error| match error {
            DeviceError::Unknown { name, known } => {
                Error::unknown("sound device", &name, known.iter().map(String::as_str))
            }
            DeviceError::Unavailable(cause) => Error::NoDevice { cause },
        })?);
        Ok(engine)
    }

    /// The device that it plays on, with the rate and channels that it got.
    pub fn device(&self) -> Option<DeviceInfo> {
        self.device.as_ref()?.description().cloned().map(DeviceInfo::new)
    }
}
