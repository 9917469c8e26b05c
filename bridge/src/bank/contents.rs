//! The [`Bank`] type and what it holds. A bank never changes once it is made.

use std::fmt;
use std::sync::{Arc, OnceLock};

use spirant_vm::program::Fingerprint;
use spirant_vm::{HashIndex, LanguageId, Program, Verified};

use super::audio::{Audio, AudioTable};
use super::load::OpenedFile;
#[cfg(feature = "compiler")]
use super::project::Project;
use crate::Diagnostic;
use crate::catalogue::Catalogue;
use crate::format::{Frozen, schema};

/// A project, ready to play. Clones share its memory, so any number of engines can use one.
#[derive(Clone)]
pub struct Bank(Arc<Contents>);

#[derive(Clone)]
pub(crate) struct Contents {
    name: String,
    catalogue: Arc<Catalogue>,
    audio: AudioTable,
    warnings: Vec<Diagnostic>,
    first_language: LanguageId,
    /// The digest is computed on first use, because only captures and the live link need it.
    digest: OnceLock<Fingerprint>,
    /// This is made on first use, because only a bank in an engine lends audio.
    by_fingerprint: OnceLock<HashIndex>,
    /// Whether the bank was opened with [`OpenOptions::one_language`](super::OpenOptions).
    keeps_one_language: bool,
    file: Option<OpenedFile>,
    #[cfg(feature = "compiler")]
    project: Option<Arc<Project>>,
}

impl Contents {
    /// `audio` has one entry for each of the program's audio.
    pub fn new(name: String, program: Verified, audio: AudioTable) -> Self {
        Self {
            name,
            catalogue: Arc::new(Catalogue::new(&Arc::new(program))),
            audio,
            warnings: Vec::new(),
            first_language: LanguageId::default(),
            digest: OnceLock::new(),
            by_fingerprint: OnceLock::new(),
            keeps_one_language: false,
            file: None,
            #[cfg(feature = "compiler")]
            project: None,
        }
    }

    pub(super) fn beginning_in(self, language: Option<LanguageId>) -> Self {
        Self { first_language: language.unwrap_or(self.first_language), ..self }
    }

    pub(super) fn keeping_one_language(self, keeps_one_language: bool) -> Self {
        Self { keeps_one_language, ..self }
    }

    pub(super) fn read_from(self, digest: Fingerprint, file: Option<OpenedFile>) -> Self {
        Self { digest: digest.into(), file, ..self }
    }
}

#[doc(hidden)]
impl From<Contents> for Bank {
    fn from(contents: Contents) -> Self {
        Self(Arc::new(contents))
    }
}

impl Bank {
    /// Makes a bank that was compiled from `project`, and so holds all of its own audio.
    #[cfg(feature = "compiler")]
    pub(super) fn from_project(
        name: String,
        program: Verified,
        audio: AudioTable,
        warnings: Vec<Diagnostic>,
        project: Project,
    ) -> Self {
        let project = Some(Arc::new(project));
        Contents { warnings, project, ..Contents::new(name, program, audio) }.into()
    }

    /// Returns a copy of this bank that can replace `old`. The copy has `old`'s name. It also holds
    /// the audio that this bank left to `lenders`, since those may be dropped later.
    #[cfg(feature = "link")]
    pub(crate) fn in_place_of<'a>(
        &self,
        old: &Self,
        lenders: impl Iterator<Item = &'a Self>,
    ) -> Self {
        let lenders: Vec<&Self> = lenders.collect();
        let lent = |fingerprint| lenders.iter().find_map(|lender| lender.find_audio(fingerprint));
        let audio = std::iter::zip(self.audio(), self.fingerprints())
            .map(|(own, fingerprint)| own.as_ref().or_else(|| lent(fingerprint)).cloned())
            .collect();
        let name = old.name().into();
        let by_fingerprint = OnceLock::new();
        Contents { name, audio, by_fingerprint, file: None, ..Contents::clone(&self.0) }.into()
    }

    /// Returns a copy of what the bank holds, to make another from.
    pub(super) fn contents(&self) -> Contents {
        Contents::clone(&self.0)
    }

    pub(crate) fn keeps_one_language(&self) -> bool {
        self.0.keeps_one_language
    }

    /// Problems with the project that do not stop it from playing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// What messages call the bank: the path that it came from, as the caller gave it.
    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn program(&self) -> &Arc<Verified> {
        &self.catalogue().program
    }

    pub(crate) fn catalogue(&self) -> &Arc<Catalogue> {
        &self.0.catalogue
    }

    /// The language in which an engine begins.
    pub(crate) fn first_language(&self) -> LanguageId {
        self.0.first_language
    }

    /// The file from which other languages can be loaded, if there is one.
    pub(super) fn file(&self) -> Option<&OpenedFile> {
        self.0.file.as_ref()
    }

    /// The fingerprint of each of the program's audio, whichever bank holds it.
    pub(crate) fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        self.program().audio.iter().map(|audio| audio.fingerprint)
    }

    /// Each of the program's audio, or `None` where another bank holds it.
    pub(crate) fn audio(&self) -> &AudioTable {
        &self.0.audio
    }

    /// The audio that this bank holds itself, with its fingerprints.
    pub(crate) fn own_audio(&self) -> impl Iterator<Item = (Fingerprint, &Arc<Audio>)> {
        let all = self.fingerprints().zip(self.audio());
        all.filter_map(|(fingerprint, audio)| Some((fingerprint, audio.as_ref()?)))
    }

    /// Finds audio that this bank holds itself.
    pub(crate) fn find_audio(&self, wanted: Fingerprint) -> Option<&Arc<Audio>> {
        let has_it = |&position: &usize| self.program().audio[position].fingerprint == wanted;
        let candidates =
            self.prepare_to_lend().candidates(wanted).map(|position| position as usize);
        candidates.filter(has_it).find_map(|position| self.audio()[position].as_ref())
    }

    /// Indexes the bank's own audio for [`Self::find_audio`], unless that has been done.
    pub(crate) fn prepare_to_lend(&self) -> &HashIndex {
        self.0.by_fingerprint.get_or_init(|| {
            let fingerprint = |position: usize| self.program().audio[position].fingerprint;
            let audio = self.audio();
            HashIndex::new(audio.len(), |it| audio[it].as_ref().map(|_| fingerprint(it)))
        })
    }

    /// The project that the bank was compiled from, or `None` if it was loaded.
    #[cfg(feature = "compiler")]
    pub(super) fn project(&self) -> Option<&Project> {
        self.0.project.as_deref()
    }

    /// The absolute path of the script or folder, if the bank was compiled from disk.
    #[cfg(feature = "link")]
    pub(crate) fn project_path(&self) -> Option<std::path::PathBuf> {
        #[cfg(feature = "compiler")]
        return self.project()?.path();
        #[cfg(not(feature = "compiler"))]
        None
    }

    /// A hash that is equal for banks with the same program and audio, whichever of their languages
    /// are in memory. Captures store it.
    pub(crate) fn digest(&self) -> Fingerprint {
        *self.0.digest.get_or_init(|| digest_of(self.program()))
    }
}

pub(super) fn digest_of(program: &Program) -> Fingerprint {
    let fingerprints: Vec<_> = program.audio.iter().map(|audio| audio.fingerprint).collect();
    schema::digest(&schema::Program::freeze(program), &fingerprints)
}

impl fmt::Debug for Bank {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bank")
            .field("scripts", &self.program().files)
            .field("takes", &self.audio().len())
            .finish_non_exhaustive()
    }
}
