//! Finds and loads the recordings that scripts name: files, and stand-ins from `synth`.

use spirant_vm::program::{Kind, Recording, Unit, take};
use spirant_vm::{BucketId, RecordingId, limits};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::files::{Recipe, RecipeParam, TakeSource};
use crate::hir::{Expr, ExprKind};
use crate::paths::is_glob;
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Word};
use crate::types::Type;

const USUAL_STAND_INS: f64 = 4.0;
const MOST_STAND_INS: f64 = 100.0;

impl Checker<'_> {
    /// A file in quotes is a take, and a glob is a bucket.
    pub(super) fn quoted(&mut self, path: &str, hint: Option<&Type>, span: Span) -> Expr {
        if let Some(ty) = hint.filter(|ty| !matches!(ty, Type::Take | Type::Bucket | Type::Unknown)) {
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

    pub(super) fn files_named(&mut self, path: &str, is_streamed: bool, span: Span) -> Vec<RecordingId> {
        let found = self.finder.find(&self.project.sources[span.file as usize].path, path, span);
        let found = found.map_err(|error| self.report(*error)).unwrap_or_default();
        self.load(found.into_iter().map(|name| TakeSource { name, is_streamed, synth: None }).collect(), span)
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
        let bucket = &self.program.buckets[bucket.index()].name;
        let source = |number| TakeSource {
            name: format!("synth/{bucket}/{recipe}-{number}"),
            is_streamed: false,
            synth: Some((recipe.clone(), settings.clone())),
        };
        let sources = (*made + 1..=*made + count as usize).map(source).collect();
        *made += count as usize;
        self.load(sources, span)
    }

    fn recipe(&mut self, arguments: &[Argument], span: Span) -> Option<(String, Vec<(String, f64)>)> {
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
        let Some(Recipe { mut params, .. }) = recipes.iter().find(|recipe| recipe.name == *name).cloned()
        else {
            let known: Vec<&str> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
            self.not_one_of(&Word { text: name.clone(), span: *span }, "`synth` cannot make", &known, None);
            return None;
        };
        params.push(RecipeParam { name: "takes".into(), kind: Kind::Int, low: 1.0, high: MOST_STAND_INS });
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
            let [low, high] = [param.low, param.high].map(|end| ty.unit().unwrap_or(Unit::Number).show(end));
            self.error(
                argument.value.span,
                format!("`{}` is out of range", name.text),
                format!("choose from {low} to {high}"),
            );
            return None;
        }
        Some((name.text.clone(), value))
    }

    fn load(&mut self, sources: Vec<TakeSource>, span: Span) -> Vec<RecordingId> {
        // A header that is going to be tried again may have skipped entries, and misnumbered these.
        if !self.awaited.is_empty() {
            return Vec::new();
        }
        let mut ids = Vec::new();
        for (loaded, source) in self.finder.files.load(&sources).into_iter().zip(sources) {
            let shown = self.finder.files.shown_path(&source.name);
            let loaded = loaded.and_then(|info| match limits::RECORDING_RATES.contains(&info.rate) {
                true => Ok(info),
                false => Err(format!(
                    "has a sample rate of {} Hz, and the most is {}",
                    info.rate,
                    limits::RECORDING_RATES.end()
                )),
            });
            let Ok(info) =
                loaded.map_err(|cause| self.report(Diagnostic::error(span, format!("`{shown}` {cause}"))))
            else {
                continue;
            };
            self.diagnostics.extend(
                info.warnings.iter().map(|warning| Diagnostic::warning(span, format!("`{shown}` {warning}"))),
            );
            let is_streamed = source.is_streamed;
            let id = *self.recordings.entry(source.name.clone()).or_insert_with(|| {
                self.program.recordings.push(Recording {
                    name: source.name.clone(),
                    frames: info.frames,
                    rate: info.rate,
                    loop_points: info.loop_points,
                });
                self.takes.push(source);
                RecordingId(self.takes.len() as u32 - 1)
            });
            // What one bucket holds in memory anyway, none streams.
            self.takes[id.index()].is_streamed &= is_streamed;
            ids.push(id);
        }
        ids
    }
}
