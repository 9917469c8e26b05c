//! From the names that the game uses to the program's ids, and back.

mod lookups;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use spirant_vm::link::{Ids, Linker};
use spirant_vm::program::{Kind, Role};
use spirant_vm::*;

use crate::event::CommandNames;
use crate::{Error, Name};

/// A program with its names. They are shared, so that an event copies no text.
pub(crate) struct Catalogue {
    pub program: Arc<Verified>,
    pub files: Vec<Name>,
    pub sounds: Vec<Name>,
    pub takes: Vec<Name>,
    pub audio: Vec<Name>,
    pub texts: Vec<Name>,
    /// By key, with the text that stands in for the others first.
    translations: HashMap<String, Vec<(LanguageId, Name)>>,
    pub buckets: Vec<Name>,
    pub curves: Vec<Name>,
    pub members: Vec<Vec<Name>>,
    pub commands: Vec<&'static CommandNames>,
    ids: HashMap<Section, HashMap<Name, u32>>,
    /// For each slot of an emitter's row, and of the world's.
    holds_emitter: [Vec<bool>; 2],
    /// For each variable and sound, whether a reload has left it to old code alone.
    retired_variables: Vec<bool>,
    retired_sounds: Vec<bool>,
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

fn shared<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<Name> {
    names.into_iter().map(|name| name.as_str().into()).collect()
}

/// Not a default or a bucket in place, whose names no script could declare, nor private to the library.
pub(crate) fn is_public(name: &str) -> bool {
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
        Kind::Table { key, entry } => program.enums[key.index()]
            .members
            .iter()
            .for_each(|_| mark_emitters(program, entry, marks)),
        _ => marks.resize(marks.len() + program.width(kind), *kind == Kind::Emitter),
    }
}

impl Catalogue {
    /// Only what the linker's units declare can be looked up. Without one, all can.
    pub fn new(program: &Arc<Verified>, linker: Option<&Linker>) -> Self {
        let retired = |table: fn(&Ids) -> &Vec<u32>, count: usize| {
            let declared = linker.map(|linker| linker.declared(table));
            Vec::from_iter(
                (0..count as u32)
                    .map(|id| declared.as_ref().is_some_and(|declared| !declared.contains(&id))),
            )
        };
        let sounds = shared(program.sounds.iter().map(|sound| &sound.name));
        let takes = shared(program.recordings.iter().map(|recording| &recording.name));
        let buckets = shared(program.buckets.iter().map(|bucket| &bucket.name));
        let short_names: HashSet<&str> = program.short_names.iter().map(String::as_str).collect();
        let short = |name: &str| {
            name.split_once('.')
                .filter(|_| short_names.contains(name))
                .map(|(_, short)| String::from(short))
        };
        let index = |names: &[Name], table: fn(&Ids) -> &Vec<u32>, role: Option<Role>| {
            let is_retired = retired(table, names.len());
            let is_wanted = |id: usize| {
                !is_retired[id] && role.is_none_or(|role| program.sounds[id].role == role)
            };
            let public = names
                .iter()
                .zip(0..)
                .filter(|&(name, id)| is_public(name) && is_wanted(id as usize));
            let spellings = |name: &Name| {
                [Some(name.clone()), short(name).map(Name::from)].into_iter().flatten()
            };
            public.flat_map(|(name, id)| spellings(name).map(move |name| (name, id))).collect()
        };
        let curves = shared(program.curves.iter().map(|curve| &curve.name));
        let variables = shared(program.variables.iter().map(|variable| &variable.name));
        let constants = shared(program.constants.iter().map(|constant| &constant.name));
        let buses = shared(program.buses.iter().map(|bus| &bus.name));
        let retired_takes = retired(|ids| &ids.recordings, takes.len());
        let ids = HashMap::from([
            (Section::Sound, index(&sounds, |ids| &ids.sounds, Some(Role::Sound))),
            (Section::Scene, index(&sounds, |ids| &ids.sounds, Some(Role::Scene))),
            (Section::Variable, index(&variables, |ids| &ids.variables, None)),
            (Section::Constant, index(&constants, |ids| &ids.constants, None)),
            (Section::Bucket, index(&buckets, |ids| &ids.buckets, None)),
            (Section::Bus, index(&buses, |ids| &ids.buses, None)),
            (Section::Curve, index(&curves, |ids| &ids.curves, None)),
            (
                Section::Take,
                takes
                    .iter()
                    .cloned()
                    .zip(0..)
                    .filter(|&(_, id)| !retired_takes[id as usize])
                    .collect(),
            ),
        ]);
        let mut holds_emitter = [Vec::new(), Vec::new()];
        for variable in &program.variables {
            mark_emitters(
                program,
                &variable.kind,
                &mut holds_emitter[usize::from(variable.global)],
            );
        }
        let command = |command: &program::Command| {
            CommandNames {
                command: command.name.clone(),
                short_name: short(&command.name),
                params: command.params.iter().map(|param| param.name.clone()).collect(),
            }
            .kept()
        };
        Self {
            program: program.clone(),
            retired_variables: retired(|ids| &ids.variables, variables.len()),
            retired_sounds: retired(|ids| &ids.sounds, sounds.len()),
            files: shared(&program.files),
            audio: shared(program.audio.iter().map(|audio| &audio.name)),
            texts: shared(&program.texts),
            translations: program
                .translations
                .iter()
                .map(|row| {
                    (
                        row.key.clone(),
                        row.texts
                            .iter()
                            .map(|(language, text)| (*language, text.as_str().into()))
                            .collect(),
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

    pub fn translate(&self, key: &str, language: LanguageId) -> Option<&Name> {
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
                    known.split_once('.').is_none_or(|(_, short)| {
                        ids.get(short) != ids.get(*known) || name.contains('.')
                    })
                }),
            )
        })
    }
}
