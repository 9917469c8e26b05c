//! Recognises the language that a column's heading names. The languages are those of ISO 639.

use std::collections::HashMap;
use std::sync::LazyLock;

use isolang::Language;

/// The scripts that games' language codes name, as in `zh-Hant`.
const SCRIPTS: [&str; 5] = ["hans", "hant", "latn", "cyrl", "arab"];

/// A name of this length, such as `Klingon`, is unlikely to be an everyday word as well.
const MIN_DISTINCT_NAME_BYTES: usize = 7;

/// The languages by their names in lower case, both in English and in themselves.
static NAMES: LazyLock<HashMap<String, Language>> = LazyLock::new(|| {
    let mut names = HashMap::new();
    let is_distinct = |language: &Language| {
        is_widely_written(*language) || language.to_name().len() >= MIN_DISTINCT_NAME_BYTES
    };
    for language in isolang::languages().filter(is_distinct) {
        // An entry may list several names, and add their transcriptions in brackets.
        let own_names = language.to_autonym().unwrap_or_default().split(',');
        for name in own_names.chain([language.to_name()]) {
            let name = name.split(['(', '\u{200e}']).next().unwrap_or_default();
            names.insert(name.trim().to_lowercase(), language);
        }
    }
    // The standard's "Modern Greek" and "Norwegian Bokmål" usually go by their last words.
    for language in isolang::languages().filter(|language| language.to_639_1().is_some()) {
        let last_word = language.to_name().rsplit(' ').next().unwrap_or_default();
        names.entry(last_word.to_lowercase()).or_insert(language);
    }
    names.remove("");
    names
});

/// The standard has thousands of small languages, with names such as `Label` and codes such as
/// `age`. Those count only if the library knows what they call themselves.
fn is_widely_written(language: Language) -> bool {
    language.to_639_1().is_some() || language.to_autonym().is_some()
}

/// The language of a name such as `French`, `français` or `简体中文`.
pub fn by_name(name: &str) -> Option<Language> {
    let name = name.trim().to_lowercase();
    // Chinese puts no space between the name and the word that narrows it down.
    let name = if name.ends_with("中文") { "中文" } else { &name };
    NAMES.get(name).copied()
}

/// The language of a code such as `fr`, `fra`, `pt_BR` or `zh-Hant`. A private code, such as
/// `x-pirate`, gives [`Language::Und`].
pub fn by_code(code: &str) -> Option<Language> {
    let lower = code.to_ascii_lowercase();
    let parts: Vec<&str> = lower.split(['-', '_']).collect();
    let is_well_formed =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !parts.iter().all(is_well_formed) {
        return None;
    }

    match parts[..] {
        ["x", _, ..] => Some(Language::Und),
        // With `_`, any other second part is more likely a programmer's name, such as `is_final`.
        [_, second, ..] if code.contains('_') && !is_region_or_script(second) => None,
        // Many words of three letters are the code of something, as `mod` and `age` are.
        [first, ..] if first.len() == 3 => {
            let is_lower_case = code.starts_with(first);
            Language::from_639_3(first).filter(|&language| {
                language.to_639_1().is_some() || (is_lower_case && is_widely_written(language))
            })
        }
        _ => Language::from_639_1(parts[0]),
    }
}

fn is_region_or_script(part: &str) -> bool {
    part.len() == 2 || part.bytes().all(|byte| byte.is_ascii_digit()) || SCRIPTS.contains(&part)
}

/// Splits a heading such as Unity's `Chinese (Simplified)(zh-Hans)` into its name and its code.
pub fn name_and_code(heading: &str) -> Option<(&str, &str)> {
    let (name, code) = heading.strip_suffix(')')?.rsplit_once('(')?;
    // A region stands out by its capitals: the end of `English (UK)` is not the code of Ukrainian.
    let is_region = name.contains(char::is_lowercase) && !code.contains(char::is_lowercase);
    (!is_region && by_code(code).is_some()).then(|| (name.trim(), code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_known_in_english_and_in_itself() {
        for name in ["French", "FRENCH", "Français"] {
            assert_eq!(by_name(name), Some(Language::Fra), "{name}");
        }
        assert_eq!(by_name("Greek"), Some(Language::Ell));
        assert_eq!(by_name("日本語"), Some(Language::Jpn));
        assert_eq!(by_name("繁體中文"), Some(Language::Zho));
        assert_eq!(by_name("Filipino"), Some(Language::Fil));
        assert_eq!(by_name("Klingon"), Some(Language::Tlh));
        for name in ["", "Label", "Male", "Scene"] {
            assert_eq!(by_name(name), None, "{name}");
        }
    }

    #[test]
    fn a_code_may_have_a_region_or_a_script() {
        for code in ["zh", "ZH", "zho", "zh_CN", "zh-Hant", "zh_Hans_CN"] {
            assert_eq!(by_code(code), Some(Language::Zho), "{code}");
        }
        assert_eq!(by_code("es_419"), Some(Language::Spa));
        for code in ["", "x", "qq", "is_final", "Age", "en-", "en US"] {
            assert_eq!(by_code(code), None, "{code}");
        }
    }

    #[test]
    fn only_a_code_is_split_from_a_name() {
        let heading = "Chinese (Simplified)(zh-Hans)";
        assert_eq!(name_and_code(heading), Some(("Chinese (Simplified)", "zh-Hans")));
        assert_eq!(name_and_code("English (UK)"), None);
        assert_eq!(name_and_code("English (draft)"), None);
    }
}
