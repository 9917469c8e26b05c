//! What Spirant's own tools need beyond a game's interface. Internal: nothing here is promised to stay.

mod analysis;
mod coverage;
mod interface;
mod inventory;
mod text_file;
mod trial;
mod views;

use spirant_compiler::Span;
pub use spirant_compiler::table;
use spirant_vm::program::Role;
pub use spirant_vm::program::{MAIN_EMITTER, Unit};
pub use spirant_vm::suggest;

pub use crate::bank::project::Text;
pub use crate::bank::text::decode_text;
pub use crate::capture::reader::Capture;
pub use crate::engine::replay::Replay;
#[cfg(feature = "link")]
pub use crate::link::{
    Response,
    announcement::{Announcement, user_folder},
    peer::LinkClient,
    tape::feed_link,
};
pub use crate::stored::{unreadable, unwritable};
use crate::{Bank, Diagnostic, Engine, Error, Place};
pub use analysis::{Analyser, Analysis, LoadedTakes, TakeLoad, WantedTakes, text_of};
pub use coverage::{Coverage, UncoveredLine};
pub use interface::{Interface, Item, Signature, Type};
pub use inventory::{AudioFile, Inventory, TakeEntry, is_audio};
pub use text_file::TextFile;
pub use trial::run_test;
pub use views::{
    BucketEntry, BucketView, CueView, Parameter, TakeView, buckets, code_spans, member_name,
    parameters, take,
};

pub fn disassemble(bank: &Bank) -> String {
    spirant_vm::disassemble(bank.program(), |file, line| {
        Some(bank.sources().get(file as usize)?.line(line))
    })
}

/// An error about a place in the bank's scripts, with its source line if the bank has that.
pub fn error_at(bank: &Bank, place: &Place, message: &str) -> Diagnostic {
    let Some((file, source)) =
        (0..).zip(bank.sources()).find(|(_, source)| *source.path == *place.file)
    else {
        return Diagnostic::general(format!("{place}: {message}"));
    };
    let line = source.line(place.line);
    let offset = |count: usize| {
        (source.line_range(place.line).start + line.floor_char_boundary(count)) as u32
    };
    let start = line
        .char_indices()
        .nth(place.column.saturating_sub(1) as usize)
        .map_or(line.len(), |(at, _)| at);
    let span = Span { file, start: offset(start), end: offset(start + place.length as usize) };
    Diagnostic::new(&spirant_compiler::Diagnostic::error(span, message), bank.sources())
}

/// Fails as starting it would.
pub fn find_routine(bank: &Bank, name: &str, is_scene: bool) -> Result<(), Error> {
    bank.catalogue().sound(name, if is_scene { Role::Scene } else { Role::Sound }).map(drop)
}

/// Every file that compiling it read, in full.
pub fn source_files(bank: &Bank) -> impl Iterator<Item = &std::path::PathBuf> {
    bank.footprint().into_iter().flat_map(|footprint| footprint.files.keys())
}

/// Their paths from the project's root.
pub fn scripts(bank: &Bank) -> impl Iterator<Item = &str> {
    bank.sources()
        .iter()
        .filter(|source| source.is_script && !source.is_embedded)
        .map(|source| source.path.as_str())
}

/// A library's name without its module, if that reaches it.
pub fn short_name<'a>(bank: &Bank, name: &'a str) -> &'a str {
    bank.catalogue().shortest(name)
}

/// Whether a name is that of something in a module that the project only uses.
pub fn is_embedded(bank: &Bank, name: &str) -> bool {
    let is_own = |path: &String| {
        bank.sources().iter().any(|source| !source.is_embedded && source.path == *path)
    };
    let is_home = |module| {
        bank.program()
            .files
            .iter()
            .any(|path| *path == format!("std/{module}.scr") && !is_own(path))
    };
    name.split_once('.').is_some_and(|(module, _)| is_home(module))
}

/// The names that scenes and tests give their emitters.
pub fn emitter_names(bank: &Bank) -> &[String] {
    &bank.program().emitter_names
}

/// The samples of a take, by channel, and their rate.
pub fn samples<'a>(bank: &'a Bank, take: &str) -> Option<(Vec<&'a [f32]>, u32)> {
    let clip = &bank.audio()[bank.takes().position(|known| known == take)?].as_ref()?.clip;
    Some((clip.channels().collect(), clip.rate()))
}

/// As `Engine::open`. `tap` gets each buffer from frame 0 on, on the audio thread.
#[cfg(feature = "device")]
pub fn open_tapped(
    bank: Bank,
    settings: crate::Settings,
    tap: impl FnMut(&[[f32; spirant_audio::MAX_CHANNELS]]) + Send + 'static,
) -> Result<Engine, Error> {
    Engine::open_tapped(bank, settings, tap)
}

/// As `Engine::watch`. A save is refused if `demand` gives a reason.
#[cfg(feature = "watch")]
pub fn watch_for(
    engine: &mut Engine,
    demand: impl Fn(&Bank) -> Result<(), String> + Send + 'static,
) -> Result<(), Error> {
    engine.watch_for(Box::new(demand))
}

/// As `Engine::end_capture`, for a run that ends before the frame `frames`, but for so many of its events.
pub fn end_capture_at(engine: &mut Engine, frames: u64, last_events: u64) -> Result<(), Error> {
    engine.end_capture_at(frames, last_events)
}

/// Instead of the best that the processor has.
pub fn use_simd(settings: &mut crate::Settings, simd: spirant_audio::Simd) {
    settings.observed.simd = Some(simd);
}

/// Asks for an `EventKind::Cut` whenever a take is cut short.
pub fn report_cuts(settings: &mut crate::Settings) {
    settings.observed.cuts = true;
}

/// For each take that is in a declared bucket, the first such bucket.
pub fn buckets_by_take(bank: &Bank) -> std::collections::HashMap<&str, &str> {
    let program = bank.program();
    let declared = program.buckets.iter().rev().filter(|bucket| !bucket.name.contains(['#', '=']));
    let pairs = declared
        .flat_map(|bucket| bucket.entries.iter().map(move |entry| (entry.recording, bucket)));
    let all_audio = |recording: &'_ spirant_vm::program::Recording| {
        Vec::from_iter(recording.dubs.iter().map(|&(_, dub)| dub).chain([recording.audio]))
    };
    pairs
        .flat_map(|(take, bucket)| {
            all_audio(&program.recordings[take.index()])
                .into_iter()
                .map(move |audio| (audio, bucket))
        })
        .map(|(audio, bucket)| {
            (program.audio[audio.index()].name.as_str(), short_name(bank, &bucket.name))
        })
        .collect()
}

/// The capacities of the command line.
pub fn command_line_settings() -> crate::Settings {
    let mut settings = crate::Settings::default();
    let capacities = &mut settings.capacities;
    (capacities.emitters, capacities.voices, capacities.audible_takes) = (16_384, 32_768, 4096);
    (capacities.events, capacities.starts_per_update, capacities.instructions) =
        (1 << 17, 32_768, 20_000_000);
    capacities.streams = 64;
    settings
}

/// The same for banks of the same program and audio.
pub fn digest(bank: &Bank) -> u128 {
    bank.digest()
}

/// Compiles what is saved, as `Engine::watch` does.
#[cfg(feature = "watch")]
pub struct SaveWatcher(crate::watch::Watcher);

#[cfg(feature = "watch")]
impl SaveWatcher {
    pub fn of(bank: Bank) -> std::io::Result<Self> {
        crate::watch::Watcher::start(Box::new(|_| Ok(())))
            .inspect(|watcher| watcher.follow(crate::engine::MAIN, Some(bank)))
            .map(Self)
    }

    pub fn next_save(&self) -> Option<Result<Bank, crate::BankError>> {
        self.0.next_save().map(|(_, save)| save)
    }
}

pub fn unit_of(kind: &crate::ValueKind) -> Option<Unit> {
    match kind {
        crate::ValueKind::Int | crate::ValueKind::Number => Some(Unit::Number),
        crate::ValueKind::Time => Some(Unit::Time),
        crate::ValueKind::Gain => Some(Unit::Gain),
        crate::ValueKind::Pitch => Some(Unit::Pitch),
        crate::ValueKind::Freq => Some(Unit::Freq),
        _ => None,
    }
}

/// What a variable that holds a bucket, a curve, a record or a table can be set to.
pub fn choices_for(bank: &Bank, variable: &str) -> Vec<String> {
    use spirant_vm::program::Kind;
    let (catalogue, program) = (bank.catalogue(), bank.program());
    let Ok(kind) = catalogue.address(variable).map(|address| catalogue.kind_at(address)) else {
        return Vec::new();
    };
    let buckets =
        program.buckets.iter().filter(|_| *kind == Kind::Bucket).map(|bucket| &bucket.name);
    let curves = program
        .curves
        .iter()
        .filter(|curve| *kind == Kind::Curve { x: curve.x, y: curve.y })
        .map(|curve| &curve.name);
    let constants = program
        .constants
        .iter()
        .filter(|constant| constant.kind == *kind)
        .map(|constant| &constant.name);
    buckets
        .chain(curves)
        .chain(constants)
        .filter(|name| crate::catalogue::is_public(name))
        .cloned()
        .collect()
}
