//! Lays a bank file out: the index, the streams, the audio that stays in memory, and the sections.

use std::collections::{HashMap, HashSet};
use std::io::{self, Seek, Write};

use serde::Serialize;
use spirant_audio::CheckedWriter;
use spirant_vm::program::{self, Fingerprint};
use spirant_vm::{LanguageId, Program};
use tempfile::SpooledTempFile;
use xxhash_rust::xxh3::Xxh3;

use super::Shipment;
use super::forms::{Body, Ready, make_ready};
use crate::bank::takes::{CHANGED, Stage};
use crate::bank::{Audio, parallel};
use crate::format::index::Index;
use crate::format::schema::sections::{self as rows, Blob, Directory, Extent, Form};
use crate::{format, stored};

const ROWS_PER_SECTION: usize = 1024;
/// The takes that are made ready together hold about this many bytes of memory at most.
const BATCH_BYTES: u64 = 32 << 20;
const BATCH_TAKES: usize = 1024;
/// What stays in memory waits for the streams to be written, in a file once it is larger than this.
const MAX_WAITING_BYTES: usize = 16 << 20;

/// Takes share their bytes if they have the same audio and prefetch.
type Identity = (Fingerprint, Option<u32>);

/// A take that has been written. Its blobs count from the start of all blobs.
struct Written {
    form: Form,
    resident: u64,
}

/// Writes a whole file, and returns how many bytes of each audio's samples stay in memory.
pub(super) fn write(
    shipment: &Shipment,
    elsewhere: &HashSet<Fingerprint>,
    out: &mut impl Write,
) -> io::Result<Vec<u64>> {
    let program = &shipment.program;
    let mut out = Counted { out, position: 0 };
    format::bank::write_index(&index_of(program), &mut out)?;

    let streams_start = out.position;
    let mut takes = TakeWriter {
        streams: CheckedWriter::new(&mut out),
        blobs: Counted { out: SpooledTempFile::new(MAX_WAITING_BYTES), position: 0 },
        written: HashMap::new(),
    };
    takes.write_all(shipment, elsewhere)?;
    let TakeWriter { streams, mut blobs, written } = takes;
    streams.finish()?;

    let blobs_start = out.position;
    blobs.out.rewind()?;
    io::copy(&mut blobs.out, &mut out)?;

    let written_of = |index: usize| {
        let audio = shipment.audio[index].as_deref()?;
        written.get(&identity(&program.audio[index], audio))
    };
    let form_of =
        |index| written_of(index).map_or(Form::InAnotherBank, |it| moved(it, blobs_start));
    let translations = program.translations.iter().map(|row| rows::Translation {
        key: row.key(),
        texts: row.texts().map(|(language, text)| (language.0, text)).collect(),
    });
    let directory = Directory {
        digest: shipment.digest,
        first_language: shipment.first_language.0,
        streams: Extent { offset: streams_start, size: blobs_start - streams_start },
        recordings: out.write_rows(program.recordings.iter().map(rows::Recording::from))?,
        translations: out.write_rows(translations)?,
        audio: write_audio_rows(program, form_of, &mut out)?,
    };
    let directory = out.write_encoded(&directory)?;
    out.write_all(&format::sections::footer(directory))?;
    Ok((0..program.audio.len())
        .map(|index| written_of(index).map_or(0, |it| it.resident))
        .collect())
}

fn index_of(program: &Program) -> Index {
    let mut program = program.clone();
    program.audio = Default::default();
    program.recordings = Default::default();
    program.translations = Default::default();
    Index { program, audio: Vec::new(), blobs: Vec::new(), has_sections: true }
}

fn identity(entry: &program::Audio, audio: &Audio) -> Identity {
    (entry.fingerprint, audio.file().and_then(|file| file.prefetch))
}

/// Returns a take's form, with its blob counted from the start of the file.
fn moved(written: &Written, blobs_start: u64) -> Form {
    let mut form = written.form.clone();
    let blob = match &mut form {
        Form::InAnotherBank => None,
        Form::File(blob) | Form::Packed(_, blob) => Some(blob),
        Form::PackedStream { head, .. } => head.as_mut(),
        Form::FileStream { head, .. } => head.as_mut().map(|(_, blob)| blob),
    };
    if let Some(blob) = blob {
        blob.extent.offset += blobs_start;
    }
    form
}

/// A section holds the audio of one language, so that a game reads only those of its own.
fn write_audio_rows(
    program: &Program,
    form_of: impl Fn(usize) -> Form,
    out: &mut Counted<impl Write>,
) -> io::Result<Vec<(u32, Blob)>> {
    let mut languages = vec![LanguageId::default(); program.audio.len()];
    for &(language, dub) in program.recordings.iter().flat_map(|recording| &recording.dubs) {
        languages[dub.index()] = language;
    }

    let mut sections = Vec::new();
    let mut first = 0;
    for section in languages.chunk_by(PartialEq::eq).flat_map(|run| run.chunks(ROWS_PER_SECTION)) {
        let row = |index: usize| rows::Audio::from((&*program.audio[index], form_of(index)));
        let rows: Vec<_> = (first..first + section.len()).map(row).collect();
        sections.push((rows.len() as u32, out.write_encoded(&rows)?));
        first += rows.len();
    }
    Ok(sections)
}

struct TakeWriter<W: Write> {
    streams: CheckedWriter<W>,
    blobs: Counted<SpooledTempFile>,
    written: HashMap<Identity, Written>,
}

impl<W: Write> TakeWriter<W> {
    fn write_all(
        &mut self,
        shipment: &Shipment,
        elsewhere: &HashSet<Fingerprint>,
    ) -> io::Result<()> {
        let Shipment { program, options, .. } = shipment;
        let mut takes: Vec<(&program::Audio, &Audio)> = Vec::new();
        let mut seen = HashSet::new();
        for (entry, audio) in program.audio.iter().zip(&shipment.audio) {
            if let Some(audio) = audio
                && !elsewhere.contains(&entry.fingerprint)
                && seen.insert(identity(entry, audio))
            {
                takes.push((entry, audio));
            }
        }
        drop(seen);

        options.begin(Stage::Encoding, takes.len());
        let mut rest = &takes[..];
        while !rest.is_empty() {
            let (batch, later) = rest.split_at(batch_length(rest, options.cache.is_some()));
            let ready = parallel::map(batch, |(_, audio)| {
                let ready = make_ready(audio, options);
                options.finish_take();
                ready
            });
            for (&(entry, audio), ready) in batch.iter().zip(ready) {
                let ready = ready.map_err(|cause| take_error(entry, &cause))?;
                let written = self.write_take(entry, ready)?;
                self.written.insert(identity(entry, audio), written);
            }
            rest = later;
        }
        Ok(())
    }

    fn write_take(&mut self, entry: &program::Audio, ready: Ready) -> io::Result<Written> {
        Ok(match ready {
            Ready::File { body, resident } => {
                let blob = self.blobs.write_blob(|out| copy(entry, &body, out))?;
                Written { form: Form::File(blob), resident }
            }
            Ready::Packed { format, body } => {
                let blob = self.blobs.write_blob(|out| copy(entry, &body, out))?;
                Written { form: Form::Packed((&format).into(), blob), resident: body.size }
            }
            Ready::PackedStream { format, head_size, body } => {
                let head = Body { origin: body.origin.clone(), size: head_size, checksum: None };
                let write_head = || self.blobs.write_blob(|out| copy(entry, &head, out));
                let head = (head_size > 0).then(write_head).transpose()?;
                let body = self.write_stream(entry, &body)?;
                let form = Form::PackedStream { packing: (&format).into(), head, body };
                Written { form, resident: head_size }
            }
            Ready::FileStream { file, head, body } => {
                let mut stored_head = None;
                if let Some((format, bytes)) = &head {
                    let blob = self.blobs.write_blob(|out| io::copy(&mut bytes.reader(), out))?;
                    stored_head = Some((format.frames, blob));
                }
                let body = self.write_stream(entry, &body)?;
                let form =
                    Form::FileStream { file: Box::new(file.into()), head: stored_head, body };
                Written { form, resident: head.map_or(0, |(_, bytes)| bytes.size()) }
            }
        })
    }

    fn write_stream(&mut self, entry: &program::Audio, body: &Body) -> io::Result<Extent> {
        let offset = self.streams.position();
        copy(entry, body, &mut self.streams)?;
        Ok(Extent { offset, size: body.size })
    }
}

/// Returns how many of the first takes are made ready together.
fn batch_length(takes: &[(&program::Audio, &Audio)], has_cache: bool) -> usize {
    let mut bytes = 0;
    let fits = |(entry, audio): &&(&program::Audio, &Audio)| {
        let had_room = bytes < BATCH_BYTES;
        let waits_in_cache = has_cache && audio.file().is_some_and(|file| file.packing.is_some());
        if !waits_in_cache {
            bytes += u64::from(entry.frames) * size_of::<f32>() as u64;
        }
        had_room
    };
    takes.iter().take(BATCH_TAKES).take_while(fits).count()
}

fn take_error(entry: &program::Audio, cause: &str) -> io::Error {
    io::Error::other(format!("`{}` {cause}", entry.name))
}

/// Fails if the bytes are no longer what was compiled, since the index would describe other audio.
fn copy(entry: &program::Audio, body: &Body, out: &mut dyn Write) -> io::Result<()> {
    let file = body.origin.open().map_err(|_| take_error(entry, CHANGED))?;
    let bytes = file.part(0..body.size);
    let checksum = stored::fingerprint_through(&bytes, |piece| out.write_all(piece))?;
    if bytes.size() != body.size || body.checksum.is_some_and(|expected| expected != checksum) {
        return Err(take_error(entry, CHANGED));
    }
    Ok(())
}

/// A writer that knows where in its file it is.
struct Counted<W> {
    out: W,
    position: u64,
}

impl<W: Write> Counted<W> {
    fn write_blob<T>(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<Blob> {
        let offset = self.position;
        let mut hashed = Hashed { out: &mut *self, hasher: Xxh3::new() };
        write(&mut hashed)?;
        let checksum = hashed.hasher.digest();
        Ok(Blob { extent: Extent { offset, size: self.position - offset }, checksum })
    }

    fn write_encoded(&mut self, value: &impl Serialize) -> io::Result<Blob> {
        let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
        self.write_blob(|out| out.write_all(&bytes))
    }

    fn write_rows<T: Serialize>(&mut self, rows: impl Iterator<Item = T>) -> io::Result<Vec<Blob>> {
        let mut sections = Vec::new();
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let section: Vec<T> = rows.by_ref().take(ROWS_PER_SECTION).collect();
            sections.push(self.write_encoded(&section)?);
        }
        Ok(sections)
    }
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.position += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

struct Hashed<W> {
    out: W,
    hasher: Xxh3,
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
