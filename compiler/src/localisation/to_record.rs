//! The lines that a project has no take of yet.

use rustc_hash::FxHashSet;
use spirant_vm::program::Recording;
use spirant_vm::{LanguageId, Op, Program};
use wildmatch::WildMatch;

use super::file_keys::key_parts;
use super::{LANGUAGE, Language, Row};
use crate::index::{Index, SpokenPath};
use crate::paths::{fold_name, is_glob};

/// Each part is empty if the project does not tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineToRecord {
    pub speaker: String,
    pub language: String,
    pub key: String,
    pub text: String,
    /// Where the take is expected, from the project's root. It may be a glob.
    pub file: String,
}

struct Lister<'a> {
    program: &'a Program,
    index: &'a Index,
    lines: Vec<LineToRecord>,
}

/// Lists missing dubs, keys that nothing shows, and the empty entries of tables of lines. They are
/// sorted by speaker, language and key.
pub fn lines_to_record(program: &Program, index: &Index) -> Vec<LineToRecord> {
    let mut lister = Lister { program, index, lines: Vec::new() };
    let shown = shown_keys(program);
    let mut wanted_paths = FxHashSet::default();
    for row in index.localisation.rows.iter().filter(|row| !shown.contains(row.key.as_str())) {
        wanted_paths.extend(lister.add_unused_key(row));
    }
    for spoken in &index.spoken {
        for recording in &spoken.recordings {
            lister.add_missing_dubs(&program.recordings[recording.index()], spoken);
        }
        if spoken.recordings.is_empty() && !wanted_paths.contains(spoken.path.as_str()) {
            lister.add_in_each_language(&spoken.speaker, &[], &spoken.path, |_| true);
        }
    }

    let mut lines = lister.lines;
    lines.sort_by(|a, b| {
        let by_speaker = fold_name(&a.speaker).cmp(&fold_name(&b.speaker));
        let by_language = by_speaker.then_with(|| a.language.cmp(&b.language));
        by_language.then_with(|| natord::compare(&a.key, &b.key)).then_with(|| a.file.cmp(&b.file))
    });
    lines.dedup();
    lines
}

fn shown_keys(program: &Program) -> FxHashSet<&str> {
    let cues = program.audio.iter().flat_map(|audio| &audio.cues);
    let subtitles = cues.filter(|cue| cue.is_subtitle).map(|cue| cue.text);
    let caption = |op: &Op| if let Op::SetCaption { text } = *op { Some(text) } else { None };
    let keys = subtitles.chain(program.code.iter().filter_map(caption));
    keys.map(|key| program.texts[key.index()].as_str()).collect()
}

/// Returns the file that a key would have under a path, if the path would find it.
fn file_for(row: &Row, spoken: &SpokenPath) -> Option<String> {
    let speakers = [row.speaker.as_str(), &spoken.speaker];
    let [own, other] = speakers.map(|name| fold_name(name).replace(' ', "_"));
    let patterns = key_parts(&spoken.path);
    let parts: Vec<&str> = row.key.split('/').collect();
    let fits = |(part, pattern): (&&str, &String)| {
        WildMatch::new(&fold_name(pattern)).matches(&fold_name(part))
    };
    let is_match = (own.is_empty() || other.is_empty() || own == other)
        && parts.len() <= patterns.len()
        && parts.iter().rev().zip(patterns.iter().rev()).all(fits);
    if !is_match {
        return None;
    }
    let stem = patterns.last().filter(|stem| is_glob(stem));
    let split = stem.and_then(|stem| spoken.path.rsplit_once(stem.as_str()));
    let name = parts.last()?;
    Some(split.map_or(spoken.path.clone(), |(before, after)| format!("{before}{name}{after}")))
}

impl<'a> Lister<'a> {
    /// Returns the paths that would find the key's take. Of those that fit, the longest names
    /// count, as they do when a table is filled.
    fn add_unused_key(&mut self, row: &Row) -> Vec<&'a str> {
        let fitting = self.index.spoken.iter().filter_map(|own| Some((own, file_for(row, own)?)));
        let mut fitting: Vec<(&SpokenPath, String)> = fitting.collect();
        let name_length = |own: &SpokenPath| key_parts(&own.path).last().map_or(0, String::len);
        let longest = fitting.iter().map(|(own, _)| name_length(own)).max();
        fitting.retain(|(own, _)| Some(name_length(own)) == longest);

        if fitting.is_empty() {
            self.add_in_each_language(&row.speaker, &[&row.key], "", |_| true);
        }
        for (spoken, file) in &fitting {
            self.add_in_each_language(&spoken.speaker, &[&row.key], file, |_| true);
        }
        fitting.into_iter().map(|(spoken, _)| spoken.path.as_str()).collect()
    }

    fn add_missing_dubs(&mut self, recording: &Recording, spoken: &SpokenPath) {
        let cues = self.program.audio[recording.audio.index()].cues.iter();
        let keys =
            cues.filter(|cue| cue.is_subtitle).map(|cue| &*self.program.texts[cue.text.index()]);
        let is_missing = |language: LanguageId| {
            language.0 > 0 && recording.audio_in(language) == recording.audio
        };
        self.add_in_each_language(
            &spoken.speaker,
            &keys.collect::<Vec<_>>(),
            &recording.name,
            is_missing,
        );
    }

    /// A file without `{language}` is recorded only in the first.
    fn add_in_each_language(
        &mut self,
        speaker: &str,
        keys: &[&str],
        file: &str,
        is_missing: impl Fn(LanguageId) -> bool,
    ) {
        let localisation = &self.index.localisation;
        let is_dubbed = match file {
            "" => self.index.spoken.iter().any(|spoken| spoken.path.contains(LANGUAGE)),
            file => file.contains(LANGUAGE),
        };
        let count = if is_dubbed { localisation.languages.len() } else { 1 };
        let row = keys.first().and_then(|&key| localisation.by_key.get(key));
        let in_table = row.map_or("", |&row| &localisation.rows[row].speaker);

        for id in (0..count as u32).map(LanguageId).filter(|&id| is_missing(id)) {
            let language = localisation.languages.get(id.index());
            if language.is_some_and(|language| !language.is_known) {
                continue;
            }
            let text = |&key| match localisation.translations.find(key) {
                Some(row) => row.texts().find(|&(own, _)| own == id).map_or("", |(_, text)| text),
                None => {
                    if id.0 == 0 {
                        key
                    } else {
                        ""
                    }
                }
            };
            self.lines.push(LineToRecord {
                speaker: if speaker.is_empty() { in_table } else { speaker }.into(),
                language: language.map(|language| language.name.clone()).unwrap_or_default(),
                key: keys.join(" "),
                text: keys.iter().map(text).collect::<Vec<_>>().join("\n"),
                file: file.replace(LANGUAGE, language.map_or("", |it| self.spelling(id, it))),
            });
        }
    }

    /// How the project's files write a language, or else its shortest spelling.
    fn spelling<'l>(&self, id: LanguageId, language: &'l Language) -> &'l str {
        if let [only] = &language.spellings[..] {
            return only;
        }
        let mut recordings = self.program.recordings.iter();
        let example = recordings.find(|own| {
            own.name.contains(LANGUAGE) && (id.0 == 0 || own.audio_in(id) != own.audio)
        });
        let is_used = |spelling: &&String| {
            example.is_some_and(|own| {
                let file = &self.program.audio[own.audio_in(id).index()].name;
                fold_name(file) == fold_name(&own.name.replace(LANGUAGE, spelling))
            })
        };
        let shortest = language.spellings.iter().min_by_key(|spelling| spelling.len());
        language.spellings.iter().find(is_used).or(shortest).map_or("", String::as_str)
    }
}
