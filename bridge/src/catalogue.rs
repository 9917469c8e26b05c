//! Translates between the names that a game uses and the ids of a program.

mod index;
mod kinds;
mod languages;
mod per_bank;

use std::sync::Arc;

use spirant_vm::linker::Linker;
use spirant_vm::program::{self, Kind, Role};
use spirant_vm::{
    BucketId, BusId, ConstantId, CurveId, EnumId, LanguageId, RecordingId, SoundId, VariableId,
    Verified,
};

use crate::event::CommandNames;
use crate::handles::Address;
use crate::{Error, Name, Place, TestInfo, ValueKind};
pub(crate) use index::is_public;
use index::{Indexer, NameIndex};
pub(crate) use languages::position as language_position;
use per_bank::PerBank;
pub(crate) use per_bank::User;

/// A program with its names. It never changes once it is made. The public lists hold a name for
/// each id, in a form that an event can copy cheaply.
pub(crate) struct Catalogue {
    pub program: Arc<Verified>,
    pub files: Vec<Name>,
    pub sounds: Vec<Name>,
    pub takes: Vec<Name>,
    pub audio: Vec<Name>,
    pub texts: Vec<Name>,
    pub buckets: Vec<Name>,
    pub curves: Vec<Name>,
    /// The members of each enum.
    pub members: Vec<Vec<Name>>,
    pub commands: Vec<&'static CommandNames>,
    index: NameIndex,
    per_bank: PerBank,
    /// Which slots hold emitters: first for an emitter's row, and then for the global row.
    emitter_slots: [Vec<bool>; 2],
    /// Which variables and sounds a reload has left to old code alone.
    retired_variables: Vec<bool>,
    retired_sounds: Vec<bool>,
}

fn names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Name> {
    names.into_iter().map(|name| name.as_ref().into()).collect()
}

impl Catalogue {
    /// With a linker, only what its units declare can be looked up. Without one, everything can.
    pub fn new(program: &Arc<Verified>, linker: Option<&Linker>) -> Self {
        let indexer = Indexer::new(program, linker);
        let command_names = |command: &program::Command| {
            CommandNames::intern(CommandNames {
                command: command.name.clone(),
                short_name: indexer.short_name(&command.name).map(String::from),
                params: command.params.iter().map(|param| param.name.clone()).collect(),
            })
        };
        Self {
            program: program.clone(),
            files: names(&program.files),
            sounds: names(program.sounds.iter().map(|sound| &sound.name)),
            takes: names(program.recordings.iter().map(|recording| recording.name.as_str())),
            audio: names(program.audio.iter().map(|audio| audio.name.as_str())),
            texts: names(&program.texts),
            buckets: names(program.buckets.iter().map(|bucket| &bucket.name)),
            curves: names(program.curves.iter().map(|curve| &curve.name)),
            members: program.enums.iter().map(|declared| names(&declared.members)).collect(),
            commands: program.commands.iter().map(command_names).collect(),
            index: indexer.index(),
            per_bank: PerBank::new(program, linker),
            emitter_slots: [false, true].map(|is_global| kinds::emitter_slots(program, is_global)),
            retired_variables: indexer.retired(|ids| &ids.variables, program.variables.len()),
            retired_sounds: indexer.retired(|ids| &ids.sounds, program.sounds.len()),
        }
    }

    /// The place in the scripts that an instruction was compiled from.
    pub fn place(&self, instruction: u32) -> Place {
        let compiled = self.program.places[instruction as usize];
        Place {
            file: self.files[compiled.file as usize].clone(),
            line: compiled.line,
            column: compiled.column,
            length: compiled.end.saturating_sub(compiled.start),
        }
    }

    pub fn value_kind(&self, kind: &Kind) -> ValueKind {
        kinds::value_kind(&self.program, kind)
    }

    /// Says in words what a game must pass for something of this type.
    pub fn describe(&self, kind: &Kind) -> String {
        kinds::describe(&self.program, kind)
    }
}

/// Declarations by name. Each error suggests the nearest name.
impl Catalogue {
    /// Finds a sound or a scene.
    pub fn sound(&self, name: &str, role: Role) -> Result<SoundId, Error> {
        if role == Role::Sound {
            return self.index.sounds.find(name).map(SoundId);
        }
        match self.index.scenes.find(name) {
            Err(Error::UnknownName { what, name, hint: None }) => {
                let hint = "there are no scenes here, and a built bank never holds any".into();
                Err(Error::UnknownName { what, name, hint: Some(hint) })
            }
            found => found.map(SoundId),
        }
    }

    pub fn tests_by_id(&self) -> impl Iterator<Item = (SoundId, TestInfo)> {
        let sounds = (0..).map(SoundId).zip(&self.program.sounds);
        let tests = sounds
            .filter(|(id, sound)| sound.role == Role::Test && !self.retired_sounds[id.index()]);
        tests.map(|(id, test)| {
            // The last instruction of a test's body has the place of the test's name.
            let place = self.place(self.program.functions[test.body.index()].end - 1);
            (id, TestInfo { name: test.name.clone(), place })
        })
    }

    /// Finds a test by its name and its file, so an edit that moves it within the file is harmless.
    pub fn test(&self, wanted: &TestInfo) -> Result<SoundId, Error> {
        for (id, test) in self.tests_by_id() {
            if test.name == wanted.name && test.place.file == wanted.place.file {
                return Ok(id);
            }
        }
        let known = self.tests_by_id().map(|(id, _)| &*self.sounds[id.index()]);
        Err(Error::unknown("test", &wanted.name, known))
    }

    pub fn bucket(&self, name: &str) -> Result<BucketId, Error> {
        self.index.buckets.find(name).map(BucketId)
    }

    pub fn bus(&self, name: &str) -> Result<BusId, Error> {
        self.index.buses.find(name).map(BusId)
    }

    /// False once a reload has deleted the bus.
    pub fn declares_bus(&self, id: BusId) -> bool {
        self.index.buses.get(&self.program.buses[id.index()].name) == Some(id.0)
    }

    pub fn curve(&self, name: &str) -> Result<CurveId, Error> {
        self.index.curves.find(name).map(CurveId)
    }

    /// Finds a take by its path, with either kind of slash.
    pub fn take(&self, path: &str, user: User) -> Result<RecordingId, Error> {
        self.per_bank.take(&path.replace('\\', "/"), user)
    }

    pub fn constant(&self, name: &str) -> Option<ConstantId> {
        self.index.constants.get(name).map(ConstantId)
    }

    /// Finds a member's index in an enum. The name may have the enum's name in front of it.
    pub fn member(&self, id: EnumId, name: &str) -> Result<usize, Error> {
        let declared = &self.program.enums[id.index()];
        let short_name = declared.name.split_once('.').map(|(_, short)| short);
        let bare = match name.rsplit_once('.') {
            Some((owner, bare)) if owner == declared.name || Some(owner) == short_name => bare,
            _ => name,
        };
        declared.members.iter().position(|member| member == bare).ok_or_else(|| {
            let known = declared.members.iter().map(String::as_str);
            Error::unknown(&format!("`{}` called", declared.name), name, known)
        })
    }
}

/// Languages.
impl Catalogue {
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.program.languages.iter().map(String::as_str)
    }

    pub fn language(&self, code: &str) -> Result<LanguageId, Error> {
        match languages::position(&self.program.languages, code) {
            Some(index) => Ok(LanguageId(index as u32)),
            None => Err(Error::unknown("language", code, self.languages())),
        }
    }

    /// Where banks differ, `users` say whose text is meant, the most telling first.
    pub fn translate(&self, key: &str, language: LanguageId, users: &[User]) -> Option<&Name> {
        self.per_bank.text(key, language, users)
    }
}

/// Variables.
impl Catalogue {
    /// Finds a variable that is written as `name`, or an entry that is written as `name[key, key]`.
    pub fn address(&self, written: &str) -> Result<Address, Error> {
        let (name, keys) = match written.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
            Some((name, keys)) => (name, Some(keys)),
            None => (written, None),
        };
        let id = VariableId(self.index.variables.find(name)?);
        let mut address = Address { id, offset: 0, depth: 0 };

        for member in keys.into_iter().flat_map(|keys| keys.split(',')) {
            match self.kind_at(address) {
                Kind::Table { key, entry } => {
                    let index = self.member(*key, member.trim())?;
                    address.offset += (index * self.program.width(entry)) as u32;
                    address.depth += 1;
                }
                Kind::Keyed { .. } => {
                    let hint = "only scripts reach the entries of a table keyed by ints or \
                                emitters; send one in a command";
                    return Err(Error::UnknownName {
                        what: "variable".into(),
                        name: written.into(),
                        hint: Some(hint.into()),
                    });
                }
                _ => return Err(Error::unknown("variable", written, [name])),
            }
        }
        Ok(address)
    }

    /// The inverse of [`Self::address`].
    pub fn name_of(&self, address: Address) -> String {
        let variable = &self.program.variables[address.id.index()];
        let mut kind = &variable.kind;
        let mut offset = address.offset as usize;
        let mut keys = Vec::new();
        for _ in 0..address.depth {
            let Kind::Table { key, entry } = kind else { break };
            let width = self.program.width(entry);
            keys.push(&*self.members[key.index()][offset / width]);
            kind = entry;
            offset %= width;
        }

        if keys.is_empty() {
            return variable.name.clone();
        }
        format!("{}[{}]", variable.name, keys.join(", "))
    }

    pub fn kind_at(&self, address: Address) -> &Kind {
        let mut kind = &self.program.variables[address.id.index()].kind;
        for _ in 0..address.depth {
            if let Kind::Table { entry, .. } = kind {
                kind = entry;
            }
        }
        kind
    }

    /// Lists the variables that a game can reach. A table of single values is listed entry by
    /// entry, as in `target[combat]`.
    pub fn plain_variables(&self) -> Vec<(String, &Kind)> {
        let mut all = Vec::new();
        for (variable, &is_retired) in self.program.variables.iter().zip(&self.retired_variables) {
            if is_retired || !is_public(&variable.name) {
                continue;
            }
            match &variable.kind {
                Kind::Voice => {}
                Kind::Table { key, entry }
                    if self.program.width(entry) == 1 && **entry != Kind::Voice =>
                {
                    for member in &self.members[key.index()] {
                        all.push((format!("{}[{member}]", variable.name), &**entry));
                    }
                }
                kind => all.push((variable.name.clone(), kind)),
            }
        }
        all
    }

    /// Whether a reload has deleted a variable, or has given it another type and so another id.
    #[inline]
    pub fn is_retired(&self, id: VariableId) -> bool {
        self.retired_variables[id.index()]
    }

    /// The new address of a variable to which a reload has given another type. The result is `None`
    /// if the variable has not moved, or has been deleted.
    pub fn moved(&self, address: Address) -> Option<Address> {
        if !self.is_retired(address.id) {
            return None;
        }
        self.address(&self.name_of(address)).ok()
    }

    pub fn slot_holds_emitter(&self, is_global: bool, slot: u32) -> bool {
        self.emitter_slots[usize::from(is_global)].get(slot as usize) == Some(&true)
    }
}
