//! Gives each take its cues, from its markers and from the cue track that lies beside it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use spirant_vm::program::{Audio, Cue, ONE_FRAME};
use spirant_vm::{AudioId, LanguageId, Program, TextId, limits};
use unicode_width::UnicodeWidthChar;

use super::catalog::TakeCatalog;
use super::table::{Texts, WantedTake};
use crate::diagnostic::Diagnostic;
use crate::files::{Marker, TakeInfo};
use crate::load;
use crate::localisation::{ShownText, Timing};
use crate::paths::Finder;
use crate::project::Project;
use crate::source::Span;
use crate::text::subtitles::{self, Entry};

/// An entry may start this many seconds after its take's end, since tracks round to milliseconds.
const END_TOLERANCE: f64 = 1e-3;
/// The timelines of many video editors begin at one hour.
const TIMELINE_START: f64 = 3600.0;
/// Chinese and Japanese have no spaces, so a name with this many of their characters is a sentence.
const WIDE_CHARACTERS_IN_SENTENCE: usize = 4;

pub struct CueReader<'a, 'f> {
    pub project: &'a mut Project,
    pub finder: Finder<'f>,
    pub texts: &'a mut Texts,
    /// The cues that scripts wait for or give a `lead`.
    pub named_cues: HashSet<TextId>,
    /// The subtitles that are found are added to this list.
    pub shown: &'a mut Vec<ShownText>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

struct Track {
    /// The track's index among the project's sources.
    file: u32,
    entries: Vec<Entry>,
}

impl CueReader<'_, '_> {
    pub fn add_all_cues(
        &mut self,
        program: &mut Program,
        takes: &[WantedTake],
        catalog: &TakeCatalog,
    ) {
        let mut tracks = self.read_tracks(takes);
        // A dub that has no track of its own shares that of the first language.
        for recording in &program.recordings {
            for (_, dub) in &recording.dubs {
                if tracks[dub.index()].is_none() {
                    tracks[dub.index()] = tracks[recording.audio.index()].clone();
                }
            }
        }

        let languages = languages_by_audio(program);
        for (index, audio) in program.audio.iter_mut().enumerate() {
            let audio = std::sync::Arc::make_mut(audio);
            let mut cues = Vec::new();
            let take = &takes[index];
            let info = catalog.info(&take.source);
            if let Some(info) = info {
                self.add_markers(audio, &mut cues, &info.markers, take.span);
            }
            if let Some(track) = &tracks[index] {
                // No entry is too late for a take whose length is not known.
                let length = info.map_or(f64::INFINITY, TakeInfo::seconds);
                self.add_track(audio, &mut cues, length, track, &languages[index]);
            }

            cues.sort_by_key(|cue| cue.start);
            audio.cues = cues.into();
            if audio.cues.len() > limits::CUES {
                let message = format!("`{}` has more than {} cues", audio.name, limits::CUES);
                self.diagnostics.push(Diagnostic::error(take.span, message));
            }
        }
    }

    /// The track of each take. A track that two takes share is read once.
    fn read_tracks(&mut self, takes: &[WantedTake]) -> Vec<Option<Rc<Track>>> {
        let mut by_path = HashMap::new();
        let mut tracks = Vec::new();
        for take in takes {
            let Some(path) = self.find_track(take) else {
                tracks.push(None);
                continue;
            };
            if !by_path.contains_key(&path) {
                let track = self.read_track(&path, take.span);
                by_path.insert(path.clone(), Rc::new(track));
            }
            tracks.push(Some(by_path[&path].clone()));
        }
        tracks
    }

    fn find_track(&mut self, take: &WantedTake) -> Option<String> {
        if take.source.synth.is_some() {
            return None;
        }
        let found = self.finder.sidecars(&take.source.name, &["srt", "vtt"]);
        if let [first, second, ..] = &found[..] {
            let first = self.finder.shown_path(first);
            let second = self.finder.shown_path(second);
            let message = format!("`{first}` and `{second}` are both its cue track");
            self.diagnostics.push(Diagnostic::error(take.span, message).fix("remove one"));
        }
        found.into_iter().next()
    }

    /// A track that cannot be read gets its error here, and has no entries.
    fn read_track(&mut self, path: &str, named_at: Span) -> Track {
        let added =
            load::data_file(self.project, path, named_at, &mut self.finder, self.diagnostics);
        let Some(file) = added else { return Track { file: named_at.file, entries: Vec::new() } };

        let source = &self.project.sources[file as usize];
        let (entries, problems) = subtitles::read(&source.text);
        for problem in problems {
            let span = source.line_span(file, problem.line);
            self.diagnostics.push(Diagnostic::new(problem.severity, span, problem.message));
        }
        if entries.is_empty() {
            let message = format!("the cue track `{}` has no entries", source.shown_path);
            let fix = "an entry is a line such as `00:00:01,000 --> 00:00:02,500`, and its text";
            self.diagnostics.push(Diagnostic::error(source.line_span(file, 1), message).fix(fix));
        }
        Track { file, entries }
    }

    fn add_markers(&mut self, audio: &Audio, cues: &mut Vec<Cue>, markers: &[Marker], span: Span) {
        for Marker { label, frames } in markers {
            if frames.start > audio.frames as usize {
                let message = format!(
                    "the marker `{label}` lies past the end of `{}`, and is left out",
                    audio.name
                );
                self.diagnostics.push(Diagnostic::warning(span, message).of_kind("late marker"));
                continue;
            }
            let bracketed = subtitles::names_in_brackets(&subtitles::plain(label))
                .and_then(|names| names.into_iter().next());
            let name = bracketed.as_deref().unwrap_or(label.trim());
            cues.push(Cue {
                start: position(audio, frames.start as f64),
                end: position(audio, frames.end as f64),
                text: self.texts.intern(if name.is_empty() { "marker" } else { name }),
                is_subtitle: false,
            });
        }
    }

    /// `length` is the take's in seconds, and `languages` are those in which the take is heard.
    fn add_track(
        &mut self,
        audio: &Audio,
        cues: &mut Vec<Cue>,
        length: f64,
        track: &Track,
        languages: &[LanguageId],
    ) {
        let source = &self.project.sources[track.file as usize];
        let span_of = |entry: &Entry| source.line_span(track.file, entry.line);
        let (in_time, late): (Vec<&Entry>, Vec<&Entry>) =
            track.entries.iter().partition(|entry| entry.start <= length + END_TOLERANCE);
        if let Some(first) = late.iter().min_by(|a, b| a.start.total_cmp(&b.start)) {
            self.diagnostics.push(too_late(&audio.name, length, first, late.len(), span_of(first)));
        }

        for entry in in_time {
            let start = position(audio, entry.start * f64::from(audio.rate));
            let end = position(audio, entry.end * f64::from(audio.rate));
            let is_key = self.project.localisation.has_key(&entry.plain);
            // A text in brackets that has translations is a caption, unless a script needs the cue.
            if let Some(names) = &entry.cue_names
                && (!is_key || names.iter().any(|name| self.is_named_by_script(name)))
            {
                for name in names {
                    if is_sentence(name) && !self.is_named_by_script(name) {
                        self.diagnostics.push(may_be_caption(name, span_of(entry)));
                    }
                    let text = self.texts.intern(name);
                    cues.push(Cue { start, end, text, is_subtitle: false });
                }
                continue;
            }

            // An editor may have put styling around a key, which the strings table does not have.
            let key = if is_key { entry.plain.clone() } else { entry.text.clone() };
            cues.push(Cue { start, end, text: self.texts.intern(&key), is_subtitle: true });
            let seconds = entry.end.min(length) - entry.start;
            let timing = Timing { seconds, languages: languages.to_vec() };
            self.shown.push(ShownText { key, span: span_of(entry), timing: Some(timing) });
        }
    }

    fn is_named_by_script(&self, cue: &str) -> bool {
        self.texts.id_of(cue).is_some_and(|id| self.named_cues.contains(&id))
    }
}

/// Whether a cue's name reads like `door slams`, and not like `ToothFall` or `Verse 2`.
fn is_sentence(name: &str) -> bool {
    let words = name.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let wide_characters = name.chars().filter(|character| character.width() == Some(2));
    words.count() > 1
        || wide_characters.count() >= WIDE_CHARACTERS_IN_SENTENCE
        || name.ends_with(['.', '!', '?', '…'])
}

/// The game may be listening for the cue, so it stays one, and gets this warning.
fn may_be_caption(name: &str, span: Span) -> Diagnostic {
    let message = format!(
        "`[{name}]` reads like a caption, but it is a cue that no script waits for, and is not \
         shown"
    );
    let fix = format!(
        "to show it as a subtitle, write `({name})`, or give the strings table the key `[{name}]`; \
         to keep the cue, name it in one word or give it a `lead`"
    );
    Diagnostic::warning(span, message).fix(fix).of_kind("caption as cue")
}

/// A frame of a take as a fixed-point position, which is never past the take's end.
fn position(audio: &Audio, frame: f64) -> u64 {
    (frame.min(audio.frames.into()) * ONE_FRAME as f64).round() as u64
}

/// The warning for `count` entries that start after their take's end, of which `first` is earliest.
fn too_late(take: &str, length: f64, first: &Entry, count: usize, span: Span) -> Diagnostic {
    let mut message = format!("`{take}` ends at {length:.3} s, so this entry is left out");
    if count > 1 {
        message += &format!(", and {} more", count - 1);
    }
    let warning = Diagnostic::warning(span, message).of_kind("late entry");
    if (TIMELINE_START..TIMELINE_START + length).contains(&first.start) {
        return warning.fix("the editor's timeline may begin at one hour; export from zero");
    }
    warning
}

/// For each entry of the program's audio, the languages in which it is heard.
fn languages_by_audio(program: &Program) -> Vec<Vec<LanguageId>> {
    let mut languages = vec![Vec::new(); program.audio.len()];
    for language in (0..program.languages.len() as u32).map(LanguageId) {
        let heard: HashSet<AudioId> =
            program.recordings.iter().map(|recording| recording.audio_in(language)).collect();
        for audio in heard {
            languages[audio.index()].push(language);
        }
    }
    languages
}
