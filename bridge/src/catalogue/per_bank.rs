//! The names that each bank has for itself: the keys of its strings, and the paths of its takes.
//!
//! Two levels may use one such name for different things. A lookup then goes by whose sound, take
//! or variable it is for.

use std::collections::HashMap;

use spirant_vm::linker::{Ids, Linker};
use spirant_vm::{AudioId, LanguageId, Program, RecordingId, SoundId, VariableId};

use crate::{Error, Name};

/// What a lookup is for.
#[derive(Clone, Copy)]
pub(crate) enum User {
    Sound(SoundId),
    Variable(VariableId),
    Audio(AudioId),
}

/// The texts of one key. The first stands in for a language that has none.
type Texts = Vec<(LanguageId, Name)>;
/// What one name means in each bank that has it, with the index of the bank. The newest is last.
type Meanings<T> = Vec<(usize, T)>;

pub(super) struct PerBank {
    strings: HashMap<String, Meanings<Texts>>,
    takes: HashMap<Name, Meanings<RecordingId>>,
    /// What each bank declares. It is empty unless some name has two meanings.
    banks: Vec<Declared>,
}

/// The sorted ids that one bank has in the linked program.
struct Declared {
    sounds: Vec<u32>,
    variables: Vec<u32>,
    audio: Vec<u32>,
}

impl Declared {
    fn of(ids: &Ids) -> Self {
        let [sounds, variables, audio] = [&ids.sounds, &ids.variables, &ids.audio].map(|ids| {
            let mut sorted = ids.clone();
            sorted.sort_unstable();
            sorted
        });
        Self { sounds, variables, audio }
    }

    fn has(&self, user: User) -> bool {
        let (ids, id) = match user {
            User::Sound(id) => (&self.sounds, id.0),
            User::Variable(id) => (&self.variables, id.0),
            User::Audio(id) => (&self.audio, id.0),
        };
        ids.binary_search(&id).is_ok()
    }
}

impl PerBank {
    /// Without a linker, `program` is the only bank.
    pub fn new(program: &Program, linker: Option<&Linker>) -> Self {
        let mut names = Self { strings: HashMap::new(), takes: HashMap::new(), banks: Vec::new() };
        let Some(linker) = linker else {
            names.add_bank(0, program, &Ids::identity(program));
            return names;
        };
        for (bank, (program, ids)) in linker.unit_programs().enumerate() {
            names.add_bank(bank, program, ids);
        }
        if names.strings.values().any(|texts| differ(texts))
            || names.takes.values().any(|takes| differ(takes))
        {
            names.banks = linker.unit_programs().map(|(_, ids)| Declared::of(ids)).collect();
        }
        names
    }

    fn add_bank(&mut self, bank: usize, program: &Program, ids: &Ids) {
        for row in program.translations.iter() {
            let linked = |(language, text): (LanguageId, &str)| {
                (LanguageId(ids.languages[language.index()]), text.into())
            };
            let texts = row.texts().map(linked).collect();
            self.strings.entry(row.key().into()).or_default().push((bank, texts));
        }
        for (recording, &id) in program.recordings.iter().zip(&ids.recordings) {
            let path = recording.name.as_str().into();
            self.takes.entry(path).or_default().push((bank, RecordingId(id)));
        }
    }

    /// Narrows a name's meanings down to those of the banks that declare each of `users` in turn,
    /// unless that would leave none.
    fn narrow<'a, T>(&self, meanings: &'a Meanings<T>, users: &[User]) -> Vec<&'a (usize, T)> {
        let mut left: Vec<_> = meanings.iter().collect();
        for &user in users {
            let is_its = |(bank, _): &&(usize, T)| self.banks[*bank].has(user);
            if left.iter().any(is_its) {
                left.retain(is_its);
            }
        }
        left
    }

    /// Returns a key's text, from the newest bank of those that `users` point to.
    pub fn text(&self, key: &str, language: LanguageId, users: &[User]) -> Option<&Name> {
        let meanings = self.strings.get(key)?;
        let (_, texts) =
            if differ(meanings) { self.narrow(meanings, users).pop()? } else { meanings.last()? };
        let (_, text) = texts.iter().find(|(known, _)| *known == language).or(texts.first())?;
        Some(text)
    }

    /// Finds a take by its path. It is an error if `user` does not tell which bank's is meant.
    pub fn take(&self, path: &str, user: User) -> Result<RecordingId, Error> {
        let Some(meanings) = self.takes.get(path) else {
            return Err(Error::unknown("take", path, self.takes.keys().map(|known| &**known)));
        };
        if !differ(meanings) {
            return Ok(meanings[0].1);
        }
        let left: Meanings<_> = self.narrow(meanings, &[user]).into_iter().copied().collect();
        if differ(&left) {
            let hint = "several of the engine's banks have a different take at that path; rename \
                        one, or give it to a sound that only its own bank declares";
            let what = "single take".into();
            return Err(Error::UnknownName { what, name: path.into(), hint: Some(hint.into()) });
        }
        Ok(left[0].1)
    }
}

fn differ<T: PartialEq>(meanings: &[(usize, T)]) -> bool {
    meanings.windows(2).any(|pair| pair[0].1 != pair[1].1)
}
