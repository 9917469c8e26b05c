//! Gives each recording its cues, from its markers and from the track beside it.

use std::collections::{HashMap, HashSet};

use spirant_vm::program::{Audio, Cue, ONE_FRAME};
use spirant_vm::suggest::nearest_or_all;
use spirant_vm::{AudioId, LanguageId, Program, TextId, limits};

use crate::diagnostic::{Diagnostic, Severity};
use crate::files::{Marker, TakeSource};
use crate::localise::Shown;
use crate::paths::Finder;
use crate::project::Project;
use crate::source::Span;
use crate::text::subtitles::{self, Entry};

/// Hands out the program's `texts`.
#[derive(Default)]
pub struct Texts {
    all: Vec<String>,
    ids: HashMap<String, TextId>,
}

impl Texts {
    pub fn id(&mut self, text: &str) -> TextId {
        *self.ids.entry(text.into()).or_insert_with(|| {
            self.all.push(text.into());
            TextId(self.all.len() as u32 - 1)
        })
    }
}

/// What the checker has gathered for this stage.
#[derive(Default)]
pub struct Gathered {
    pub texts: Texts,
    /// For each of the program's audio: its source, where it was first named, and its markers.
    pub audio: Vec<(TakeSource, Span, Vec<Marker>)>,
    /// The cues that scripts name.
    pub cues: Vec<(TextId, Span)>,
    pub captions: Vec<Shown>,
}

/// A file's index among the sources, and its entries.
type Track = (u32, Vec<Entry>);

pub fn attach(
    program: &mut Program,
    gathered: &mut Gathered,
    project: &mut Project,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut tracks = HashMap::<String, Option<Track>>::new();
    let mut paths = Vec::new();
    for (source, span, _) in &gathered.audio {
        let path = source
            .synth
            .is_none()
            .then(|| find_track(&source.name, *span, finder, diagnostics))
            .flatten();
        if let Some(path) = path.as_ref().filter(|&path| !tracks.contains_key(path)) {
            tracks.insert(path.clone(), read_track(path, *span, project, finder, diagnostics));
        }
        paths.push(path);
    }
    // A dub with no track of its own has that of the first language.
    for recording in &program.recordings {
        for (_, dub) in &recording.dubs {
            paths[dub.index()] =
                paths[dub.index()].take().or_else(|| paths[recording.audio.index()].clone());
        }
    }
    let (mut shown, languages) =
        (std::mem::take(&mut gathered.captions), languages_by_audio(program));
    for (((audio, path), (_, span, markers)), languages) in
        program.audio.iter_mut().zip(paths).zip(&gathered.audio).zip(languages)
    {
        add_markers(audio, markers, &mut gathered.texts, *span, diagnostics);
        if let Some((file, entries)) = path.and_then(|path| tracks[&path].as_ref()) {
            let span = |entry: &Entry| project.sources[*file as usize].line_span(*file, entry.line);
            let (inside, late): (Vec<_>, Vec<_>) =
                entries.iter().partition(|entry| entry.start <= length(audio) + 1e-3);
            diagnostics.extend(
                late.iter()
                    .min_by(|a, b| a.start.total_cmp(&b.start))
                    .map(|first| past_end(audio, first, late.len(), span(first))),
            );
            for entry in inside {
                let plain = subtitles::plain(&entry.text);
                let key =
                    if project.localisation.has_key(&plain) { plain } else { entry.text.clone() };
                let (names, seconds) =
                    (subtitles::cue_names(&entry.text), entry.end.min(length(audio)) - entry.start);
                let [start, end] = [entry.start, entry.end]
                    .map(|seconds| position(audio, seconds * f64::from(audio.rate)));
                let is_subtitle = names.is_none();
                shown.extend(is_subtitle.then(|| Shown {
                    key: key.clone(),
                    span: span(entry),
                    stay: Some((seconds, languages.clone())),
                }));
                audio.cues.extend(names.unwrap_or(vec![key]).iter().map(|text| Cue {
                    start,
                    end,
                    text: gathered.texts.id(text),
                    is_subtitle,
                }));
            }
        }
        audio.cues.sort_by_key(|cue| cue.start);
        if audio.cues.len() > limits::CUES {
            diagnostics.push(Diagnostic::error(
                *span,
                format!("`{}` has more than {} cues", audio.name, limits::CUES),
            ));
        }
    }
    program.texts = std::mem::take(&mut gathered.texts.all);
    // After an error a recording or a table may be missing, and all that it holds with it.
    if diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        project.localisation.review(&shown, diagnostics);
        review_cue_names(program, &gathered.cues, diagnostics);
    }
}

fn find_track(
    audio: &str,
    span: Span,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<String> {
    let mut found = finder.beside(audio, &["srt", "vtt"]).into_iter();
    let (first, second) = (found.next(), found.next());
    if let Some([first, second]) = first
        .as_ref()
        .zip(second.as_ref())
        .map(<[_; 2]>::from)
        .map(|both| both.map(|path| finder.files.shown_path(path)))
    {
        diagnostics.push(
            Diagnostic::error(span, format!("`{first}` and `{second}` are both its cue track"))
                .fix("remove one"),
        );
    }
    first
}

fn read_track(
    path: &str,
    span: Span,
    project: &mut Project,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Track> {
    let file = project.add_text(path, span, finder, diagnostics)?;
    let source = &project.sources[file as usize];
    let (entries, problems) = subtitles::read(&source.text);
    diagnostics.extend(problems.into_iter().map(|(severity, line, cause)| Diagnostic {
        severity,
        ..Diagnostic::error(source.line_span(file, line), cause)
    }));
    if entries.is_empty() {
        let error = Diagnostic::error(
            source.line_span(file, 1),
            format!("the cue track `{}` has no entries", source.shown_path),
        );
        diagnostics.push(
            error.fix("an entry is a line such as `00:00:01,000 --> 00:00:02,500`, and its text"),
        );
    }
    Some((file, entries))
}

fn length(audio: &Audio) -> f64 {
    f64::from(audio.frames) / f64::from(audio.rate)
}

fn position(audio: &Audio, frame: f64) -> u64 {
    (frame.min(audio.frames.into()) * ONE_FRAME as f64).round() as u64
}

fn past_end(audio: &Audio, first: &Entry, count: usize, span: Span) -> Diagnostic {
    let others = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
    let message = format!(
        "`{}` ends at {:.3} s, so this entry is left out{others}",
        audio.name,
        length(audio)
    );
    let is_offset = (3600.0..3600.0 + length(audio)).contains(&first.start);
    Diagnostic::warning(span, message).maybe_fix(
        is_offset.then(|| "the editor's timeline may begin at one hour; export from zero".into()),
    )
}

fn add_markers(
    audio: &mut Audio,
    markers: &[Marker],
    texts: &mut Texts,
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for Marker { label, frames } in markers {
        if frames.start > audio.frames as usize {
            diagnostics.push(Diagnostic::warning(
                span,
                format!(
                    "the marker `{label}` lies past the end of `{}`, and is left out",
                    audio.name
                ),
            ));
            continue;
        }
        let name = subtitles::cue_names(label)
            .and_then(|names| names.into_iter().next())
            .unwrap_or(label.trim().into());
        let [start, end] = [frames.start, frames.end].map(|frame| position(audio, frame as f64));
        audio.cues.push(Cue {
            start,
            end,
            text: texts.id(if name.is_empty() { "marker" } else { &name }),
            is_subtitle: false,
        });
    }
}

fn languages_by_audio(program: &Program) -> Vec<Vec<LanguageId>> {
    let mut languages = vec![Vec::new(); program.audio.len()];
    for language in (0..program.languages.len() as u32).map(LanguageId) {
        let heard: HashSet<AudioId> =
            program.recordings.iter().map(|recording| recording.audio_in(language)).collect();
        heard.into_iter().for_each(|audio| languages[audio.index()].push(language));
    }
    languages
}

fn review_cue_names(
    program: &Program,
    named: &[(TextId, Span)],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let known: std::collections::BTreeSet<TextId> = program
        .audio
        .iter()
        .flat_map(|audio| &audio.cues)
        .filter(|cue| !cue.is_subtitle)
        .map(|cue| cue.text)
        .collect();
    for (name, span) in named.iter().filter(|(name, _)| !known.contains(name)) {
        let name = &program.texts[name.index()];
        let fix =
            nearest_or_all(name, known.iter().map(|known| program.texts[known.index()].as_str()));
        diagnostics.push(
            Diagnostic::warning(*span, format!("no take has a cue `{name}`"))
                .fix(format!("add `[{name}]` to a cue track"))
                .maybe_fix(fix),
        );
    }
}
