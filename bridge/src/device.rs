//! An engine that plays by itself.

use std::time::Duration;

use spirant_audio::Frame;
use spirant_audio::device::{
    self, Choice, Description, Device, DeviceError, DeviceEvent, Format, Source,
};

use crate::{Bank, DeviceChoice, Engine, Error, EventKind, Renderer, Settings};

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
    fn fill(&mut self, frames: &mut [Frame], latency: Duration) {
        self.0.set_latency(latency);
        if self.0.render_into(frames.iter_mut(), |out, frame| *out = *frame) {
            self.1(frames);
        }
    }
}

/// A device, and what the game has been told of it.
pub(crate) struct Output {
    pub device: Device,
    playing: Option<DeviceInfo>,
}

fn choice(choice: &DeviceChoice) -> Choice {
    match choice {
        DeviceChoice::Default => Choice::Default,
        DeviceChoice::Named(name) => Choice::Named(name.clone()),
        DeviceChoice::None => Choice::None,
    }
}

impl Engine {
    /// An engine that plays on the device that its settings name, until it is dropped. Its world begins with the first
    /// [`update`](Self::update), so the calls before that land on frame 0.
    ///
    /// Without a device that works, now or later, scripts and commands go on in real time, and sound comes when the
    /// device does. Each such change is one [`Device`](EventKind::Device) event. Only a name that no device has is an error.
    pub fn open(bank: Bank, settings: Settings) -> Result<Self, Error> {
        Self::open_tapped(bank, settings, |_| {})
    }

    pub(crate) fn open_tapped(
        bank: Bank,
        settings: Settings,
        tap: impl Tap,
    ) -> Result<Self, Error> {
        let (mut engine, renderer) = Self::not_begun(bank, settings)?;
        let settings = engine.settings();
        let format =
            Format { rate: settings.rate, layout: renderer.layout, buffer: settings.buffer_frames };
        let opened = Device::open(choice(&settings.device), format, Tapped(renderer, tap));
        let (device, first) = opened.map_err(|error| Error::NoDevice {
            cause: format!("no thread could be started: {error}"),
        })?;
        engine.output = Some(Output { device, playing: first.device.clone().map(DeviceInfo::new) });
        match first.error {
            Some(DeviceError::Unknown { name, known }) => {
                return Err(Error::unknown(
                    "sound device",
                    &name,
                    known.iter().map(String::as_str),
                ));
            }
            Some(_) => engine.tell_of_device(first),
            None => {}
        }
        engine.begin_capture()?;
        Ok(engine)
    }

    /// The device that it played on at the latest update, with the rate and channels that it got.
    pub fn device(&self) -> Option<DeviceInfo> {
        self.output.as_ref()?.playing.clone()
    }

    /// Moves the sound to another device, without waiting for it. One [`Device`](EventKind::Device) event follows: if the
    /// device cannot be had, it says why, and nothing has changed.
    pub fn switch_device(&mut self, device: &DeviceChoice) -> Result<(), Error> {
        let output = self
            .output
            .as_ref()
            .ok_or_else(|| Error::NoDevice { cause: "the engine is detached".into() })?;
        output.device.switch(choice(device));
        Ok(())
    }

    pub(crate) fn take_device_news(&mut self) {
        while let Some(news) = self.output.as_ref().and_then(|output| output.device.next_event()) {
            self.tell_of_device(news);
        }
    }

    fn tell_of_device(&mut self, DeviceEvent { device, error: trouble }: DeviceEvent) {
        let name = device.as_ref().map(|device| device.name.as_str().into());
        self.output
            .iter_mut()
            .for_each(|output| output.playing = device.clone().map(DeviceInfo::new));
        self.echo(Some(EventKind::Device {
            name,
            message: trouble.map(|trouble| trouble.to_string()).unwrap_or_default(),
        }));
    }
}
