//! From the names that the game uses to the program's ids, and back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use spirant_vm::program::{Kind, Role, Unit};
use spirant_vm::*;

use super::{Bank, TestInfo};
use crate::event::CommandNames;
use crate::handles::Address;
use crate::{Error, Place, ValueKind};

/// Names are shared, so that an event copies no text.
pub(crate) struct Names {
    pub files: Vec<Arc<str>>,
    pub sounds: Vec<Arc<str>>,
    pub takes: Vec<Arc<str>>,
    pub audio: Vec<Arc<str>>,
    pub texts: Vec<Arc<str>>,
    /// By key, with the text that stands in for the others first.
    translations: HashMap<String, Vec<(LanguageId, Arc<str>)>>,
    pub buckets: Vec<Arc<str>>,
    pub curves: Vec<Arc<str>>,
    pub members: Vec<Vec<Arc<str>>>,
    pub commands: Vec<Arc<CommandNames>>,
    ids: HashMap<Section, HashMap<Arc<str>, u32>>,
    /// For each slot of an emitter's row, and of the world's.
    holds_emitter: [Vec<bool>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section {
    Sound,
    Scene,
    Variable,
    Constant,
    Bucket,
    Bus,
    Curve,
    Take,
}

fn shared<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<Arc<str>> {
    names.into_iter().map(|name| name.as_str().into()).collect()
}

/// Not a default or a bucket in place, whose names no script could declare, nor private to the library.
pub(super) fn is_public(name: &str) -> bool {
    !name.contains(['(', '#', '=']) && !name.contains("._")
}

fn mark_emitters(program: &Program, kind: &Kind, marks: &mut Vec<bool>) {
    match kind {
        Kind::Record(id) => {
            marks.push(false);
            program.records[id.index()]
                .fields
                .iter()
                .for_each(|field| mark_emitters(program, &field.kind, marks));
        }
        Kind::Table { key, entry } => {
            program.enums[key.index()].members.iter().for_each(|_| mark_emitters(program, entry, marks))
        }
        _ => marks.resize(marks.len() + program.width(kind), *kind == Kind::Emitter),
    }
}

impl Names {
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only the compiler makes banks"))]
    pub(super) fn new(program: &Program) -> Self {
        let sounds = shared(program.sounds.iter().map(|sound| &sound.name));
        let takes = shared(program.recordings.iter().map(|recording| &recording.name));
        let buckets = shared(program.buckets.iter().map(|bucket| &bucket.name));
        let short_names: HashSet<&str> = program.short_names.iter().map(String::as_str).collect();
        let short = |name: &str| {
            name.split_once('.').filter(|_| short_names.contains(name)).map(|(_, short)| String::from(short))
        };
        let index = |names: &[Arc<str>], wanted: &dyn Fn(usize) -> bool| {
            let public = names.iter().zip(0..).filter(|&(name, id)| is_public(name) && wanted(id as usize));
            public
                .flat_map(|(name, id)| {
                    [Some(name.clone()), short(name).map(Arc::from)]
                        .into_iter()
                        .flatten()
                        .map(move |name| (name, id))
                })
                .collect()
        };
        let curves = shared(program.curves.iter().map(|curve| &curve.name));
        let ids = HashMap::from([
            (Section::Sound, index(&sounds, &|id| program.sounds[id].role == Role::Sound)),
            (Section::Scene, index(&sounds, &|id| program.sounds[id].role == Role::Scene)),
            (
                Section::Variable,
                index(&shared(program.variables.iter().map(|variable| &variable.name)), &|_| true),
            ),
            (
                Section::Constant,
                index(&shared(program.constants.iter().map(|constant| &constant.name)), &|_| true),
            ),
            (Section::Bucket, index(&buckets, &|_| true)),
            (Section::Bus, index(&shared(program.buses.iter().map(|bus| &bus.name)), &|_| true)),
            (Section::Curve, index(&curves, &|_| true)),
            (Section::Take, takes.iter().cloned().zip(0..).collect()),
        ]);
        let mut holds_emitter = [Vec::new(), Vec::new()];
        for variable in &program.variables {
            mark_emitters(program, &variable.kind, &mut holds_emitter[usize::from(variable.global)]);
        }
        let command = |command: &program::Command| {
            CommandNames {
                command: command.name.clone(),
                short_name: short(&command.name),
                params: command.params.iter().map(|param| param.name.clone()).collect(),
            }
            .into()
        };
        Self {
            files: shared(&program.files),
            audio: shared(program.audio.iter().map(|audio| &audio.name)),
            texts: shared(&program.texts),
            translations: program
                .translations
                .iter()
                .map(|row| {
                    (
                        row.key.clone(),
                        row.texts.iter().map(|(language, text)| (*language, text.as_str().into())).collect(),
                    )
                })
                .collect(),
            curves,
            members: program.enums.iter().map(|listed| shared(&listed.members)).collect(),
            commands: program.commands.iter().map(command).collect(),
            sounds,
            takes,
            buckets,
            ids,
            holds_emitter,
        }
    }

    pub fn translate(&self, key: &str, language: LanguageId) -> Option<&Arc<str>> {
        let texts = self.translations.get(key)?;
        texts.iter().find(|(known, _)| *known == language).or(texts.first()).map(|(_, text)| text)
    }

    fn id(&self, section: Section, what: &str, name: &str) -> Result<u32, Error> {
        let ids = &self.ids[&section];
        ids.get(name).copied().ok_or_else(|| {
            Error::unknown(
                what,
                name,
                ids.keys().map(|known| &**known).filter(|known| {
                    known
                        .split_once('.')
                        .is_none_or(|(_, short)| ids.get(short) != ids.get(*known) || name.contains('.'))
                }),
            )
        })
    }
}

impl Bank {
    pub(crate) fn sound(&self, name: &str, role: Role) -> Result<SoundId, Error> {
        let (section, what) =
            if role == Role::Sound { (Section::Sound, "sound") } else { (Section::Scene, "scene") };
        self.names().id(section, what, name).map(SoundId)
    }

    pub(super) fn tests_by_id(&self) -> impl Iterator<Item = (SoundId, TestInfo)> {
        let tests =
            (0..).map(SoundId).zip(&self.program().sounds).filter(|(_, sound)| sound.role == Role::Test);
        // A routine's last instruction has the place of its name.
        tests.map(|(id, test)| {
            (
                id,
                TestInfo {
                    name: test.name.clone(),
                    place: self.place(self.program().functions[test.body.index()].end - 1),
                },
            )
        })
    }

    pub(crate) fn test(&self, wanted: &TestInfo) -> Result<SoundId, Error> {
        let found = self
            .tests_by_id()
            .find(|(_, test)| (&test.name, &test.place.file) == (&wanted.name, &wanted.place.file));
        found
            .map(|(id, _)| id)
            .ok_or_else(|| Error::unknown("test", &wanted.name, self.with_role(Role::Test)))
    }

    pub(crate) fn language(&self, code: &str) -> Result<LanguageId, Error> {
        let found = self.languages().position(|known| program::is_same_language(known, code));
        found
            .map(|index| LanguageId(index as u32))
            .ok_or_else(|| Error::unknown("language", code, self.languages()))
    }

    pub(crate) fn bucket(&self, name: &str) -> Result<BucketId, Error> {
        self.names().id(Section::Bucket, "bucket", name).map(BucketId)
    }

    pub(crate) fn bus(&self, name: &str) -> Result<BusId, Error> {
        self.names().id(Section::Bus, "bus", name).map(BusId)
    }

    pub(crate) fn curve(&self, name: &str) -> Result<CurveId, Error> {
        self.names().id(Section::Curve, "curve", name).map(CurveId)
    }

    /// The name without its module, if that reaches it.
    #[cfg(feature = "compiler")]
    pub(crate) fn shortest<'a>(&self, name: &'a str) -> &'a str {
        name.split_once('.')
            .filter(|_| self.program().short_names.iter().any(|known| known == name))
            .map_or(name, |(_, short)| short)
    }

    pub(crate) fn take(&self, path: &str) -> Result<RecordingId, Error> {
        self.names().id(Section::Take, "take", &path.replace('\\', "/")).map(RecordingId)
    }

    pub(crate) fn constant(&self, name: &str) -> Option<ConstantId> {
        self.names().ids[&Section::Constant].get(name).copied().map(ConstantId)
    }

    pub(crate) fn member(&self, id: EnumId, name: &str) -> Result<usize, Error> {
        let listed = &self.program().enums[id.index()];
        let is_own = |owner: &str| {
            listed.name == owner || listed.name.split_once('.').is_some_and(|(_, short)| short == owner)
        };
        let bare = name.rsplit_once('.').filter(|(owner, _)| is_own(owner)).map_or(name, |(_, bare)| bare);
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
    pub(crate) fn address(&self, written: &str) -> Result<Address, Error> {
        let (name, keys) = written
            .strip_suffix(']')
            .and_then(|rest| rest.split_once('['))
            .map_or((written, None), |(name, keys)| (name, Some(keys)));
        let mut address = Address {
            id: VariableId(self.names().id(Section::Variable, "variable", name)?),
            offset: 0,
            depth: 0,
        };
        for member in keys.into_iter().flat_map(|keys| keys.split(',')) {
            let Kind::Table { key, entry } = self.kind_at(address) else {
                return Err(Error::unknown("variable", written, [name]));
            };
            address.offset += (self.member(*key, member.trim())? * self.program().width(entry)) as u32;
            address.depth += 1;
        }
        Ok(address)
    }

    pub(crate) fn kind_at(&self, address: Address) -> &Kind {
        let whole = &self.program().variables[address.id.index()].kind;
        (0..address.depth)
            .fold(whole, |kind, _| if let Kind::Table { entry, .. } = kind { entry } else { kind })
    }

    pub(crate) fn slot_holds_emitter(&self, is_global: bool, slot: u32) -> bool {
        self.names().holds_emitter[usize::from(is_global)].get(slot as usize) == Some(&true)
    }

    pub(crate) fn place(&self, instruction: u32) -> Place {
        let compiled = self.program().places[instruction as usize];
        Place {
            file: self.names().files[compiled.file as usize].clone(),
            line: compiled.line,
            column: compiled.column,
            compiled,
        }
    }

    pub(crate) fn value_kind(&self, kind: &Kind) -> ValueKind {
        match kind {
            Kind::Bool => ValueKind::Bool,
            Kind::Int => ValueKind::Int,
            Kind::Measure(Unit::Number) => ValueKind::Number,
            Kind::Measure(Unit::Time) => ValueKind::Time,
            Kind::Measure(Unit::Gain) => ValueKind::Gain,
            Kind::Measure(Unit::Pitch) => ValueKind::Pitch,
            Kind::Measure(Unit::Freq) => ValueKind::Freq,
            Kind::Enum(id) => ValueKind::Enum(self.program().enums[id.index()].members.clone()),
            Kind::Take => ValueKind::Take,
            Kind::Bucket => ValueKind::Bucket,
            Kind::Curve { .. } => ValueKind::Curve,
            Kind::Sound => ValueKind::Sound,
            Kind::Voice => ValueKind::Voice,
            Kind::Emitter => ValueKind::Emitter,
            Kind::Record(_) => ValueKind::Record,
            Kind::Table { .. } => ValueKind::Table,
        }
    }

    /// What the game must pass for it.
    pub(crate) fn describe(&self, kind: &Kind) -> String {
        let name = self.program().kind_name(kind);
        match kind {
            Kind::Bool => "true or false".into(),
            Kind::Int => "a whole number".into(),
            Kind::Measure(Unit::Number) => "a finite number".into(),
            Kind::Measure(unit) => format!("a {name}, as a finite number of {}", unit.suffix()),
            Kind::Enum(_) => format!("a member of `{name}`"),
            Kind::Emitter => "an emitter".into(),
            Kind::Voice => "a voice, which only scripts hold".into(),
            Kind::Record(_) | Kind::Table { .. } => format!("the name of a constant of the type `{name}`"),
            _ => format!("the name of a {name}"),
        }
    }
}
