//! What Spirant's own tools need beyond a game's interface. Internal: nothing here is promised to stay.

mod coverage;

use spirant_compiler::Span;
pub use spirant_compiler::table;
pub use spirant_vm::program::{MAIN_EMITTER, Unit};
pub use spirant_vm::suggest;

pub use crate::bank::text::decode_text;
pub use crate::bank::trees::unreadable;
use crate::{Bank, Diagnostic, Place};
pub use coverage::{Coverage, Gap};

pub fn disassemble(bank: &Bank) -> String {
    spirant_vm::disassemble(bank.program(), |file, line| Some(bank.sources().get(file as usize)?.line(line)))
}

/// An error about a place in the bank's scripts, with its source line.
pub fn error_at(bank: &Bank, place: &Place, message: &str) -> Diagnostic {
    let span = Span { file: place.compiled.file, start: place.compiled.start, end: place.compiled.end };
    Diagnostic::new(&spirant_compiler::Diagnostic::error(span, message), bank.sources())
}

/// Their paths from the project's root.
pub fn scripts(bank: &Bank) -> impl Iterator<Item = &str> {
    bank.sources()
        .iter()
        .filter(|source| source.is_script && !source.is_embedded)
        .map(|source| source.path.as_str())
}

/// The paths of the strings tables and cue tracks.
pub fn texts(bank: &Bank) -> impl Iterator<Item = &str> {
    bank.sources().iter().filter(|source| !source.is_script).map(|source| source.path.as_str())
}

/// A library's name without its module, if that reaches it.
pub fn shortest<'a>(bank: &Bank, name: &'a str) -> &'a str {
    bank.shortest(name)
}

/// Whether a name is that of something in a module that the project only uses.
pub fn is_embedded(bank: &Bank, name: &str) -> bool {
    let is_home = |module| {
        bank.sources().iter().any(|source| source.is_embedded && source.path == format!("std/{module}.scr"))
    };
    name.split_once('.').is_some_and(|(module, _)| is_home(module))
}

/// The names that scenes and tests give their emitters.
pub fn emitter_names(bank: &Bank) -> &[String] {
    &bank.program().emitter_names
}

/// The samples of a take, by channel, and their rate.
pub fn samples<'a>(bank: &'a Bank, take: &str) -> Option<(Vec<&'a [f32]>, u32)> {
    let clip = &bank.clips()[bank.takes().position(|known| known == take)?];
    Some((clip.channels().collect(), clip.rate()))
}

/// As `Engine::open`. `tap` gets each buffer from frame 0 on, on the audio thread.
#[cfg(feature = "device")]
pub fn open_tapped(
    bank: Bank,
    settings: crate::Settings,
    tap: impl FnMut(&[[f32; spirant_audio::MAX_CHANNELS]]) + Send + 'static,
) -> Result<crate::Engine, crate::Error> {
    crate::Engine::open_tapped(bank, settings, tap)
}

/// Asks for an `EventKind::Cut` whenever a take is cut short.
pub fn report_cuts(settings: &mut crate::Settings) {
    settings.observed.cuts = true;
}

/// For each take that is in a declared bucket, the first such bucket.
pub fn buckets_by_take(bank: &Bank) -> std::collections::HashMap<&str, &str> {
    let program = bank.program();
    let declared = program.buckets.iter().rev().filter(|bucket| !bucket.name.contains(['#', '=']));
    let pairs = declared.flat_map(|bucket| bucket.entries.iter().map(move |entry| (entry.recording, bucket)));
    let all_audio = |recording: &'_ spirant_vm::program::Recording| {
        Vec::from_iter(recording.dubs.iter().map(|&(_, dub)| dub).chain([recording.audio]))
    };
    pairs
        .flat_map(|(take, bucket)| {
            all_audio(&program.recordings[take.index()]).into_iter().map(move |audio| (audio, bucket))
        })
        .map(|(audio, bucket)| (program.audio[audio.index()].name.as_str(), bank.shortest(&bucket.name)))
        .collect()
}
