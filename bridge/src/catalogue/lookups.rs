//! Finding things by name, with an error that suggests the nearest.

use spirant_vm::program::{Kind, Role, Unit};
use spirant_vm::*;

use super::{Catalogue, Section};
use crate::handles::Address;
use crate::{Error, Place, TestInfo, ValueKind};

impl Catalogue {
    pub fn sound(&self, name: &str, role: Role) -> Result<SoundId, Error> {
        let (section, what) =
            if role == Role::Sound { (Section::Sound, "sound") } else { (Section::Scene, "scene") };
        self.id(section, what, name).map(SoundId).map_err(|error| match error {
            Error::UnknownName { what, name, hint: None } if role == Role::Scene => {
                let hint = "there are no scenes here, and a built bank never holds any".into();
                Error::UnknownName { what, name, hint: Some(hint) }
            }
            other => other,
        })
    }

    pub fn tests_by_id(&self) -> impl Iterator<Item = (SoundId, TestInfo)> {
        let tests = (0..)
            .map(SoundId)
            .zip(&self.program.sounds)
            .filter(|(id, sound)| sound.role == Role::Test && !self.retired_sounds[id.index()]);
        // A routine's last instruction has the place of its name.
        tests.map(|(id, test)| {
            (
                id,
                TestInfo {
                    name: test.name.clone(),
                    place: self.place(self.program.functions[test.body.index()].end - 1),
                },
            )
        })
    }

    pub fn test(&self, wanted: &TestInfo) -> Result<SoundId, Error> {
        let found = self
            .tests_by_id()
            .find(|(_, test)| (&test.name, &test.place.file) == (&wanted.name, &wanted.place.file));
        found.map(|(id, _)| id).ok_or_else(|| {
            Error::unknown(
                "test",
                &wanted.name,
                self.tests_by_id().map(|(id, _)| &*self.sounds[id.index()]),
            )
        })
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.program.languages.iter().map(String::as_str)
    }

    pub fn language(&self, code: &str) -> Result<LanguageId, Error> {
        let found = self
            .languages()
            .position(|known| program::folded_language(known) == program::folded_language(code));
        found
            .map(|index| LanguageId(index as u32))
            .ok_or_else(|| Error::unknown("language", code, self.languages()))
    }

    pub fn bucket(&self, name: &str) -> Result<BucketId, Error> {
        self.id(Section::Bucket, "bucket", name).map(BucketId)
    }

    pub fn bus(&self, name: &str) -> Result<BusId, Error> {
        self.id(Section::Bus, "bus", name).map(BusId)
    }

    pub fn curve(&self, name: &str) -> Result<CurveId, Error> {
        self.id(Section::Curve, "curve", name).map(CurveId)
    }

    /// The name without its module, if that reaches it.
    #[cfg(feature = "compiler")]
    pub fn shortest<'a>(&self, name: &'a str) -> &'a str {
        name.split_once('.')
            .filter(|_| self.program.short_names.iter().any(|known| known == name))
            .map_or(name, |(_, short)| short)
    }

    pub fn take(&self, path: &str) -> Result<RecordingId, Error> {
        self.id(Section::Take, "take", &path.replace('\\', "/")).map(RecordingId)
    }

    pub fn constant(&self, name: &str) -> Option<ConstantId> {
        self.ids[&Section::Constant].get(name).copied().map(ConstantId)
    }

    pub fn member(&self, id: EnumId, name: &str) -> Result<usize, Error> {
        let listed = &self.program.enums[id.index()];
        let is_own = |owner: &str| {
            listed.name == owner
                || listed.name.split_once('.').is_some_and(|(_, short)| short == owner)
        };
        let bare =
            name.rsplit_once('.').filter(|(owner, _)| is_own(owner)).map_or(name, |(_, bare)| bare);
        let found = listed.members.iter().position(|member| member == bare);
        found.ok_or_else(|| {
            Error::unknown(
                &format!("`{}` called", listed.name),
                name,
                listed.members.iter().map(String::as_str),
            )
        })
    }

    /// Of `name` or `name[key, key]`.
    pub fn address(&self, written: &str) -> Result<Address, Error> {
        let (name, keys) = written
            .strip_suffix(']')
            .and_then(|rest| rest.split_once('['))
            .map_or((written, None), |(name, keys)| (name, Some(keys)));
        let mut address = Address {
            id: VariableId(self.id(Section::Variable, "variable", name)?),
            offset: 0,
            depth: 0,
        };
        for member in keys.into_iter().flat_map(|keys| keys.split(',')) {
            if let Kind::Keyed { .. } = self.kind_at(address) {
                let hint = Some("only scripts reach the entries of a table keyed by ints or emitters; send one in a command".into());
                return Err(Error::UnknownName {
                    what: "variable".into(),
                    name: written.into(),
                    hint,
                });
            }
            let Kind::Table { key, entry } = self.kind_at(address) else {
                return Err(Error::unknown("variable", written, [name]));
            };
            address.offset +=
                (self.member(*key, member.trim())? * self.program.width(entry)) as u32;
            address.depth += 1;
        }
        Ok(address)
    }

    /// Those that a game can reach, with each entry of a table of single values apart, as `target[combat]`.
    pub fn plain_variables(&self) -> Vec<(String, &Kind)> {
        let mut all = Vec::new();
        for (id, variable) in self.program.variables.iter().enumerate() {
            match &variable.kind {
                _ if self.retired_variables[id] || !super::is_public(&variable.name) => {}
                Kind::Voice => {}
                Kind::Table { key, entry }
                    if self.program.width(entry) == 1 && **entry != Kind::Voice =>
                {
                    all.extend(
                        self.members[key.index()]
                            .iter()
                            .map(|member| (format!("{}[{member}]", variable.name), &**entry)),
                    );
                }
                kind => all.push((variable.name.clone(), kind)),
            }
        }
        all
    }

    /// As [`Self::address`] reads it.
    pub fn written(&self, address: Address) -> String {
        let variable = &self.program.variables[address.id.index()];
        let (mut kind, mut offset, mut keys) =
            (&variable.kind, address.offset as usize, Vec::new());
        while keys.len() < address.depth.into()
            && let Kind::Table { key, entry } = kind
        {
            let width = self.program.width(entry);
            keys.push(&*self.members[key.index()][offset / width]);
            (kind, offset) = (entry, offset % width);
        }
        if keys.is_empty() {
            variable.name.clone()
        } else {
            format!("{}[{}]", variable.name, keys.join(", "))
        }
    }

    #[inline]
    pub fn is_retired(&self, id: VariableId) -> bool {
        self.retired_variables[id.index()]
    }

    /// Where a variable is now that a reload has given another type. `None` if it has not moved, or is gone.
    pub fn moved(&self, address: Address) -> Option<Address> {
        self.is_retired(address.id).then(|| self.address(&self.written(address)).ok())?
    }

    pub fn kind_at(&self, address: Address) -> &Kind {
        let whole = &self.program.variables[address.id.index()].kind;
        (0..address.depth)
            .fold(whole, |kind, _| if let Kind::Table { entry, .. } = kind { entry } else { kind })
    }

    pub fn slot_holds_emitter(&self, is_global: bool, slot: u32) -> bool {
        self.holds_emitter[usize::from(is_global)].get(slot as usize) == Some(&true)
    }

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
        match kind {
            Kind::Bool => ValueKind::Bool,
            Kind::Int => ValueKind::Int,
            Kind::Measure(Unit::Number) => ValueKind::Number,
            Kind::Measure(Unit::Time) => ValueKind::Time,
            Kind::Measure(Unit::Gain) => ValueKind::Gain,
            Kind::Measure(Unit::Pitch) => ValueKind::Pitch,
            Kind::Measure(Unit::Freq) => ValueKind::Freq,
            Kind::Enum(id) => ValueKind::Enum(self.program.enums[id.index()].members.clone()),
            Kind::Take => ValueKind::Take,
            Kind::Bucket => ValueKind::Bucket,
            Kind::Curve { .. } => ValueKind::Curve,
            Kind::Sound => ValueKind::Sound,
            Kind::Voice => ValueKind::Voice,
            Kind::Emitter => ValueKind::Emitter,
            Kind::Record(_) => ValueKind::Record,
            Kind::Table { .. } | Kind::Keyed { .. } => ValueKind::Table,
        }
    }

    /// What the game must pass for it.
    pub fn describe(&self, kind: &Kind) -> String {
        let name = self.program.kind_name(kind);
        match kind {
            Kind::Bool => "true or false".into(),
            Kind::Int => "a whole number".into(),
            Kind::Measure(Unit::Number) => "a finite number".into(),
            Kind::Measure(unit) => format!("a {name}, as a finite number of {}", unit.suffix()),
            Kind::Enum(_) => format!("a member of `{name}`"),
            Kind::Emitter => "an emitter".into(),
            Kind::Voice => "a voice, which only scripts hold".into(),
            Kind::Record(_) | Kind::Table { .. } | Kind::Keyed { .. } => {
                format!("the name of a constant of the type `{name}`")
            }
            _ => format!("the name of a {name}"),
        }
    }
}
