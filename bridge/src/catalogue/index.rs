//! The tables from the names that a game may use to the program's ids.

use std::collections::{HashMap, HashSet};

use spirant_vm::Program;
use spirant_vm::linker::{Ids, Linker};
use spirant_vm::program::Role;

use crate::{Error, Name};

/// Whether a game may use a name. The compiler's own names, for defaults and for buckets that are
/// written in place, hold characters that no script can declare. A library's private names begin
/// with `_`.
pub(crate) fn is_public(name: &str) -> bool {
    !name.contains(['(', '#', '=']) && !name.contains("._")
}

/// The names of one kind of declaration.
pub(super) struct NameTable {
    /// What an error calls this kind.
    what: &'static str,
    ids: HashMap<Name, u32>,
}

impl NameTable {
    pub fn get(&self, name: &str) -> Option<u32> {
        self.ids.get(name).copied()
    }

    /// Like [`Self::get`], with an error that suggests the nearest name.
    pub fn find(&self, name: &str) -> Result<u32, Error> {
        self.get(name).ok_or_else(|| {
            // Of a declaration's two spellings, the one with its module is only suggested if the
            // wrong name has a module too.
            let has_short_spelling = |known: &str| {
                known.split_once('.').is_some_and(|(_, short)| self.get(short) == self.get(known))
            };
            let known = self.ids.keys().map(|known| &**known);
            let suggested = known.filter(|known| name.contains('.') || !has_short_spelling(known));
            Error::unknown(self.what, name, suggested)
        })
    }
}

pub(super) struct NameIndex {
    pub sounds: NameTable,
    pub scenes: NameTable,
    pub variables: NameTable,
    pub constants: NameTable,
    pub buckets: NameTable,
    pub buses: NameTable,
    pub curves: NameTable,
}

/// Decides which of a program's declarations can be looked up, and under which names.
pub(super) struct Indexer<'a> {
    program: &'a Program,
    linker: Option<&'a Linker>,
    short_names: HashSet<&'a str>,
}

/// Picks one kind of declaration from the ids of a linked unit.
type IdList = fn(&Ids) -> &Vec<u32>;

impl<'a> Indexer<'a> {
    pub fn new(program: &'a Program, linker: Option<&'a Linker>) -> Self {
        let short_names = program.short_names.iter().map(String::as_str).collect();
        Self { program, linker, short_names }
    }

    /// A library's name without its module, if it answers to that too.
    pub fn short_name<'n>(&self, name: &'n str) -> Option<&'n str> {
        let (_, short) = name.split_once('.')?;
        self.short_names.contains(name).then_some(short)
    }

    /// Tells for each of `count` declarations whether it is retired: no bank declares it any more,
    /// and it is only kept for old code.
    pub fn retired(&self, list: IdList, count: usize) -> Vec<bool> {
        let Some(linker) = self.linker else { return vec![false; count] };
        let declared = linker.declared(list);
        (0..count as u32).map(|id| !declared.contains(&id)).collect()
    }

    pub fn index(&self) -> NameIndex {
        let program = self.program;
        let routines = |role| {
            let sounds = program.sounds.iter();
            sounds.map(move |sound| (sound.role == role).then_some(&sound.name))
        };
        let variables = program.variables.iter().map(|variable| Some(&variable.name));
        let constants = program.constants.iter().map(|constant| Some(&constant.name));
        let buckets = program.buckets.iter().map(|bucket| Some(&bucket.name));
        let buses = program.buses.iter().map(|bus| Some(&bus.name));
        let curves = program.curves.iter().map(|curve| Some(&curve.name));
        NameIndex {
            sounds: self.table("sound", routines(Role::Sound), |ids| &ids.sounds),
            scenes: self.table("scene", routines(Role::Scene), |ids| &ids.sounds),
            variables: self.table("variable", variables, |ids| &ids.variables),
            constants: self.table("constant", constants, |ids| &ids.constants),
            buckets: self.table("bucket", buckets, |ids| &ids.buckets),
            buses: self.table("bus", buses, |ids| &ids.buses),
            curves: self.table("curve", curves, |ids| &ids.curves),
        }
    }

    /// `names` has an item for each id, which is `None` if the id does not belong in the table.
    fn table(
        &self,
        what: &'static str,
        names: impl ExactSizeIterator<Item = Option<&'a String>>,
        list: IdList,
    ) -> NameTable {
        let retired = self.retired(list, names.len());
        let mut ids = HashMap::new();
        for (id, name) in (0..).zip(names) {
            let Some(name) = name.filter(|name| is_public(name) && !retired[id as usize]) else {
                continue;
            };
            ids.insert(name.as_str().into(), id);
            if let Some(short) = self.short_name(name) {
                ids.insert(short.into(), id);
            }
        }
        NameTable { what, ids }
    }
}
