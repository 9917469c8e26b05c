//! Loads a bank from its sections, in all its languages or in one.
//!
//! A bank in one language is a whole program of its own, which lacks the other dubs and texts.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use spirant_audio::{Bytes, Clip, Format, Origin, decode_stored};
use spirant_vm::program::{self, Recording, Translations, TranslationsBuilder};
use spirant_vm::{LanguageId, Program, Table, verify};

use super::{OpenOptions, fit_to_index};
use crate::Bank;
use crate::bank::contents::Contents;
use crate::bank::{Audio, AudioTable, dubs, parallel};
use crate::format::bank::damaged;
use crate::format::schema::sections::{self as rows, Blob, Extent, Form};
use crate::format::sections::{Sections, decode};
use crate::stored::unreadable;

/// The file of a bank that has several languages, from which it can be loaded in others.
#[derive(Clone)]
pub(in crate::bank) struct OpenedFile {
    sections: Arc<Sections>,
    /// This is `None` if the bank has all its languages in memory.
    selection: Option<Arc<Selection>>,
}

struct Selection {
    language: LanguageId,
    /// The number in the file of each of the bank's audio.
    stored_numbers: Vec<u32>,
}

/// One entry of the program's audio, with what plays it.
type Entry = (Arc<program::Audio>, Option<Arc<Audio>>);

/// All that a bank has beside its index.
pub(super) struct Tables {
    file: OpenedFile,
    recordings: Table<Recording>,
    translations: Translations,
    entries: Table<Arc<program::Audio>>,
    audio: AudioTable,
}

impl Tables {
    /// Reads the tables of all languages.
    pub fn read(file: &Bytes, options: &OpenOptions) -> Result<Self, String> {
        Reader { sections: Sections::read(file)?.into(), options, earlier: None }.read(None)
    }

    /// Reads the tables of as many of `program`'s languages as the options ask for.
    pub fn read_for(
        file: &Bytes,
        options: &OpenOptions,
        program: &Program,
        language: Option<LanguageId>,
    ) -> Result<Self, String> {
        let sections = Sections::read(file)?;
        let keeps_one = options.one_language && program.languages.len() > 1;
        let only = language.unwrap_or(LanguageId(sections.directory.first_language));
        Reader { sections: sections.into(), options, earlier: None }.read(keeps_one.then_some(only))
    }

    pub fn into_contents(self, name: &str, mut program: Program) -> Result<Contents, String> {
        let Self { file, recordings, translations, entries, audio } = self;
        let first_language = LanguageId(file.sections.directory.first_language);
        if first_language.index() >= program.languages.len().max(1) {
            return Err(damaged("it begins in a language that it does not have"));
        }
        program.recordings = recordings;
        program.translations = translations.into();
        program.audio = entries;
        let has_other_languages = program.languages.len() > 1;
        let program = verify(program).map_err(damaged)?;

        let digest = file.sections.directory.digest;
        let contents =
            Contents::new(name.into(), program, audio).beginning_in(Some(first_language));
        Ok(contents.read_from(digest, has_other_languages.then_some(file)))
    }
}

impl OpenedFile {
    /// The one language that is in memory, or `None` if all are.
    pub fn language(&self) -> Option<LanguageId> {
        self.selection.as_ref().map(|selection| selection.language)
    }

    /// Loads `bank`, whose file this is, in one language. What both have is not read again.
    pub fn read_again(&self, bank: &Bank, only: LanguageId) -> Result<Contents, String> {
        let sections = self.sections.clone();
        let reader =
            Reader { sections, options: &OpenOptions::default(), earlier: Some((self, bank)) };
        reader.read(Some(only))?.into_contents(bank.name(), Program::clone(bank.program()))
    }

    /// Returns where `bank`'s tables have the audio with this number in the file.
    fn position_of(&self, stored_number: u32) -> Option<usize> {
        match &self.selection {
            Some(selection) => selection.stored_numbers.binary_search(&stored_number).ok(),
            None => Some(stored_number as usize),
        }
    }
}

struct Reader<'a> {
    sections: Arc<Sections>,
    options: &'a OpenOptions,
    earlier: Option<(&'a OpenedFile, &'a Bank)>,
}

/// A section of audio, with the numbers in the file of its rows.
struct AudioSection {
    blob: Blob,
    numbers: Range<u32>,
}

enum Row {
    Ready(Entry),
    /// Its samples are still to be read or checked.
    Unloaded(Arc<program::Audio>, Box<Form>),
}

impl Row {
    fn unloaded(&self) -> Option<(&program::Audio, &Form)> {
        match self {
            Self::Ready(_) => None,
            Self::Unloaded(entry, form) => Some((entry, form)),
        }
    }
}

/// Many small sections are loaded together, so that every core has work.
fn is_in_same_batch(one: &AudioSection, next: &AudioSection) -> bool {
    const BATCH_ROWS: u32 = 8192;
    one.numbers.start / BATCH_ROWS == next.numbers.start / BATCH_ROWS
}

impl Reader<'_> {
    fn read(self, only: Option<LanguageId>) -> Result<Tables, String> {
        let mut recordings = self.read_recordings(only)?;
        let translations = self.read_translations(only)?;
        let selection = only.map(|language| Selection {
            language,
            stored_numbers: dubs::renumber_audio(&mut recordings),
        });
        let recordings = recordings.into();

        let wanted = selection.as_ref().map(|selection| &*selection.stored_numbers);
        let (entries, audio) = self.read_audio(wanted)?;
        let file = OpenedFile { sections: self.sections, selection: selection.map(Arc::new) };
        Ok(Tables { file, recordings, translations, entries, audio })
    }

    fn read_recordings(&self, only: Option<LanguageId>) -> Result<Vec<Recording>, String> {
        let mut recordings = Vec::new();
        for &blob in &self.sections.directory.recordings {
            let bytes = self.sections.section(blob)?;
            for row in decode::<Vec<rows::Recording>>(&bytes)? {
                let mut recording = row.thaw();
                if let Some(language) = only {
                    dubs::keep_dubs(&mut recording, &[language]);
                }
                recordings.push(recording);
            }
        }
        Ok(recordings)
    }

    fn read_translations(&self, only: Option<LanguageId>) -> Result<Translations, String> {
        let mut builder = TranslationsBuilder::default();
        for &blob in &self.sections.directory.translations {
            let bytes = self.sections.section(blob)?;
            for rows::Translation { key, mut texts } in decode::<Vec<_>>(&bytes)? {
                if let Some(language) = only {
                    dubs::keep_texts(&mut texts, &[language]);
                }
                builder.push(key, texts.into_iter().map(|(id, text)| (LanguageId(id), text)));
            }
        }
        Ok(builder.finish())
    }

    /// `wanted` has the numbers in the file of the audio to read, in rising order.
    fn read_audio(
        &self,
        wanted: Option<&[u32]>,
    ) -> Result<(Table<Arc<program::Audio>>, AudioTable), String> {
        let mut entries = Table::new();
        let mut audio = AudioTable::new();
        for batch in self.audio_sections()?.chunk_by(is_in_same_batch) {
            let mut rows = Vec::new();
            for found in parallel::map(batch, |section| self.read_rows(section, wanted)) {
                rows.extend(found?);
            }
            let unloaded: Vec<_> = rows.iter().filter_map(Row::unloaded).collect();
            let mut loaded =
                parallel::map(&unloaded, |(entry, form)| self.load(entry, form)).into_iter();
            for row in rows {
                let (entry, own) = match row {
                    Row::Ready(entry) => entry,
                    Row::Unloaded(entry, _) => (entry, loaded.next().unwrap_or(Ok(None))?),
                };
                entries.push(entry);
                audio.push(own);
            }
        }
        if wanted.is_some_and(|wanted| wanted.len() != entries.len()) {
            return Err(damaged("its takes and its audio do not agree"));
        }
        Ok((entries, audio))
    }

    fn audio_sections(&self) -> Result<Vec<AudioSection>, String> {
        let mut sections = Vec::new();
        let mut first: u32 = 0;
        for &(count, blob) in &self.sections.directory.audio {
            let end = first.checked_add(count).ok_or_else(|| damaged("it has too many takes"))?;
            sections.push(AudioSection { blob, numbers: first..end });
            first = end;
        }
        Ok(sections)
    }

    /// Returns the wanted rows of a section, which is not read if it has none.
    fn read_rows(
        &self,
        section: &AudioSection,
        wanted: Option<&[u32]>,
    ) -> Result<Vec<Row>, String> {
        let AudioSection { blob, numbers } = section;
        let wanted_here = wanted.map(|wanted| {
            let position = |number| wanted.partition_point(|&own| own < number);
            &wanted[position(numbers.start)..position(numbers.end)]
        });
        if wanted_here.is_some_and(<[u32]>::is_empty) {
            return Ok(Vec::new());
        }

        let bytes = self.sections.section(*blob)?;
        let stored: Vec<rows::Audio> = decode(&bytes)?;
        if stored.len() != numbers.len() {
            return Err(damaged("its takes and its audio do not agree"));
        }
        let is_wanted =
            |number: &u32| wanted_here.is_none_or(|it| it.binary_search(number).is_ok());
        let mut known = Vec::new();
        let mut new = Vec::new();
        for (number, row) in numbers.clone().zip(stored).filter(|(number, _)| is_wanted(number)) {
            let entry = self.known(number);
            new.extend(entry.is_none().then_some(row));
            known.push(entry);
        }

        let mut new = rows::Audio::thaw_all(new).map(|(entry, form)| self.new_row(entry, form));
        let row = |entry: Option<Entry>| entry.map(|it| Ok(Row::Ready(it))).or_else(|| new.next());
        known.into_iter().filter_map(row).collect()
    }

    /// A stream with no head has nothing to read, so handing it to another thread would cost more
    /// than loading it.
    fn new_row(&self, entry: program::Audio, form: Form) -> Result<Row, String> {
        if matches!(form, Form::PackedStream { head: None, .. }) && !self.options.check_streams {
            let audio = self.load(&entry, &form)?;
            return Ok(Row::Ready((entry.into(), audio)));
        }
        Ok(Row::Unloaded(entry.into(), form.into()))
    }

    fn known(&self, stored_number: u32) -> Option<Entry> {
        let (file, bank) = self.earlier?;
        let position = file.position_of(stored_number)?;
        Some((bank.program().audio.get(position)?.clone(), bank.audio().get(position)?.clone()))
    }

    fn load(&self, entry: &program::Audio, form: &Form) -> Result<Option<Arc<Audio>>, String> {
        let in_take = |cause| damaged(format!("its take `{}` {cause}", entry.name));
        self.load_audio(entry, form).map_err(in_take)
    }

    /// Returns `None` if another bank holds the audio.
    fn load_audio(&self, take: &program::Audio, form: &Form) -> Result<Option<Arc<Audio>>, String> {
        let (clip, stored) = match form {
            Form::InAnotherBank => return Ok(None),
            Form::File(blob) => {
                let file = Origin::Open(self.sections.blob(*blob)?);
                let clip = decode_stored(&file, take.frames as usize, None);
                let clip = fit_to_index(clip.map_err(|error| error.to_string())?, take)?;
                (Ok(clip), blob.extent)
            }
            Form::Packed(packing, blob) => {
                (Clip::packed(packing.format_of(take), self.sections.blob(*blob)?), blob.extent)
            }
            Form::PackedStream { packing, head, body } => {
                let head = head.map(|head| self.sections.blob(head)).transpose()?;
                (Clip::streamed(packing.format_of(take), head, self.stream(*body)?), *body)
            }
            Form::FileStream { file, head, body } => {
                let file = rows::StreamedFile::clone(file).thaw(take);
                let head = head.map(|head| self.load_head(&file.format, head)).transpose()?;
                (Clip::streamed_from_file(file, head, self.stream(*body)?), *body)
            }
        };
        let clip = clip.map_err(|error| error.to_string())?;
        let clip = (!self.options.drops_samples).then_some(clip);
        Ok(Some(Audio::new(clip, stored.size)))
    }

    fn load_head(&self, whole: &Format, (frames, blob): (u32, Blob)) -> Result<Clip, String> {
        let format = Format { frames, loop_points: 0..frames, ..*whole };
        Clip::packed(format, self.sections.blob(blob)?).map_err(|error| error.to_string())
    }

    fn stream(&self, body: Extent) -> Result<Origin, String> {
        let bytes = self.sections.stream(body);
        if self.options.check_streams {
            io::copy(&mut bytes.reader(), &mut io::sink()).map_err(|error| match error.kind() {
                io::ErrorKind::InvalidData => "does not match its checksum".into(),
                _ => unreadable(&error),
            })?;
        }
        Ok(Origin::Open(bytes))
    }
}
