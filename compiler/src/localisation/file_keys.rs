//! Finds the key of the subtitle that a take's name stands for.

use rustc_hash::FxHashMap;

use super::{LANGUAGE, Localisation};
use crate::paths::fold_name;

pub struct KeyFinder<'a> {
    localisation: &'a Localisation,
    /// The keys by their folded forms. This is made when a name first differs from every key.
    folded: Option<FxHashMap<String, &'a str>>,
}

/// The folders and the stem of a path, without `{language}` and what joins it to a name.
pub fn key_parts(path: &str) -> Vec<String> {
    let has_extension = |(_, extension): &(&str, &str)| !extension.contains('/');
    let without_extension = path.rsplit_once('.').filter(has_extension).map_or(path, |it| it.0);
    let without_language = |part: &str| match part.split_once(LANGUAGE) {
        Some(("", after)) => after.trim_start_matches(['_', '-', '.', ' ']).to_string(),
        Some((before, after)) => {
            format!("{}{after}", before.trim_end_matches(['_', '-', '.', ' ']))
        }
        None => part.to_string(),
    };
    without_extension.split('/').map(without_language).filter(|part| !part.is_empty()).collect()
}

impl<'a> KeyFinder<'a> {
    pub fn new(localisation: &'a Localisation) -> Self {
        Self { localisation, folded: None }
    }

    /// The key is the file's stem, with as many of its folders before it as some key has. So two
    /// speakers' files of one name can have different keys.
    pub fn of_path(&mut self, path: &str) -> String {
        let parts = key_parts(path);
        let endings: Vec<String> = (0..parts.len()).map(|first| parts[first..].join("/")).collect();
        self.first_key(&endings)
    }

    pub fn of_label(&mut self, label: &str) -> String {
        self.first_key(&[label.into()])
    }

    /// Returns the last name if none is a key. As in paths, letter case does not matter.
    fn first_key(&mut self, names: &[String]) -> String {
        if let Some(key) = names.iter().find(|name| self.localisation.has_key(name)) {
            return key.clone();
        }
        let keys = self.localisation.rows.iter().map(|row| row.key.as_str());
        let folded =
            self.folded.get_or_insert_with(|| keys.map(|it| (fold_name(it), it)).collect());
        let key = names.iter().find_map(|name| folded.get(&fold_name(name)).copied());
        key.or(names.last().map(String::as_str)).unwrap_or_default().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_language_is_no_part_of_a_key() {
        assert_eq!(key_parts("vo/{language}/guard/idle_1.wav"), ["vo", "guard", "idle_1"]);
        assert_eq!(key_parts("v1.2/hello_{language}.ogg"), ["v1.2", "hello"]);
        assert_eq!(key_parts("{language}-hello.wav"), ["hello"]);
    }
}
