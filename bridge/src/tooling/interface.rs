//! The names and types through which a game reaches a bank.

use spirant_vm::program::{Kind, Param, Role};

use crate::Bank;
use crate::catalogue::is_public;

pub struct Interface {
    /// Each enum's name and its members.
    pub enums: Vec<(String, Vec<String>)>,
    /// Each entry of a table is a variable of its own here, as in `target[combat]`.
    pub variables: Vec<Item>,
    pub sounds: Vec<Signature>,
    pub commands: Vec<Signature>,
    pub buses: Vec<String>,
    /// The constants and buckets, which a game passes by name.
    pub assets: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int,
    Number,
    /// The enum at this index of [`Interface::enums`].
    Enum(usize),
    Emitter,
    Name,
}

pub struct Item {
    pub name: String,
    pub ty: Type,
    pub has_default: bool,
}

pub struct Signature {
    pub name: String,
    pub params: Vec<Item>,
}

fn item(name: &str, kind: &Kind, has_default: bool) -> Item {
    let ty = match kind {
        Kind::Bool => Type::Bool,
        Kind::Int => Type::Int,
        Kind::Measure(_) => Type::Number,
        Kind::Enum(id) => Type::Enum(id.index()),
        Kind::Emitter => Type::Emitter,
        _ => Type::Name,
    };
    Item { name: name.into(), ty, has_default }
}

impl Interface {
    pub fn of(bank: &Bank) -> Self {
        let program = bank.program();
        let signature = |name: &String, params: &[Param]| Signature {
            name: name.clone(),
            params: params
                .iter()
                .map(|param| item(&param.name, &param.kind, param.default.is_some()))
                .collect(),
        };
        let variables = bank
            .catalogue()
            .plain_variables()
            .into_iter()
            .map(|(name, kind)| item(&name, kind, false))
            .collect();
        let sounds = program
            .sounds
            .iter()
            .filter(|sound| sound.role == Role::Sound && is_public(&sound.name));
        let assets = program
            .constants
            .iter()
            .map(|constant| &constant.name)
            .chain(program.buckets.iter().map(|bucket| &bucket.name));
        Self {
            enums: program
                .enums
                .iter()
                .filter(|own| own.is_declared())
                .map(|declared| (declared.name.clone(), declared.members.clone()))
                .collect(),
            variables,
            sounds: sounds.map(|sound| signature(&sound.name, &sound.params)).collect(),
            commands: program
                .commands
                .iter()
                .map(|command| signature(&command.name, &command.params))
                .collect(),
            buses: program.buses.iter().map(|bus| bus.name.clone()).collect(),
            assets: assets.filter(|name| is_public(name)).cloned().collect(),
        }
    }
}
