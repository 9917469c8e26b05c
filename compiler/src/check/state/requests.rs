//! Settles on one storage for each take, however many places name it.

use std::collections::{BTreeMap, HashMap};

use super::diagnostics::Diagnostics;
use crate::diagnostic::Diagnostic;
use crate::files::{Codec, Storage, TakeSource};
use crate::source::Span;

#[derive(Default)]
pub struct Requests {
    list: Vec<Request>,
    positions: HashMap<String, usize>,
    /// For each pair of places that name different codecs, the first take that they share.
    rivals: BTreeMap<[Span; 2], (usize, [Codec; 2])>,
}

struct Request {
    source: TakeSource,
    /// The place whose codec the take has so far.
    codec_place: Span,
}

impl Requests {
    pub fn add(&mut self, source: &TakeSource, span: Span) {
        let Some(&position) = self.positions.get(&source.name) else {
            self.positions.insert(source.name.clone(), self.list.len());
            self.list.push(Request { source: source.clone(), codec_place: span });
            return;
        };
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
    }

    pub fn sources(&self) -> impl Iterator<Item = &TakeSource> {
        self.list.iter().map(|request| &request.source)
    }

    pub fn storage(&self, name: &str) -> Storage {
        self.list[self.positions[name]].source.storage
    }

    pub fn warn_of_rival_codecs(&self, diagnostics: &mut Diagnostics) {
        for (&[first, second], &(position, [old, new])) in &self.rivals {
            let TakeSource { name, storage, .. } = &self.list[position].source;
            let finest = storage.codec.unwrap_or(new);
            let message = format!(
                "`{name}` is wanted as {new} here and as {old} elsewhere, and is stored once"
            );
            let fix = format!("it is stored as {finest}; give both buckets the same codec");
            let warning = Diagnostic::warning(second, message).fix(fix).of_kind("rival codecs");
            diagnostics.push(warning.related(first, format!("it is wanted as {old} here")));
        }
    }
}
