//! Settles on one storage for each take, however many places name it.

use std::collections::BTreeMap;

use spirant_vm::AudioId;

use crate::diagnostic::Diagnostic;
use crate::files::{Codec, FileId, Storage, TakeSource};
use crate::paths::Finder;
use crate::source::Span;

#[derive(Default)]
pub struct Requests {
    list: Vec<Request>,
    /// The position in `list` of each file's request.
    positions: Vec<Option<u32>>,
    /// For each pair of places that name different codecs, the first take that they share.
    rivals: BTreeMap<[Span; 2], (usize, [Codec; 2])>,
}

struct Request {
    source: TakeSource,
    /// The place whose codec the take has so far.
    codec_place: Span,
    audio: Option<AudioId>,
}

impl Requests {
    /// Returns the place for the take's id in the program.
    pub fn add(&mut self, source: &TakeSource, span: Span) -> &mut Option<AudioId> {
        let file = source.file.index();
        self.positions.resize(self.positions.len().max(file + 1), None);
        let position = *self.positions[file].get_or_insert(self.list.len() as u32) as usize;
        if position == self.list.len() {
            self.list.push(Request { source: source.clone(), codec_place: span, audio: None });
        }
        let request = &mut self.list[position];
        let before = request.source.storage;
        if let Some((old, new)) = before.codec.zip(source.storage.codec)
            && old != new
        {
            self.rivals.entry([request.codec_place, span]).or_insert((position, [old, new]));
        }
        request.source.storage = before.merge(source.storage);
        if request.source.storage.codec != before.codec {
            request.codec_place = span;
        }
        &mut request.audio
    }

    pub fn sources(&self) -> impl Iterator<Item = &TakeSource> {
        self.list.iter().map(|request| &request.source)
    }

    pub fn storage(&self, file: FileId) -> Storage {
        self.positions[file.index()]
            .map_or_else(Storage::default, |it| self.list[it as usize].source.storage)
    }

    pub fn warnings_of_rival_codecs(&self, finder: &Finder) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (&[first, second], &(position, [old, new])) in &self.rivals {
            let TakeSource { file, storage, .. } = &self.list[position].source;
            let name = finder.path_of(*file);
            let finest = storage.codec.unwrap_or(new);
            let message = format!(
                "`{name}` is wanted as {new} here and as {old} elsewhere, and is stored once"
            );
            let fix = format!("it is stored as {finest}; give both buckets the same codec");
            let warning = Diagnostic::warning(second, message).fix(fix).of_kind("rival codecs");
            warnings.push(warning.related(first, format!("it is wanted as {old} here")));
        }
        warnings
    }
}
