//! Opens a `.bank` file: verifies its program, and loads the audio that stays in memory.

mod blobs;
mod sections;

use std::path::Path;

use spirant_audio::{Bytes, Clip};
use spirant_vm::{LanguageId, program};

pub(super) use sections::OpenedFile;

use super::contents::Bank;
use super::parallel;
use super::source::BankSource;
use crate::BankError;
use crate::catalogue::language_position;
use crate::format::bank::{EncodedIndex, find_blobs};
use sections::Tables;

/// Decoding an index of this many bytes takes far longer than starting a thread.
const LARGE_INDEX: u64 = 64 << 10;

/// How [`Bank::open`] opens a bank. Start from the default, and change the fields that you need.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// The language in which an engine begins, named as for
    /// [`Engine::set_language`](crate::Engine::set_language). The default is the bank's first.
    pub language: Option<String>,
    /// Keeps only that language's dubs and strings in memory. An engine that is made with the bank
    /// then loads each other language when it is chosen, and does the same for its levels.
    pub one_language: bool,
    /// Reads and checks all streamed audio now. Otherwise each part is checked as it is played,
    /// and damage gives a [`Fault`](crate::EventKind::Fault) event.
    pub check_streams: bool,
    /// For a tool that only checks or lists a bank, which then fits in memory whatever its size.
    pub(crate) drops_samples: bool,
    /// For a level, whose first language stands in for one that it lacks.
    pub(crate) accepts_any_language: bool,
}

impl Bank {
    /// Opens a file that `spirant build` or `Bank::build` wrote, checks all of it, and loads its
    /// takes in every language. Streamed takes stay in the file, which is kept open.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, BankError> {
        let name = path.as_ref().display().to_string();
        let file = crate::stored::open(path.as_ref()).map_err(|cause| load_error(&name, &cause))?;
        read_bank(&name, &file, &checking_all())
    }

    /// Like [`load`](Self::load), but from bytes. Takes are played from them without a copy, so
    /// they are kept for as long as the bank is in use. Messages call the bank `name`.
    pub fn load_from_memory(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self, BankError> {
        read_bank(name, &Bytes::memory(bytes), &checking_all())
    }

    /// Opens a bank from a path, from memory or through the game's own reader. By default this
    /// reads the index and what stays in memory, and no streamed audio.
    ///
    /// A bank that release 0.1 built is always checked whole, and has all its languages in memory.
    pub fn open(source: BankSource, options: &OpenOptions) -> Result<Self, BankError> {
        source.open(options)
    }
}

fn checking_all() -> OpenOptions {
    OpenOptions { check_streams: true, ..OpenOptions::default() }
}

pub(super) fn load_error(name: &str, cause: &str) -> BankError {
    BankError::general(format!("`{name}` {cause}"))
}

pub(super) fn read_bank(
    name: &str,
    file: &Bytes,
    options: &OpenOptions,
) -> Result<Bank, BankError> {
    let read = || {
        let encoded = EncodedIndex::read(file)?;
        let end = encoded.end();
        // The tables of all languages need nothing of the index, so it is decoded meanwhile.
        let (index, tables) = if end > LARGE_INDEX && !options.one_language {
            let read_tables = || Some(Tables::read(file, options));
            parallel::join(|| encoded.decode(), read_tables)
        } else {
            (encoded.decode(), None)
        };
        let index = index?;
        let language = options.language_among(&index.program.languages)?;
        let contents = if index.has_sections {
            let tables =
                tables.unwrap_or_else(|| Tables::read_for(file, options, &index.program, language));
            tables?.into_contents(name, index.program)?
        } else {
            let blobs = find_blobs(file, &index, end)?;
            blobs::read(name, index, &blobs)?
        };
        Ok(Bank::from(contents.beginning_in(language).keeping_one_language(options.one_language)))
    };
    read().map_err(|cause: String| load_error(name, &cause))
}

impl OpenOptions {
    /// How a level is opened for an engine that is in this language.
    pub(crate) fn for_level(language: Option<&str>, one_language: bool) -> Self {
        let language = Some(language.unwrap_or_default().into());
        Self { language, one_language, accepts_any_language: true, ..Self::default() }
    }

    /// A bank without a strings table is the same in every language, and accepts any.
    pub(super) fn language_among(&self, known: &[String]) -> Result<Option<LanguageId>, String> {
        let Some(code) = self.language.as_deref().filter(|_| !known.is_empty()) else {
            return Ok(None);
        };
        if self.accepts_any_language {
            return Ok(Some(LanguageId(language_position(known, code).unwrap_or(0) as u32)));
        }
        super::dubs::find_language(known, code).map(Some)
    }
}

/// Gives a decoded file the loop of its entry, and checks that the two agree.
fn fit_to_index(mut clip: Clip, take: &program::Audio) -> Result<Clip, String> {
    let loop_points = take.loop_points.start as usize..take.loop_points.end as usize;
    let loop_fits = clip.set_loop_points(loop_points);
    if clip.frames() != take.frames as usize || clip.rate() != take.rate || !loop_fits {
        return Err("is not as long as its index says".into());
    }
    Ok(clip)
}
