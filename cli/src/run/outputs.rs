//! The WAV file and the event log.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use hound::{SampleFormat, WavSpec, WavWriter};
use spirant::{Event, Settings};

use crate::arguments::OutputArguments;
use crate::messages::{Failure, Outcome};

/// A WAV file's sizes have 32 bits.
const MOST_SAMPLES: u64 = (u32::MAX as u64 - 100) / 4;

pub struct Outputs {
    audio: Option<(WavWriter<BufWriter<File>>, PathBuf)>,
    log: Option<(BufWriter<Box<dyn Write>>, PathBuf)>,
    /// Whether the run goes on for other files when the log's reader has left.
    has_other_files: bool,
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn needs_a_file(flag: &str) -> Failure {
    Failure::WrongCall(format!("`{flag}` needs a file; only `--events` can go to standard output"))
}

fn wav_failure(path: &Path, error: hound::Error) -> Failure {
    Failure::writing(
        path,
        &if let hound::Error::IoError(error) = error { error } else { io::Error::other(error) },
    )
}

fn too_long(path: &Path, spec: WavSpec) -> Failure {
    Failure::BadInput(format!(
        "`{}` cannot hold more than {} seconds at this rate, since a WAV file ends at 4 GB",
        path.display(),
        MOST_SAMPLES / u64::from(spec.sample_rate) / u64::from(spec.channels)
    ))
}

fn spec(rate: u32, channels: usize) -> WavSpec {
    WavSpec {
        channels: channels as u16,
        sample_rate: rate,
        bits_per_sample: 32,
        sample_format: SampleFormat::Float,
    }
}

/// Whether all the files can be written. It changes none.
pub fn check(
    arguments: &OutputArguments,
    rate: u32,
    channels: usize,
    length: Option<u64>,
) -> Outcome {
    match arguments.out.as_deref() {
        Some(out) if is_stdout(out) => return Err(needs_a_file("--out")),
        _ if arguments.plot.as_deref().is_some_and(is_stdout) => {
            return Err(needs_a_file("--plot"));
        }
        Some(out)
            if length
                .is_some_and(|length| length.saturating_mul(channels as u64) > MOST_SAMPLES) =>
        {
            return Err(too_long(out, spec(rate, channels)));
        }
        _ => {}
    }
    // To open a pipe and close it again would end it for its reader.
    let is_tried =
        |path: &Path| !is_stdout(path) && (path.is_file() || path.is_dir() || !path.exists());
    for (path, _) in arguments.paths().filter(|(path, _)| is_tried(path)) {
        let is_new = path.symlink_metadata().is_err();
        File::options()
            .append(true)
            .create(true)
            .open(path)
            .map_err(|error| Failure::writing(path, &error))?;
        if is_new {
            _ = std::fs::remove_file(path);
        }
    }
    Ok(())
}

impl Outputs {
    /// No file is emptied until all are known to be writable.
    pub fn create(
        arguments: &OutputArguments,
        settings: &Settings,
        length: Option<u64>,
    ) -> Outcome<Self> {
        check(arguments, settings.rate, settings.layout.channels(), length)?;
        let spec = spec(settings.rate, settings.layout.channels());
        let (out, events) = (arguments.out.as_deref(), arguments.events.as_deref());
        if let Some(out) = out
            .filter(|out| out.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("wav")))
        {
            crate::messages::warn(format!(
                "`{}` is written as WAV, whatever it is called",
                out.display()
            ));
        }
        let create =
            |path: &Path| File::create(path).map_err(|error| Failure::writing(path, &error));
        let audio = |path: &Path| {
            Ok((
                WavWriter::new(BufWriter::with_capacity(1 << 16, create(path)?), spec)
                    .map_err(|error| wav_failure(path, error))?,
                path.into(),
            ))
        };
        let log = |path: &Path| -> Outcome<_> {
            let writer: Box<dyn Write> =
                if is_stdout(path) { Box::new(io::stdout()) } else { Box::new(create(path)?) };
            Ok((BufWriter::new(writer), path.into()))
        };
        Ok(Self {
            audio: out.map(|path| -> Outcome<_> { audio(path) }).transpose()?,
            log: events.map(log).transpose()?,
            has_other_files: out.is_some()
                || arguments.plot.is_some()
                || settings.capture.is_some(),
        })
    }

    pub fn write(&mut self, samples: &[f32]) -> Outcome {
        let Some((writer, path)) = &mut self.audio else { return Ok(()) };
        if u64::from(writer.len()) + samples.len() as u64 > MOST_SAMPLES {
            return Err(too_long(path, writer.spec()));
        }
        samples
            .iter()
            .try_for_each(|&sample| writer.write_sample(sample))
            .map_err(|error| wav_failure(path, error))
    }

    pub fn log(&mut self, event: &Event) -> Outcome {
        self.with_log(|log| writeln!(log, "{}", event.to_json()))
    }

    pub fn flush(&mut self) -> Outcome {
        self.with_log(Write::flush)
    }

    fn with_log(
        &mut self,
        action: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>,
    ) -> Outcome {
        let Some((log, path)) = &mut self.log else { return Ok(()) };
        match action(log).map_err(|error| Failure::writing(path, &error)) {
            Err(Failure::ReaderLeft) if self.has_other_files => self.log = None,
            result => result?,
        }
        Ok(())
    }

    pub fn finish(mut self) -> Outcome {
        let flushed = self.flush();
        self.audio
            .map_or(Ok(()), |(writer, path)| {
                finalize(writer, &path).map_err(|error| wav_failure(&path, error))
            })
            .and(flushed)
    }
}

/// `hound` takes the speakers to be the first so many, which is wrong for mono and 7.1.
fn finalize(writer: WavWriter<BufWriter<File>>, path: &Path) -> hound::Result<()> {
    const SPEAKERS_AT: u64 = 40;
    let speakers = [(1, 0x4_u32), (8, 0x63F)]
        .into_iter()
        .find(|&(channels, _)| channels == writer.spec().channels);
    writer.finalize()?;
    if let Some((_, speakers)) = speakers {
        let mut file = File::options().write(true).open(path)?;
        file.seek(io::SeekFrom::Start(SPEAKERS_AT))?;
        file.write_all(&speakers.to_le_bytes())?;
    }
    Ok(())
}
