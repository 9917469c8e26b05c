//! `synth(…)`, which asks for stand-ins: takes that are made up and not recorded.

use std::sync::Arc;

use spirant_vm::program::{Kind, Unit};
use spirant_vm::{BucketId, RecordingId};

use crate::assets::precedent::Question;
use crate::check::state::Checker;
use crate::files::{Recipe, RecipeParam, StandIn, Storage, TakeSource};
use crate::source::Span;
use crate::syntax::ast::{Argument, Word};
use crate::types::Type;

const DEFAULT_COUNT: f64 = 4.0;
const MAX_COUNT: f64 = 100.0;
/// The limit for all of a project's stand-ins together. A few lines could otherwise ask for all of
/// memory.
const MAX_TOTAL_SECONDS: f64 = 3600.0;
/// Against that limit, a stand-in without a `length` counts as an ordinary breath.
const ASSUMED_SECONDS: f64 = 2.0;

impl Checker<'_> {
    /// `made` is the number of stand-ins that the bucket has so far, since they are named in order.
    pub fn stand_ins(
        &mut self,
        bucket: BucketId,
        arguments: &[Argument],
        storage: Storage,
        made: &mut usize,
        span: Span,
    ) -> Vec<RecordingId> {
        let Some(recipe) = self.recipe(arguments, span) else { return Vec::new() };
        let Some(mut settings) = self.recipe_settings(&recipe, &arguments[1..]) else {
            return Vec::new();
        };

        let count = settings.iter().rfind(|(name, _)| name == "takes");
        let count = count.map_or(DEFAULT_COUNT, |&(_, count)| count);
        settings.retain(|(name, _)| name != "takes");
        let length = settings.iter().find(|(name, _)| name == "length");
        let length = length.map_or(ASSUMED_SECONDS, |&(_, length)| length);

        let seconds = if self.headers.is_blocked() { 0.0 } else { count * length };
        if self.assets.add_stand_in_seconds(seconds) > MAX_TOTAL_SECONDS {
            let message = "with this, the project's stand-ins last more than an hour";
            self.diagnostics.error(span, message, "use fewer or shorter ones");
            return Vec::new();
        }

        let bucket = self.declarations.program().buckets[bucket.index()].name.clone();
        let stand_in = Arc::new(StandIn { recipe: recipe.name.clone(), settings });
        let mut sources = Vec::new();
        for _ in 0..count as usize {
            *made += 1;
            sources.push(TakeSource {
                file: self.assets.id_of(&format!("synth/{bucket}/{}-{made}", recipe.name)),
                storage: Storage { needs_loudness: storage.needs_loudness, ..Storage::default() },
                stand_in: Some(stand_in.clone()),
                region: None,
            });
        }
        self.ask_for_takes(Question::StandIns(sources), span)
    }

    /// The recipe that the first argument names.
    fn recipe(&mut self, arguments: &[Argument], span: Span) -> Option<Recipe> {
        let first = arguments.first().filter(|first| first.name.is_none());
        let Some(name) = first.and_then(|first| first.value.as_name()) else {
            let fix = "write `synth(breath, effort: 0.8, takes: 6)`";
            self.diagnostics.error(span, "`synth` begins with what it makes", fix);
            return None;
        };

        let recipes = self.assets.recipes();
        let recipe = recipes.iter().find(|recipe| recipe.name == name);
        if recipe.is_none() {
            let word = Word { text: name.into(), span: arguments[0].value.span };
            let known: Vec<&str> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
            self.diagnostics.not_one_of(&word, "`synth` cannot make", &known, None);
        }
        recipe.cloned()
    }

    /// Checks all the settings, and returns them if none has an error.
    fn recipe_settings(
        &mut self,
        recipe: &Recipe,
        arguments: &[Argument],
    ) -> Option<Vec<(String, f64)>> {
        let mut params = recipe.params.clone();
        params.push(RecipeParam {
            name: "takes".into(),
            kind: Kind::Int,
            low: 1.0,
            high: MAX_COUNT,
        });
        let names = arguments.iter().filter_map(|argument| argument.name.as_ref());
        self.diagnostics.forbid_repeats(names);

        let mut settings = Vec::new();
        for argument in arguments {
            settings.extend(self.recipe_setting(&recipe.name, &params, argument));
        }
        (settings.len() == arguments.len()).then_some(settings)
    }

    fn recipe_setting(
        &mut self,
        recipe: &str,
        params: &[RecipeParam],
        argument: &Argument,
    ) -> Option<(String, f64)> {
        let span = argument.value.span;
        let Some(name) = &argument.name else {
            let fix = format!("write one such as `{}: …`", params[0].name);
            self.diagnostics.error(span, "the settings of `synth` have names", fix);
            return None;
        };
        let Some(param) = params.iter().find(|param| param.name == name.text) else {
            let known: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            self.diagnostics.not_one_of(name, &format!("`{recipe}` has no setting"), &known, None);
            return None;
        };

        let ty = match param.kind {
            Kind::Measure(unit) => Type::Measure(unit),
            Kind::Int => Type::Int,
            _ => Type::Bool,
        };
        let value = self.constant(&argument.value, &ty, &name.quoted())?;
        if !(param.low..=param.high).contains(&value) {
            let unit = ty.unit().unwrap_or(Unit::Number);
            let fix = format!("choose from {} to {}", unit.show(param.low), unit.show(param.high));
            self.diagnostics.error(span, format!("`{}` is out of range", name.text), fix);
            return None;
        }
        Some((name.text.clone(), value))
    }
}
