//! `spirant build`

use std::sync::Arc;

use spirant::tooling::{self, Budget, BuildOptions, Cache, Codec, TakeOptions};

use crate::arguments::{BuildArguments, CodecName};
use crate::load;
use crate::messages::{Failure, Outcome, bytes, counted, say, show_all, warn};
use crate::protection::{Content, protect};

pub fn run(arguments: &BuildArguments) -> Outcome {
    let BuildArguments { path, out, needs, .. } = arguments;
    let mut options = TakeOptions { rate: arguments.rate, ..load::measuring() };
    options.codec = codec(arguments)?;

    let bank = load::listed_bank(path, &options)?;
    let needed: Vec<_> =
        needs.iter().map(|path| load::listed_bank(path, &options)).collect::<Outcome<_>>()?;
    let sources = needed.iter().chain([&bank]).flat_map(tooling::source_files).chain(needs.clone());
    protect(sources, [(out.as_path(), Content::Bank)])?;

    let is_for_one_language = arguments.one_language;
    let build = BuildOptions {
        languages: arguments.language.clone(),
        budget: arguments.budget.map(|bytes| Budget { bytes, is_for_one_language }),
    };
    let memory = tooling::build(bank, out, &needed, &build).map_err(|error| {
        show_all(&error.diagnostics);
        Failure::Shown
    })?;

    let size = bytes(out.metadata().map_or(0, |metadata| metadata.len()));
    let takes = counted(memory.takes.len(), "take");
    say(format!("Wrote {} ({size} with {takes}).", out.display()));
    let mut needs = format!("It needs {} of memory", bytes(memory.total));
    if memory.languages.len() > 1 {
        needs += &format!(", or {} with one language", bytes(memory.total_in_one_language));
    }
    say(format!("{needs}."));
    finish_cache(options.cache);
    Ok(())
}

fn codec(arguments: &BuildArguments) -> Outcome<Option<Codec>> {
    if arguments.bitrate.is_some() && arguments.codec != Some(CodecName::Opus) {
        return Err(Failure::BadInput("`--bitrate` is only for `--codec opus`".into()));
    }
    let bitrate = arguments.bitrate.unwrap_or(Codec::DEFAULT_BITRATE);
    Ok(arguments.codec.map(|name| match name {
        CodecName::Pcm => Codec::Pcm,
        CodecName::Adpcm => Codec::Adpcm,
        CodecName::Opus => Codec::Opus { bitrate },
    }))
}

fn finish_cache(cache: Option<Arc<Cache>>) {
    let Some(cache) = cache.filter(|cache| cache.encoded() > 0) else { return };
    say(format!("Encoded {}.", counted(cache.encoded(), "new or changed take")));
    if let Some(problem) = cache.problem() {
        let folder = cache.folder().display();
        warn(format!(
            "the cache `{folder}` {}, so the next build encodes them again",
            tooling::unwritable(problem)
        ));
    }
    cache.prune();
}
