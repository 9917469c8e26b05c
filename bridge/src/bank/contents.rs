//! The [`Bank`] type and what it holds. A bank never changes once it is made.

use std::fmt;
use std::sync::{Arc, OnceLock};

use spirant_vm::Verified;
use spirant_vm::linker::Fingerprint;

use super::audio::{Audio, AudioTable};
#[cfg(feature = "compiler")]
use super::project::Project;
use crate::Diagnostic;
use crate::catalogue::Catalogue;
use crate::format::{Frozen, schema};

/// A project, ready to play. Clones share its memory, so any number of engines can use one.
#[derive(Clone)]
pub struct Bank(Arc<Contents>);

struct Contents {
    name: String,
    catalogue: Arc<Catalogue>,
    audio: AudioTable,
    warnings: Vec<Diagnostic>,
    /// The digest is computed on first use, because only captures and the live link need it.
    digest: OnceLock<Fingerprint>,
    #[cfg(feature = "compiler")]
    project: Option<Project>,
}

impl Contents {
    fn new(name: String, catalogue: Arc<Catalogue>, audio: AudioTable) -> Self {
        Self {
            name,
            catalogue,
            audio,
            warnings: Vec::new(),
            digest: OnceLock::new(),
            #[cfg(feature = "compiler")]
            project: None,
        }
    }
}

fn catalogue_of(program: Verified) -> Arc<Catalogue> {
    Arc::new(Catalogue::new(&Arc::new(program), None))
}

impl Bank {
    /// Makes a bank that has no sources. `audio` has one entry for each of the program's audio.
    pub(crate) fn new(name: String, program: Verified, audio: AudioTable) -> Self {
        Self(Arc::new(Contents::new(name, catalogue_of(program), audio)))
    }

    /// Makes a bank that was compiled from `project`, and so holds all of its own audio.
    #[cfg(feature = "compiler")]
    pub(super) fn from_project(
        name: String,
        program: Verified,
        audio: AudioTable,
        warnings: Vec<Diagnostic>,
        project: Project,
    ) -> Self {
        let mut contents = Contents::new(name, catalogue_of(program), audio);
        contents.warnings = warnings;
        contents.project = Some(project);
        Self(Arc::new(contents))
    }

    /// Returns a copy of this bank that can replace `old`. The copy has `old`'s name. It also holds
    /// the audio that this bank left to `lenders`, since those may be dropped later.
    #[cfg(feature = "link")]
    pub(crate) fn in_place_of<'a>(
        &self,
        old: &Self,
        lenders: impl Iterator<Item = &'a Self>,
    ) -> Self {
        let lent: std::collections::HashMap<_, _> = lenders.flat_map(Self::own_audio).collect();
        let audio = std::iter::zip(self.audio(), self.fingerprints())
            .map(|(own, fingerprint)| own.as_ref().or(lent.get(&fingerprint).copied()).cloned())
            .collect();

        let catalogue = self.catalogue().clone();
        Self(Arc::new(Contents::new(old.name().into(), catalogue, audio)))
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

    /// The project that the bank was compiled from, or `None` if it was loaded.
    #[cfg(feature = "compiler")]
    pub(super) fn project(&self) -> Option<&Project> {
        self.0.project.as_ref()
    }

    /// The absolute path of the script or folder, if the bank was compiled from disk.
    #[cfg(feature = "link")]
    pub(crate) fn project_path(&self) -> Option<std::path::PathBuf> {
        #[cfg(feature = "compiler")]
        return self.project()?.path();
        #[cfg(not(feature = "compiler"))]
        None
    }

    /// A hash that is equal for banks with the same program and audio. Captures store it.
    pub(crate) fn digest(&self) -> Fingerprint {
        let compute = || {
            let fingerprints: Vec<_> = self.fingerprints().collect();
            schema::digest(&schema::Program::freeze(self.program()), &fingerprints)
        };
        *self.0.digest.get_or_init(compute)
    }
}

impl fmt::Debug for Bank {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bank")
            .field("scripts", &self.program().files)
            .field("takes", &self.audio().len())
            .finish_non_exhaustive()
    }
}
