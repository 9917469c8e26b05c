//! Compiled scripts and their audio.

mod catalogue;
#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "compiler")]
mod loader;
#[cfg(feature = "compiler")]
pub(crate) mod text;
#[cfg(feature = "compiler")]
pub(crate) mod trees;

use std::sync::Arc;

use spirant_audio::Clip;
use spirant_vm::Verified;
use spirant_vm::program::Role;

use crate::{Diagnostic, Error, Place, ValueKind};
pub(crate) use catalogue::Names;

/// A project, ready to play. Clones share its memory, so any number of engines can use one.
#[derive(Clone)]
pub struct Bank(Arc<Contents>);

struct Contents {
    program: Arc<Verified>,
    /// One for each of the program's audio.
    clips: Vec<Arc<Clip>>,
    names: Names,
    warnings: Vec<Diagnostic>,
    #[cfg(feature = "compiler")]
    sources: Vec<spirant_compiler::Source>,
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
        self.tests_by_id().map(|(_, test)| test)
    }

    /// The paths of its takes, from the project's root.
    pub fn takes(&self) -> impl Iterator<Item = &str> {
        self.0.names.audio.iter().map(|name| &**name)
    }

    /// The codes of its languages, as the strings table has them. An engine begins in the first.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.program().languages.iter().map(String::as_str)
    }

    /// Its inputs and states, in the order they are declared.
    pub fn variables(&self) -> impl Iterator<Item = VariableInfo> {
        self.program().variables.iter().filter_map(|variable| self.variable(&variable.name).ok())
    }

    /// One variable, or an entry of a table as `target[combat]`.
    pub fn variable(&self, name: &str) -> Result<VariableInfo, Error> {
        let address = self.address(name)?;
        let declared = &self.program().variables[address.id.index()];
        Ok(VariableInfo {
            name: declared.name.clone() + name.find('[').map_or("", |keys| &name[keys..]),
            kind: self.value_kind(self.kind_at(address)),
            is_input: declared.input,
            is_global: declared.global,
            range: Some(declared.low..=declared.high).filter(|range| *range != (f64::MIN..=f64::MAX)),
        })
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &str> {
        self.program()
            .sounds
            .iter()
            .filter(move |sound| {
                sound.role == role && (role == Role::Test || catalogue::is_public(&sound.name))
            })
            .map(|sound| sound.name.as_str())
    }

    pub(crate) fn program(&self) -> &Arc<Verified> {
        &self.0.program
    }

    pub(crate) fn clips(&self) -> &[Arc<Clip>] {
        &self.0.clips
    }

    pub(crate) fn names(&self) -> &Names {
        &self.0.names
    }
}

impl std::fmt::Debug for Bank {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Bank")
            .field("scripts", &self.program().files)
            .field("takes", &self.clips().len())
            .finish_non_exhaustive()
    }
}
