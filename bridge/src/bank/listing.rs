//! Lists what a bank declares.

use spirant_vm::program::Role;

use super::contents::Bank;
use super::info::{TestInfo, VariableInfo};
use crate::{Error, catalogue};

impl Bank {
    /// The names of the bank's sounds.
    pub fn sounds(&self) -> impl Iterator<Item = &str> {
        self.public_names(Role::Sound)
    }

    /// The names of the bank's scenes.
    pub fn scenes(&self) -> impl Iterator<Item = &str> {
        self.public_names(Role::Scene)
    }

    /// The bank's tests, in the order they are written.
    pub fn tests(&self) -> impl Iterator<Item = TestInfo> {
        self.catalogue().tests_by_id().map(|(_, test)| test)
    }

    /// The paths of the bank's takes, from the project's root. A bank that has one language in
    /// memory lists only that language's dubs.
    pub fn takes(&self) -> impl Iterator<Item = &str> {
        self.program().audio.iter().map(|audio| audio.name.as_str())
    }

    /// The codes of the bank's languages, as the strings table spells them. An engine begins in
    /// the first, unless the bank was built or opened for another.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.catalogue().languages()
    }

    /// The bank's inputs and state variables, in the order they are declared.
    pub fn variables(&self) -> impl Iterator<Item = VariableInfo> {
        self.program().variables.iter().filter_map(|variable| self.variable(&variable.name).ok())
    }

    /// Describes one variable, or one entry of a table such as `target[combat]`.
    pub fn variable(&self, name: &str) -> Result<VariableInfo, Error> {
        let catalogue = self.catalogue();
        let address = catalogue.address(name)?;
        let declared = &self.program().variables[address.id.index()];

        let keys = name.find('[').map_or("", |start| &name[start..]);
        let range = declared.low..=declared.high;
        let is_bounded = range != (f64::MIN..=f64::MAX);
        Ok(VariableInfo {
            name: format!("{}{keys}", declared.name),
            kind: catalogue.value_kind(catalogue.kind_at(address)),
            is_input: declared.input,
            is_global: declared.global,
            range: is_bounded.then_some(range),
        })
    }

    fn public_names(&self, role: Role) -> impl Iterator<Item = &str> {
        self.program()
            .sounds
            .iter()
            .filter(move |sound| sound.role == role && catalogue::is_public(&sound.name))
            .map(|sound| sound.name.as_str())
    }
}
