//! The `.bank` format, and reading it. `docs/formats.md` states it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spirant_audio::{Bytes, Clip, Origin, SeekPoint, decode, decode_head};
use spirant_vm::link::Fingerprint;
use spirant_vm::{Program, program, verify};

use super::{Audio, Bank, Contents, parallel};
use crate::BankError;
use crate::stored::{self, Format, unreadable};

pub(super) const FORMAT: Format = Format { name: "bank", magic: *b"SPIRBANK", version: 1 };
/// After the format's own come the index's length and its fingerprint.
const HEAD: usize = Format::HEAD + 8 + 16;
/// Frames that an encoder may have added, which are decoded before they are known for that.
const PADDING: usize = 8192;

#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    pub program: Program,
    /// One for each of the program's audio.
    pub audio: Vec<(Fingerprint, Form)>,
    /// The fingerprint and size of each stretch of bytes that follows the index.
    pub blobs: Vec<(Fingerprint, u64)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Form {
    File,
    Streamed(Vec<SeekPoint>),
    /// With so many channels.
    Samples(usize),
    InAnotherBank,
}

impl Bank {
    /// Opens a file that `spirant build` or `Bank::build` wrote, checks all of it, and decodes its takes. Those
    /// that are streamed stay in the file, which is kept open.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, BankError> {
        Self::read(path.as_ref().display().to_string(), stored::open(path.as_ref()))
    }

    /// As [`load`](Self::load), from bytes that are kept for as long as streams need them. `name` stands for
    /// the bank in messages.
    pub fn load_from_memory(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self, BankError> {
        Self::read(name.into(), Ok(Bytes::memory(bytes)))
    }

    fn read(name: String, file: Result<Bytes, String>) -> Result<Self, BankError> {
        let contents = file.and_then(|file| read(&name, &file));
        contents
            .map(|contents| Self(contents.into()))
            .map_err(|cause| BankError::general(format!("`{name}` {cause}")))
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is damaged: {cause}; build it again")
}

fn read(name: &str, file: &Bytes) -> Result<Contents, String> {
    let (Index { program, audio, blobs }, mut end) = read_index(file)?;
    let mut stretches = HashMap::new();
    for (fingerprint, size) in blobs {
        let start = end;
        end = end.saturating_add(size);
        stretches.insert(fingerprint, file.part(start..end));
    }
    if end != file.size() {
        return Err(damaged(format!("it has {} bytes, and should have {end}", file.size())));
    }
    let program = verify(program).map_err(damaged)?;
    if audio.len() != program.audio.len() {
        return Err(damaged("its takes and its audio do not agree"));
    }
    let loaded = parallel::map(
        &Vec::from_iter(program.audio.iter().zip(&audio)),
        |(take, (fingerprint, form))| {
            let loaded = match (form, stretches.get(fingerprint)) {
                (Form::InAnotherBank, _) => return Ok(None),
                (_, None) => Err("is missing".into()),
                (_, Some(bytes)) => read_audio(take, *fingerprint, form, bytes),
            };
            loaded
                .map(|audio| Some(Arc::new(audio)))
                .map_err(|cause| damaged(format!("its take `{}` {cause}", take.name)))
        },
    );
    let fingerprints = audio.iter().map(|&(fingerprint, _)| fingerprint).collect();
    Ok(Contents::new(
        name.into(),
        program,
        fingerprints,
        loaded.into_iter().collect::<Result<_, _>>()?,
    ))
}

/// And where it ends.
fn read_index(file: &Bytes) -> Result<(Index, u64), String> {
    let read = |at, length| file.read(at, length).map_err(|error| unreadable(&error));
    let head = read(0, HEAD as u64)?;
    FORMAT.check(&head)?;
    let fields = head[Format::HEAD..]
        .split_first_chunk()
        .and_then(|(length, rest)| Some((*length, *rest.first_chunk()?)));
    let (length, fingerprint) = fields.ok_or_else(|| damaged("its header is not whole"))?;
    let (length, index) =
        (u64::from_le_bytes(length), read(HEAD as u64, u64::from_le_bytes(length))?);
    if (index.len() as u64) < length {
        return Err(damaged("it is cut short"));
    } else if stored::fingerprint(&index) != u128::from_le_bytes(fingerprint) {
        return Err(damaged("its index does not match its checksum"));
    }
    let index = stored::decode(&mut &index[..])
        .map_err(|cause| damaged(format!("its index cannot be read ({cause})")))?;
    Ok((index, HEAD as u64 + length))
}

fn read_audio(
    take: &program::Audio,
    fingerprint: Fingerprint,
    form: &Form,
    bytes: &Bytes,
) -> Result<Audio, String> {
    let (mut held, is_streamed) = (Vec::new(), matches!(form, Form::Streamed(_)));
    let hold = |piece: &[u8]| {
        held.extend_from_slice(if is_streamed { &[] } else { piece });
        Ok(())
    };
    if stored::fingerprint_through(bytes, hold).map_err(|error| unreadable(&error))? != fingerprint
    {
        return Err("does not match its checksum".into());
    }
    let frames = take.frames as usize;
    let mut clip = match form {
        Form::Streamed(marks) => decode_head(&Origin::Open(bytes.clone()), frames, marks)
            .map_err(|error| error.to_string())?,
        Form::Samples(channels) => {
            Clip::from_bytes(take.rate, *channels, &held).ok_or("is no sound")?
        }
        _ => {
            decode(&Origin::memory(held), false, frames + PADDING)
                .map_err(|error| error.to_string())?
                .clip
        }
    };
    let loop_points = take.loop_points.start as usize..take.loop_points.end as usize;
    if (clip.frames(), clip.rate()) != (frames, take.rate) || !clip.set_loop_points(loop_points) {
        return Err("is not as long as its index says".into());
    }
    Ok(Audio { clip, fingerprint, file: None, size: bytes.size() })
}
