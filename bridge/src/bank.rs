//! Compiled scripts and their audio.

#[cfg(feature = "compiler")]
pub(crate) mod build;
#[cfg(feature = "compiler")]
pub(crate) mod compile;
#[cfg(feature = "compiler")]
pub(crate) mod footprint;
mod load;
#[cfg(feature = "compiler")]
pub(crate) mod loader;
mod parallel;
#[cfg(feature = "compiler")]
pub(crate) mod text;
#[cfg(feature = "compiler")]
pub(crate) mod trees;

use std::sync::{Arc, OnceLock};

use spirant_audio::{Clip, Origin};
use spirant_vm::Verified;
use spirant_vm::link::Fingerprint;
use spirant_vm::program::Role;

use crate::catalogue::{self, Catalogue};
use crate::format::{Frozen, v1};
use crate::{Diagnostic, Error, Place, ValueKind};

/// A project, ready to play. Clones share its memory, so any number of engines can use one.
#[derive(Clone)]
pub struct Bank(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    /// For messages: the path that it came from, as that was given.
    pub name: String,
    pub catalogue: Arc<Catalogue>,
    /// One for each of the program's audio, as in the next.
    pub fingerprints: Vec<Fingerprint>,
    /// `None` where another bank has it.
    pub audio: Vec<Option<Arc<Audio>>>,
    warnings: Vec<Diagnostic>,
    digest: OnceLock<Fingerprint>,
    #[cfg(feature = "compiler")]
    pub project: Option<compile::Project>,
}

/// One file or stand-in.
pub(crate) struct Audio {
    pub clip: Clip,
    pub fingerprint: Fingerprint,
    /// `None` for a stand-in, and where only the samples are kept.
    #[cfg_attr(
        not(feature = "compiler"),
        expect(dead_code, reason = "only the compiler writes banks")
    )]
    pub file: Option<Origin>,
    /// Of the file, or else of the samples.
    #[cfg_attr(
        not(feature = "compiler"),
        expect(dead_code, reason = "only the compiler writes banks")
    )]
    pub size: u64,
}

impl Contents {
    pub fn new(
        name: String,
        program: Verified,
        fingerprints: Vec<Fingerprint>,
        audio: Vec<Option<Arc<Audio>>>,
    ) -> Self {
        Self::of(name, Catalogue::new(&program.into(), None).into(), fingerprints, audio)
    }

    fn of(
        name: String,
        catalogue: Arc<Catalogue>,
        fingerprints: Vec<Fingerprint>,
        audio: Vec<Option<Arc<Audio>>>,
    ) -> Self {
        Self {
            name,
            catalogue,
            fingerprints,
            audio,
            warnings: Vec::new(),
            digest: OnceLock::new(),
            #[cfg(feature = "compiler")]
            project: None,
        }
    }
}

/// An input or state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VariableInfo {
    /// As [`Engine::variable`](crate::Engine::variable) takes it. A library's has its module.
    pub name: String,
    /// What it holds.
    pub kind: ValueKind,
    /// Whether the game writes it, rather than scripts.
    pub is_input: bool,
    /// Whether the world has one, rather than each emitter.
    pub is_global: bool,
    /// The values to which it is clamped, if it declares them.
    pub range: Option<std::ops::RangeInclusive<f64>>,
}

/// A `test` block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestInfo {
    /// What it shows.
    pub name: String,
    /// Where it is declared.
    pub place: Place,
}

impl Bank {
    /// What is odd about the project, but does not stop it from playing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The names of its sounds.
    pub fn sounds(&self) -> impl Iterator<Item = &str> {
        self.with_role(Role::Sound)
    }

    /// The names of its scenes.
    pub fn scenes(&self) -> impl Iterator<Item = &str> {
        self.with_role(Role::Scene)
    }

    /// Its tests, in the order they are written.
    pub fn tests(&self) -> impl Iterator<Item = TestInfo> {
        self.catalogue().tests_by_id().map(|(_, test)| test)
    }

    /// The paths of its takes, from the project's root.
    pub fn takes(&self) -> impl Iterator<Item = &str> {
        self.catalogue().audio.iter().map(|name| &**name)
    }

    /// The codes of its languages, as the strings table has them. An engine begins in the first.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.catalogue().languages()
    }

    /// Its inputs and states, in the order they are declared.
    pub fn variables(&self) -> impl Iterator<Item = VariableInfo> {
        self.program().variables.iter().filter_map(|variable| self.variable(&variable.name).ok())
    }

    /// One variable, or an entry of a table as `target[combat]`.
    pub fn variable(&self, name: &str) -> Result<VariableInfo, Error> {
        let catalogue = self.catalogue();
        let address = catalogue.address(name)?;
        let declared = &self.program().variables[address.id.index()];
        Ok(VariableInfo {
            name: declared.name.clone() + name.find('[').map_or("", |keys| &name[keys..]),
            kind: catalogue.value_kind(catalogue.kind_at(address)),
            is_input: declared.input,
            is_global: declared.global,
            range: Some(declared.low..=declared.high)
                .filter(|range| *range != (f64::MIN..=f64::MAX)),
        })
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &str> {
        self.program()
            .sounds
            .iter()
            .filter(move |sound| sound.role == role && catalogue::is_public(&sound.name))
            .map(|sound| sound.name.as_str())
    }

    pub(crate) fn program(&self) -> &Arc<Verified> {
        &self.catalogue().program
    }

    pub(crate) fn catalogue(&self) -> &Arc<Catalogue> {
        &self.0.catalogue
    }

    #[cfg(any(feature = "compiler", feature = "link"))]
    pub(crate) fn own_audio(&self) -> impl Iterator<Item = &Arc<Audio>> {
        self.0.audio.iter().flatten()
    }

    /// With the name of the bank that it replaces, and the audio that it left out as its own, since the lender may go.
    #[cfg(feature = "link")]
    pub(crate) fn in_place_of<'a>(
        &self,
        old: &Self,
        lenders: impl Iterator<Item = &'a Self>,
    ) -> Self {
        let lent: std::collections::HashMap<_, _> =
            lenders.flat_map(Self::own_audio).map(|audio| (audio.fingerprint, audio)).collect();
        let audio = self
            .0
            .audio
            .iter()
            .zip(&self.0.fingerprints)
            .map(|(own, fingerprint)| own.as_ref().or(lent.get(fingerprint).copied()).cloned());
        Self(
            Contents::of(
                old.0.name.clone(),
                self.catalogue().clone(),
                self.0.fingerprints.clone(),
                audio.collect(),
            )
            .into(),
        )
    }

    /// In full, if it was compiled from disk.
    #[cfg(feature = "link")]
    pub(crate) fn project_path(&self) -> Option<std::path::PathBuf> {
        #[cfg(feature = "compiler")]
        return self.0.project.as_ref()?.path();
        #[cfg(not(feature = "compiler"))]
        None
    }

    /// The same for banks of the same program and audio.
    pub(crate) fn digest(&self) -> Fingerprint {
        *self
            .0
            .digest
            .get_or_init(|| v1::digest(&v1::Program::freeze(self.program()), &self.0.fingerprints))
    }
}

impl std::fmt::Debug for Bank {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Bank")
            .field("scripts", &self.program().files)
            .field("takes", &self.0.audio.len())
            .finish_non_exhaustive()
    }
}
