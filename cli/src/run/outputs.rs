//! The WAV file and the event log.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use hound::{SampleFormat, WavSpec, WavWriter};
use spirant::{Bank, Event, tooling};

use crate::arguments::RunArguments;
use crate::messages::{Failure, Outcome};

/// A WAV file's sizes have 32 bits.
const MOST_SAMPLES: u64 = (u32::MAX as u64 - 100) / 4;

pub struct Outputs {
    audio: Option<(WavWriter<BufWriter<File>>, PathBuf)>,
    log: Option<(BufWriter<Box<dyn Write>>, PathBuf)>,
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

impl Outputs {
    /// No file is emptied until all are known to be writable.
    pub fn create(bank: &Bank, arguments: &RunArguments, length: Option<u64>) -> Outcome<Self> {
        let channels = arguments.layout().channels() as u16;
        let spec = WavSpec {
            channels,
            sample_rate: arguments.rate,
            bits_per_sample: 32,
            sample_format: SampleFormat::Float,
        };
        let is_stdout = |path: &Path| path == Path::new("-");
        let (out, events) = (arguments.out.as_deref(), arguments.events.as_deref());
        match out {
            _ if out.into_iter().chain(arguments.plot.as_deref()).any(is_stdout) => {
                return Err(Failure::WrongCall(
                    "`--out` and `--plot` need files; only `--events` can go to standard output".into(),
                ));
            }
            Some(out) if length.is_some_and(|length| length * u64::from(channels) > MOST_SAMPLES) => {
                return Err(too_long(out, spec));
            }
            _ => {}
        }
        let paths: Vec<&Path> = out
            .into_iter()
            .chain(events.filter(|events| !is_stdout(events)))
            .chain(arguments.plot.as_deref())
            .collect();
        protect_inputs(bank, arguments, &paths)?;
        if let Some(out) =
            out.filter(|out| out.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("wav")))
        {
            crate::messages::warn(format!("`{}` is written as WAV, whatever it is called", out.display()));
        }
        for path in paths {
            File::options()
                .append(true)
                .create(true)
                .open(path)
                .map_err(|error| Failure::writing(path, &error))?;
        }
        let create = |path: &Path| File::create(path).map_err(|error| Failure::writing(path, &error));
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

    fn with_log(&mut self, action: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>) -> Outcome {
        let Some((log, path)) = &mut self.log else { return Ok(()) };
        match action(log).map_err(|error| Failure::writing(path, &error)) {
            // The audio is still wanted.
            Err(Failure::ReaderLeft) if self.audio.is_some() => self.log = None,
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
    let speakers =
        [(1, 0x4_u32), (8, 0x63F)].into_iter().find(|&(channels, _)| channels == writer.spec().channels);
    writer.finalize()?;
    if let Some((_, speakers)) = speakers {
        let mut file = File::options().write(true).open(path)?;
        file.seek(io::SeekFrom::Start(SPEAKERS_AT))?;
        file.write_all(&speakers.to_le_bytes())?;
    }
    Ok(())
}

/// The file that a path leads to, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    path.canonicalize().ok().or_else(|| Some(folder.canonicalize().ok()?.join(path.file_name()?)))
}

fn protect_inputs(bank: &Bank, arguments: &RunArguments, outputs: &[&Path]) -> Outcome {
    let root = if arguments.path.is_dir() {
        &arguments.path
    } else {
        arguments.path.parent().unwrap_or(Path::new(""))
    };
    let project =
        tooling::scripts(bank).chain(tooling::texts(bank)).chain(bank.takes()).map(|file| root.join(file));
    let inputs: Vec<PathBuf> =
        project.chain(arguments.trace.clone()).filter_map(|input| input.canonicalize().ok()).collect();
    let outputs: Vec<(&Path, PathBuf)> =
        outputs.iter().filter_map(|&output| Some((output, resolved(output)?))).collect();
    if let Some((output, _)) = outputs.iter().find(|(_, file)| inputs.contains(file)) {
        return Err(Failure::BadInput(format!(
            "`{}` is one of the files being played; choose another name",
            output.display()
        )));
    }
    let is_repeat = |(index, (_, file)): &(usize, &(&Path, PathBuf))| {
        (file.is_file() || !file.exists()) && outputs[..*index].iter().any(|(_, earlier)| earlier == file)
    };
    let repeated = outputs.iter().enumerate().find(is_repeat);
    repeated.map_or(Ok(()), |(_, (output, _))| {
        Err(Failure::WrongCall(format!("two outputs both name `{}`", output.display())))
    })
}
