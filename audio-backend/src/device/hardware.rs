//! Finds and opens devices through cpal.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, FromSample, SampleFormat, SizedSample, Stream, StreamConfig, SupportedBufferSize,
};

use super::callback::Feed;
use super::shared::{Pulse, Stage};
use super::{Description, DeviceError, Format};

/// The output devices that can be opened.
pub fn list() -> Vec<Description> {
    let list = || {
        silence_this_thread();
        outputs(&cpal::default_host()).into_iter().map(|(_, description)| description).collect()
    };
    std::thread::Builder::new()
        .spawn(list)
        .ok()
        .and_then(|thread| thread.join().ok())
        .unwrap_or_default()
}

/// From a new host, since one that has lost a device finds none.
pub(super) fn open(
    name: Option<&str>,
    stage: &Arc<Stage>,
    turn: u64,
    pulse: &Arc<Pulse>,
) -> Result<(Stream, Description), DeviceError> {
    silence_this_thread();
    let ((device, description), Format { rate, layout, buffer }) =
        (find(&cpal::default_host(), name)?, stage.format);
    let mut cause = "it offers no format".to_string();
    for (config, format) in configs(&device, rate, buffer, layout.channels() as u16) {
        let feed = Feed::new(stage.clone(), turn, config.sample_rate, pulse.clone());
        match build(&device, config, format, feed, (stage.clone(), pulse.clone()))
            .and_then(|stream| stream.play().map(|()| stream))
        {
            Ok(stream) => {
                return Ok((
                    stream,
                    Description {
                        rate: config.sample_rate,
                        channels: config.channels,
                        ..description
                    },
                ));
            }
            Err(error) => cause = error.to_string(),
        }
    }
    Err(DeviceError::Unavailable(format!("`{}` cannot be opened: {cause}", description.name)))
}

/// ALSA prints lines about every card that it cannot find. They can be caught only for a whole thread, and
/// each call forgets those before it.
pub(super) fn silence_this_thread() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

fn describe(device: &cpal::Device, is_default: bool) -> Option<Description> {
    let config = device.default_output_config().ok()?;
    let id = device.id().map(|id| id.to_string()).unwrap_or_default();
    let name = device
        .description()
        .map_or_else(|_| id.clone(), |description| description.name().to_string());
    Some(Description {
        name,
        id,
        is_default,
        rate: config.sample_rate(),
        channels: config.channels(),
    })
}

fn outputs(host: &cpal::Host) -> Vec<(cpal::Device, Description)> {
    let default = host.default_output_device().and_then(|device| device.id().ok());
    let described = host.output_devices().into_iter().flatten().filter_map(|device| {
        let description = describe(&device, default.is_some() && device.id().ok() == default)?;
        // ALSA's null device takes buffers as fast as they come, so it keeps no time.
        (description.id != "alsa:null").then_some((device, description))
    });
    described.collect()
}

fn find(host: &cpal::Host, name: Option<&str>) -> Result<(cpal::Device, Description), DeviceError> {
    let Some(name) = name else {
        let device = host.default_output_device();
        let found = device
            .and_then(|device| describe(&device, true).map(|description| (device, description)));
        return found.ok_or_else(|| DeviceError::Unavailable("there is no sound device".into()));
    };
    let mut devices = outputs(host);
    let is_named = |found: &Description| {
        let short_id = found.id.split_once(':').map_or("", |(_, rest)| rest);
        [&found.id, short_id, &found.name].iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    match devices.iter().position(|(_, description)| is_named(description)) {
        Some(index) => Ok(devices.swap_remove(index)),
        None => Err(DeviceError::Unknown {
            name: name.into(),
            known: devices.into_iter().map(|found| found.1.name).collect(),
        }),
    }
}

/// The best first: the engine's own rate before the device's, and the wished buffer before any other.
fn configs(
    device: &cpal::Device,
    rate: u32,
    buffer: u32,
    channels: u16,
) -> Vec<(StreamConfig, SampleFormat)> {
    let Ok(usual) = device.default_output_config() else { return Vec::new() };
    let at_our_rate = |channels| {
        let mut ranges = device.supported_output_configs().into_iter().flatten();
        ranges.find_map(|range| {
            range.try_with_sample_rate(rate).filter(|_| {
                (range.channels(), range.sample_format()) == (channels, usual.sample_format())
            })
        })
    };
    let wished = [channels.max(usual.channels()), usual.channels()].map(at_our_rate);
    let mut configs = Vec::new();
    for supported in wished.iter().flatten().chain([&usual]) {
        let frames = match *supported.buffer_size() {
            SupportedBufferSize::Range { min, max } => buffer.max(min).min(max),
            SupportedBufferSize::Unknown => buffer,
        };
        for buffer_size in [BufferSize::Fixed(frames), BufferSize::Default] {
            configs.push((
                StreamConfig { buffer_size, ..supported.config() },
                supported.sample_format(),
            ));
        }
    }
    configs
}

fn build(
    device: &cpal::Device,
    config: StreamConfig,
    format: SampleFormat,
    feed: Feed,
    counters: (Arc<Stage>, Arc<Pulse>),
) -> Result<Stream, cpal::Error> {
    let build = match format {
        SampleFormat::I8 => build_as::<i8>,
        SampleFormat::I16 => build_as::<i16>,
        SampleFormat::I24 => build_as::<cpal::I24>,
        SampleFormat::I32 => build_as::<i32>,
        SampleFormat::I64 => build_as::<i64>,
        SampleFormat::U8 => build_as::<u8>,
        SampleFormat::U16 => build_as::<u16>,
        SampleFormat::U24 => build_as::<cpal::U24>,
        SampleFormat::U32 => build_as::<u32>,
        SampleFormat::U64 => build_as::<u64>,
        SampleFormat::F64 => build_as::<f64>,
        _ => build_as::<f32>,
    };
    build(device, config, feed, counters)
}

fn build_as<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut feed: Feed,
    (stage, pulse): (Arc<Stage>, Arc<Pulse>),
) -> Result<Stream, cpal::Error> {
    let fill = move |buffer: &mut [T], info: &cpal::OutputCallbackInfo| {
        let times = info.timestamp();
        feed.fill(buffer, config.channels.into(), times.playback.duration_since(times.callback))
    };
    // A dead server can report errors by the million, on the audio thread, so they are only counted.
    let count = move |error: cpal::Error| {
        stage.errors.fetch_add(1, Relaxed);
        pulse.errors.fetch_add(1, Relaxed);
        pulse.is_gone.fetch_or(
            matches!(
                error.kind(),
                cpal::ErrorKind::DeviceNotAvailable | cpal::ErrorKind::StreamInvalidated
            ),
            Relaxed,
        );
    };
    device.build_output_stream(config, fill, count, None)
}
