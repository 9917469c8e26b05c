//! Finds and loads the recordings that scripts name: files, and stand-ins from `synth`.

use spirant_vm::program::{Audio, Kind, Recording, Unit, take};
use spirant_vm::{AudioId, BucketId, LanguageId, RecordingId, limits};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::files::{Recipe, RecipeParam, TakeInfo, TakeSource};
use crate::hir::{Expr, ExprKind};
use crate::paths::{fold, is_glob};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Word};
use crate::types::Type;

/// In a path, it stands for the code of each language.
const LANGUAGE: &str = "{language}";
const USUAL_STAND_INS: f64 = 4.0;
const MOST_STAND_INS: f64 = 100.0;
/// Of all together. A few lines could otherwise ask for all of memory. One without a `length` counts as a usual breath.
const STAND_IN_SECONDS: f64 = 3600.0;
const USUAL_SECONDS: f64 = 2.0;

impl Checker<'_> {
    /// A file in quotes is a take, and a glob is a bucket.
    pub(super) fn quoted(&mut self, path: &str, hint: Option<&Type>, span: Span) -> Expr {
        if let Some(ty) = hint.filter(|ty| !matches!(ty, Type::Take | Type::Bucket | Type::Unknown))
        {
            let fix = if matches!(ty, Type::Emitter) {
                format!("write `emitter(\"{path}\")`")
            } else {
                "remove the quotes".into()
            };
            return self.error(
                span,
                format!("{} is needed here, and text in quotes names a file", self.describe(ty)),
                fix,
            );
        }
        match self.files_named(path, false, span) {
            none if none.is_empty() => Expr::broken(span),
            all if is_glob(path) => self.bucket_of(all, span),
            one => Expr { kind: ExprKind::Take(one[0]), ty: Type::Take, width: take::WIDTH, span },
        }
    }

    pub(super) fn files_named(
        &mut self,
        path: &str,
        is_streamed: bool,
        span: Span,
    ) -> Vec<RecordingId> {
        if path.contains(LANGUAGE) {
            return self.dubbed(path, is_streamed, span);
        }
        let found = self.finder.find(&self.project.sources[span.file as usize].path, path, span);
        let found = found.map_err(|error| self.report(*error)).unwrap_or_default();
        self.recordings_of(
            found.into_iter().map(|name| TakeSource { name, is_streamed, synth: None }).collect(),
            span,
        )
    }

    /// The first language's files are the takes, and those of the same names in the others are their dubs.
    fn dubbed(&mut self, path: &str, is_streamed: bool, span: Span) -> Vec<RecordingId> {
        let (script, languages) =
            (&self.project.sources[span.file as usize].path, &self.project.localisation.languages);
        if languages.is_empty() {
            self.error(
                span,
                "the project has no languages",
                "they are the columns of its table: `strings \"lines.csv\"`",
            );
        }
        let mut recordings = Vec::<Recording>::new();
        let mut places = std::collections::HashMap::new();
        for (language, code) in (0..).map(LanguageId).zip(languages) {
            let found = self.finder.find(script, &path.replace(LANGUAGE, code), span);
            let found = found
                .map_err(|error| (language.0 == 0).then(|| self.report(*error)))
                .unwrap_or_default();
            let sources = found
                .into_iter()
                .map(|name| TakeSource { name, is_streamed, synth: None })
                .collect();
            for audio in self.load(sources, span) {
                let own = &self.program.audio[audio.index()].name;
                let name = with_placeholder(own, path, code);
                match places.get(&fold(&name)) {
                    _ if language.0 == 0 => {
                        places.insert(fold(&name), recordings.len());
                        recordings.push(Recording { name, audio, ..Recording::default() });
                    }
                    Some(&place) => recordings[place].dubs.push((language, audio)),
                    None => {
                        _ = self.report(Diagnostic::warning(
                            span,
                            format!(
                                "`{own}` has no match in `{}`, so it is never played",
                                languages[0]
                            ),
                        ))
                    }
                }
            }
            let mut lacking = recordings.iter().filter(|recording| {
                language.0 > 0 && recording.audio_in(language) == recording.audio
            });
            if let Some(first) = lacking.next() {
                let others = Some(lacking.count())
                    .filter(|&count| count > 0)
                    .map_or(String::new(), |count| format!(", nor are {count} more"));
                let message = format!(
                    "`{}` is not recorded{others}, so `{}` is heard in its place",
                    first.name.replace(LANGUAGE, code),
                    languages[0]
                );
                self.report(Diagnostic::warning(span, message));
            }
        }
        recordings.into_iter().map(|recording| self.recording(recording)).collect()
    }

    fn recordings_of(&mut self, sources: Vec<TakeSource>, span: Span) -> Vec<RecordingId> {
        let plain = |checker: &Self, audio: AudioId| Recording {
            name: checker.program.audio[audio.index()].name.clone(),
            audio,
            ..Recording::default()
        };
        self.load(sources, span)
            .into_iter()
            .map(|audio| self.recording(plain(self, audio)))
            .collect()
    }

    fn recording(&mut self, recording: Recording) -> RecordingId {
        *self.recordings.entry(recording.name.clone()).or_insert_with(|| {
            self.program.recordings.push(recording);
            RecordingId(self.program.recordings.len() as u32 - 1)
        })
    }

    /// `made` counts the bucket's stand-ins, which are named in order.
    pub(super) fn stand_ins(
        &mut self,
        bucket: BucketId,
        arguments: &[Argument],
        made: &mut usize,
        span: Span,
    ) -> Vec<RecordingId> {
        let Some((recipe, mut settings)) = self.recipe(arguments, span) else { return Vec::new() };
        let count = settings
            .extract_if(.., |(name, _)| name == "takes")
            .last()
            .map_or(USUAL_STAND_INS, |(_, count)| count);
        let length = settings
            .iter()
            .find(|(name, _)| name == "length")
            .map_or(USUAL_SECONDS, |&(_, length)| length);
        self.stand_in_seconds += if self.awaited.is_empty() { count * length } else { 0.0 };
        if self.stand_in_seconds > STAND_IN_SECONDS {
            self.error(
                span,
                "with this, the project's stand-ins last more than an hour",
                "use fewer or shorter ones",
            );
            return Vec::new();
        }
        let bucket = &self.program.buckets[bucket.index()].name;
        let source = |number| TakeSource {
            name: format!("synth/{bucket}/{recipe}-{number}"),
            is_streamed: false,
            synth: Some((recipe.clone(), settings.clone())),
        };
        let sources = (*made + 1..=*made + count as usize).map(source).collect();
        *made += count as usize;
        self.recordings_of(sources, span)
    }

    fn recipe(
        &mut self,
        arguments: &[Argument],
        span: Span,
    ) -> Option<(String, Vec<(String, f64)>)> {
        let recipes = self.finder.files.recipes();
        let [
            Argument { name: None, value: ast::Expr { kind: ast::ExprKind::Name(name), span, .. } },
            rest @ ..,
        ] = arguments
        else {
            self.error(
                span,
                "`synth` begins with what it makes",
                "write `synth(breath, effort: 0.8, takes: 6)`",
            );
            return None;
        };
        let Some(Recipe { mut params, .. }) =
            recipes.iter().find(|recipe| recipe.name == *name).cloned()
        else {
            let known: Vec<&str> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
            self.not_one_of(
                &Word { text: name.clone(), span: *span },
                "`synth` cannot make",
                &known,
                None,
            );
            return None;
        };
        params.push(RecipeParam {
            name: "takes".into(),
            kind: Kind::Int,
            low: 1.0,
            high: MOST_STAND_INS,
        });
        self.forbid_repeats(rest.iter().filter_map(|argument| argument.name.as_ref()));
        let settings: Vec<_> =
            rest.iter().map(|argument| self.recipe_setting(name, &params, argument)).collect();
        Some((name.clone(), settings.into_iter().collect::<Option<_>>()?))
    }

    fn recipe_setting(
        &mut self,
        recipe: &str,
        params: &[RecipeParam],
        argument: &Argument,
    ) -> Option<(String, f64)> {
        let Some(name) = &argument.name else {
            self.error(
                argument.value.span,
                "the settings of `synth` have names",
                format!("write one such as `{}: …`", params[0].name),
            );
            return None;
        };
        let Some(param) = params.iter().find(|param| param.name == name.text) else {
            let known: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            self.not_one_of(name, &format!("`{recipe}` has no setting"), &known, None);
            return None;
        };
        let ty = match param.kind {
            Kind::Measure(unit) => Type::Measure(unit),
            Kind::Int => Type::Int,
            _ => Type::Bool,
        };
        let value = self.constant(&argument.value, &ty, &format!("`{}`", name.text))?;
        if !(param.low..=param.high).contains(&value) {
            let [low, high] =
                [param.low, param.high].map(|end| ty.unit().unwrap_or(Unit::Number).show(end));
            self.error(
                argument.value.span,
                format!("`{}` is out of range", name.text),
                format!("choose from {low} to {high}"),
            );
            return None;
        }
        Some((name.text.clone(), value))
    }

    fn load(&mut self, sources: Vec<TakeSource>, span: Span) -> Vec<AudioId> {
        // A header that is going to be tried again may have skipped entries, and misnumbered these.
        if !self.awaited.is_empty() {
            return Vec::new();
        }
        let mut ids = Vec::new();
        for (loaded, source) in self.finder.files.load(&sources).into_iter().zip(sources) {
            let shown = self.finder.files.shown_path(&source.name);
            let loaded =
                loaded.and_then(|info| match limits::RECORDING_RATES.contains(&info.rate) {
                    true => Ok(info),
                    false => Err(format!(
                        "has a sample rate of {} Hz, and the most is {}",
                        info.rate,
                        limits::RECORDING_RATES.end()
                    )),
                });
            let Ok(info) = loaded.map_err(|cause| {
                self.report(Diagnostic::error(span, format!("`{shown}` {cause}")))
            }) else {
                continue;
            };
            self.diagnostics.extend(
                info.warnings
                    .iter()
                    .map(|warning| Diagnostic::warning(span, format!("`{shown}` {warning}"))),
            );
            let is_streamed = source.is_streamed;
            let id = *self.audio.entry(source.name.clone()).or_insert_with(|| {
                let TakeInfo { frames, rate, loop_points, envelope, markers, .. } = info;
                self.program.audio.push(Audio {
                    name: source.name.clone(),
                    frames,
                    rate,
                    loop_points,
                    envelope,
                    cues: Vec::new(),
                });
                self.gathered.audio.push((source, span, markers));
                AudioId(self.program.audio.len() as u32 - 1)
            });
            // What one bucket holds in memory anyway, none streams.
            self.gathered.audio[id.index()].0.is_streamed &= is_streamed;
            ids.push(id);
        }
        self.index_takes(span, &ids);
        ids
    }
}

/// A file that `written` has matched in one language, with the placeholder back where the code is.
fn with_placeholder(found: &str, written: &str, code: &str) -> String {
    let marked = || written.split(['/', '\\']).filter(|part| part.contains(LANGUAGE));
    let restored = |part: &str| {
        let lower = part.to_ascii_lowercase();
        let fits = |name: &String| {
            marked().any(|pattern| wildmatch::WildMatch::new(&fold(pattern)).matches(&fold(name)))
        };
        let ways = lower
            .rmatch_indices(&code.to_ascii_lowercase())
            .map(|(at, _)| [&part[..at], LANGUAGE, &part[at + code.len()..]].concat())
            .collect::<Vec<_>>();
        ways.into_iter().find(fits).unwrap_or(part.into())
    };
    found.split('/').map(restored).collect::<Vec<_>>().join("/")
}
