//! Remembers the suggestions for unknown names, because finding one compares every known name.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::{Error, Name};

/// A game that makes up more wrong names than this gets no suggestions for the rest.
const MAX_REMEMBERED: usize = 256;

#[derive(Default)]
pub(super) struct UnknownNames(Mutex<FxHashMap<(&'static str, Name), Error>>);

impl UnknownNames {
    /// Does what [`Error::unknown`] does, but looks at `known` only the first time.
    pub fn error<'a>(
        &self,
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        let mut errors = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (what, name.into());
        if errors.len() >= MAX_REMEMBERED && !errors.contains_key(&key) {
            return Error::unknown(what, name, []);
        }
        errors.entry(key).or_insert_with(|| Error::unknown(what, name, known)).clone()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn known_names_are_searched_once_for_a_name_and_only_for_so_many_names() {
        let unknown = UnknownNames::default();
        let searches = Cell::new(0);
        let error = |name: &str| {
            let known = ["breathe"].into_iter().inspect(|_| searches.set(searches.get() + 1));
            unknown.error("sound", name, known).to_string()
        };
        for number in 0..2 * MAX_REMEMBERED {
            assert!(error("breath").ends_with("did you mean `breathe`?"));
            assert!(error(&format!("step_{number}")).starts_with("there is no sound `step_"));
        }
        assert_eq!(searches.get(), MAX_REMEMBERED);
    }
}
