//! Gives each take its cues, from its markers and from the cue track that lies beside it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirant_vm::program::{Cue, ONE_FRAME, Recording};
use spirant_vm::{AudioId, Table, TextId, limits};
use unicode_width::UnicodeWidthChar;

use super::table::{Texts, WantedTake};
use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Marker, TakeInfo, TakeSource};
use crate::load;
use crate::localisation::{KeyFinder, ShownText, Timing};
use crate::memory::Memo;
use crate::paths::Finder;
use crate::project::Project;
use crate::source::{Source, Span};
use crate::text::subtitles::{self, Entry, Problem};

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
    pub named_cues: FxHashSet<TextId>,
    /// The subtitles that are found are added to this list.
    pub shown: &'a mut Vec<ShownText>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

pub type TrackMemory = Memo<FileId, Arc<ParsedTrack>>;

pub struct ParsedTrack {
    source: Arc<Source>,
    entries: Vec<Entry>,
    problems: Vec<Problem>,
}

/// The cue tracks of one compilation. A track that two takes share is there once.
pub struct Tracks {
    list: Vec<Track>,
    /// For each take, the position of its track.
    of_takes: Vec<Option<u32>>,
    /// The key of each take whose name is its subtitle. A dub has that of the first language.
    keys: Vec<Option<TextId>>,
}

struct Track {
    /// The track's index among the project's sources.
    file: u32,
    parsed: Arc<ParsedTrack>,
    /// What each entry stands for, once a take has been long enough to have it.
    meanings: Vec<Option<(Span, Meaning)>>,
}

enum Meaning {
    /// The cues' names, and the warnings about them.
    Cues(Vec<TextId>, Vec<Diagnostic>),
    Subtitle(TextId),
}

impl CueReader<'_, '_> {
    pub fn read_tracks(
        &mut self,
        takes: &[WantedTake],
        recordings: &Table<Recording>,
        memory: &mut TrackMemory,
    ) -> Tracks {
        let mut positions = FxHashMap::default();
        let mut list = Vec::new();
        let mut of_takes = Vec::with_capacity(takes.len());
        for take in takes {
            of_takes.push(self.find_track(take).and_then(|id| {
                *positions.entry(id).or_insert_with(|| {
                    list.push(self.read_track(id, take.span, memory)?);
                    Some(list.len() as u32 - 1)
                })
            }));
        }

        // A dub that has no track of its own shares that of the first language.
        for recording in recordings {
            for (_, dub) in &recording.dubs {
                of_takes[dub.index()] = of_takes[dub.index()].or(of_takes[recording.audio.index()]);
            }
        }
        let keys = self.keys_of_names(takes, recordings, &of_takes);
        Tracks { list, of_takes, keys }
    }

    fn keys_of_names(
        &mut self,
        takes: &[WantedTake],
        recordings: &Table<Recording>,
        tracks: &[Option<u32>],
    ) -> Vec<Option<TextId>> {
        let mut keys = vec![None; takes.len()];
        let mut finder = KeyFinder::new(&self.project.localisation);
        for recording in recordings {
            let TakeSource { storage, region, .. } = &takes[recording.audio.index()].source;
            let mut untracked =
                recording.all_audio().filter(|it| tracks[it.index()].is_none()).peekable();
            if storage.is_subtitled && untracked.peek().is_some() {
                let key = match region {
                    Some(region) => finder.of_label(&region.label),
                    None => finder.of_path(&recording.name),
                };
                let key = self.texts.intern(&key);
                for audio in untracked {
                    keys[audio.index()] = Some(key);
                }
            }
        }
        keys
    }

    /// Fills `cues` with those of a take, in order. `info` is `None` if the take is not known.
    pub fn find_cues(
        &mut self,
        id: AudioId,
        take: &WantedTake,
        info: Option<&TakeInfo>,
        tracks: &mut Tracks,
        cues: &mut Vec<Cue>,
    ) {
        cues.clear();
        if let Some(info) = info {
            self.add_markers(take, info, cues);
        }
        if let Some(position) = tracks.of_takes[id.index()] {
            self.add_track(id, take, info, &mut tracks.list[position as usize], cues);
        }
        if let Some(key) = tracks.keys[id.index()] {
            let end = info.map_or(0, |info| position(info, info.frames.into()));
            cues.push(Cue { start: 0, end, text: key, is_subtitle: true });
            let timing = info.map(|info| Timing { seconds: info.seconds(), audio: id });
            self.shown.push(ShownText { key, span: take.span, timing });
        }
        cues.sort_by_key(|cue| cue.start);
        if cues.len() > limits::CUES {
            let name = self.finder.path_of(take.source.file);
            let message = format!("`{name}` has more than {} cues", limits::CUES);
            self.diagnostics.push(Diagnostic::error(take.span, message));
        }
    }

    fn find_track(&mut self, take: &WantedTake) -> Option<FileId> {
        if take.source.stand_in.is_some() {
            return None;
        }
        let file = take.source.region.as_ref().map_or(take.source.file, |it| it.recording);
        let [first, second] = self.finder.cue_tracks(file);
        if let Some((first, second)) = first.zip(second) {
            let [first, second] = [first, second].map(|id| self.finder.shown_path(id));
            let message = format!("`{first}` and `{second}` are both its cue track");
            self.diagnostics.push(Diagnostic::error(take.span, message).fix("remove one"));
        }
        first
    }

    /// A track that cannot be read gets its error here.
    fn read_track(
        &mut self,
        id: FileId,
        named_at: Span,
        memory: &mut TrackMemory,
    ) -> Option<Track> {
        let file = load::data_file(self.project, id, named_at, &mut self.finder, self.diagnostics)?;
        let source = &self.project.sources[file as usize];
        let parse = || {
            let (mut entries, problems) = subtitles::read(&source.text);
            entries.shrink_to_fit();
            Arc::new(ParsedTrack { source: source.clone(), entries, problems })
        };
        let parsed = memory.get(id, |known| Arc::ptr_eq(&known.source, source), parse).clone();

        for Problem { severity, line, message } in &parsed.problems {
            self.diagnostics.push(Diagnostic::new(
                *severity,
                source.line_span(file, *line),
                message,
            ));
        }
        if parsed.entries.is_empty() {
            let message = format!("the cue track `{}` has no entries", source.shown_path);
            let fix = "an entry is a line such as `00:00:01,000 --> 00:00:02,500`, and its text";
            self.diagnostics.push(Diagnostic::error(source.line_span(file, 1), message).fix(fix));
        }
        Some(Track { file, meanings: parsed.entries.iter().map(|_| None).collect(), parsed })
    }

    fn add_markers(&mut self, take: &WantedTake, info: &TakeInfo, cues: &mut Vec<Cue>) {
        for Marker { label, frames } in &info.markers {
            if frames.start > info.frames as usize {
                let name = self.finder.path_of(take.source.file);
                let message =
                    format!("the marker `{label}` lies past the end of `{name}`, and is left out");
                self.diagnostics
                    .push(Diagnostic::warning(take.span, message).of_kind("late marker"));
                continue;
            }
            let bracketed = subtitles::names_in_brackets(&subtitles::plain(label))
                .and_then(|names| names.into_iter().next());
            let name = bracketed.as_deref().unwrap_or(label.trim());
            cues.push(Cue {
                start: position(info, frames.start as f64),
                end: position(info, frames.end as f64),
                text: self.texts.intern(if name.is_empty() { "marker" } else { name }),
                is_subtitle: false,
            });
        }
    }

    fn add_track(
        &mut self,
        audio: AudioId,
        take: &WantedTake,
        info: Option<&TakeInfo>,
        track: &mut Track,
        cues: &mut Vec<Cue>,
    ) {
        let Track { file, parsed, meanings } = track;
        let span_of = |entry: &Entry| parsed.source.line_span(*file, entry.line);
        // No entry is too late for a take whose length is not known.
        let length = info.map_or(f64::INFINITY, TakeInfo::seconds);
        // A region has the entries of its recording that begin within it.
        let region = take.source.region.as_ref().map(|region| &region.seconds);
        let first = region.map_or(0.0, |seconds| seconds.start);
        let is_outside = |entry: &&Entry| match region {
            Some(seconds) => !seconds.contains(&(entry.start + END_TOLERANCE)),
            None => entry.start > length + END_TOLERANCE,
        };
        let late = || parsed.entries.iter().filter(is_outside).filter(|_| region.is_none());
        if let Some(first) = late().min_by(|a, b| a.start.total_cmp(&b.start)) {
            let name = self.finder.path_of(take.source.file);
            self.diagnostics.push(too_late(name, length, first, late().count(), span_of(first)));
        }

        let at = |seconds: f64| {
            info.map_or(0, |info| position(info, (seconds - first) * f64::from(info.rate)))
        };
        for (entry, meaning) in
            parsed.entries.iter().zip(meanings).filter(|(it, _)| !is_outside(it))
        {
            let cue = |text, is_subtitle| Cue {
                start: at(entry.start),
                end: at(entry.end),
                text,
                is_subtitle,
            };
            let explain = || (span_of(entry), self.meaning_of(entry, span_of(entry)));
            match meaning.get_or_insert_with(explain) {
                (_, Meaning::Cues(names, warnings)) => {
                    self.diagnostics.extend_from_slice(warnings);
                    cues.extend(names.iter().map(|&name| cue(name, false)));
                }
                &mut (span, Meaning::Subtitle(key)) => {
                    cues.push(cue(key, true));
                    let timing =
                        Timing { seconds: entry.end.min(first + length) - entry.start, audio };
                    self.shown.push(ShownText { key, span, timing: Some(timing) });
                }
            }
        }
    }

    fn meaning_of(&mut self, entry: &Entry, span: Span) -> Meaning {
        let is_key = self.project.localisation.has_key(&entry.plain);
        // A text in brackets that has translations is a caption, unless a script needs the cue.
        if let Some(names) = &entry.cue_names
            && (!is_key || names.iter().any(|name| self.is_named_by_script(name)))
        {
            let odd =
                names.iter().filter(|name| is_sentence(name) && !self.is_named_by_script(name));
            let warnings = odd.map(|name| may_be_caption(name, span)).collect();
            return Meaning::Cues(
                names.iter().map(|name| self.texts.intern(name)).collect(),
                warnings,
            );
        }
        // An editor may have put styling around a key, which the strings table does not have.
        Meaning::Subtitle(self.texts.intern(if is_key { &entry.plain } else { &entry.text }))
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
fn position(take: &TakeInfo, frame: f64) -> u64 {
    (frame.min(take.frames.into()) * ONE_FRAME as f64).round() as u64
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
