//! The text and the files that a bank was compiled from.

use std::path::PathBuf;

use spirant_compiler::Span;

use crate::{Bank, Diagnostic, Place};

/// Returns a hash that is the same for banks with the same program and the same audio.
pub fn digest(bank: &Bank) -> u128 {
    bank.digest()
}

/// Lists the bank's instructions, with their source lines if the bank has those.
pub fn disassemble(bank: &Bank) -> String {
    spirant_vm::disassemble(bank.program(), |file, line| {
        Some(bank.sources().get(file as usize)?.line(line))
    })
}

/// Makes an error about a place in the bank's scripts, with its source line if the bank has that.
pub fn error_at(bank: &Bank, place: &Place, message: &str) -> Diagnostic {
    let mut sources = (0..).zip(bank.sources());
    let Some((file, source)) = sources.find(|(_, source)| *source.path == *place.file) else {
        return Diagnostic::general(format!("{place}: {message}"));
    };

    // A place's column counts characters, but its length and a span count bytes.
    let line = source.line(place.line);
    let first_character = line.char_indices().nth(place.column.saturating_sub(1) as usize);
    let start = first_character.map_or(line.len(), |(index, _)| index);
    let line_start = source.line_range(place.line).start;
    let offset = |index: usize| (line_start + line.floor_char_boundary(index)) as u32;
    let span = Span { file, start: offset(start), end: offset(start + place.length as usize) };
    Diagnostic::new(&spirant_compiler::Diagnostic::error(span, message), bank.sources())
}

/// Lists the full path of every file that was read to compile the bank.
pub fn source_files(bank: &Bank) -> impl Iterator<Item = PathBuf> {
    let files = bank.footprint().into_iter().flat_map(|footprint| footprint.all_located(false));
    files.map(|(path, _)| path)
}

/// Lists the project's own scripts, by their paths from its root.
pub fn scripts(bank: &Bank) -> impl Iterator<Item = &str> {
    let own = bank.sources().iter().filter(|source| source.is_script && !source.is_embedded);
    own.map(|source| source.path.as_str())
}

/// Gives `None` for a bank that was loaded, which knows nothing of its project's paths.
pub fn lines_to_record(bank: &Bank) -> Option<Vec<spirant_compiler::LineToRecord>> {
    Some(spirant_compiler::lines_to_record(bank.program(), &bank.text()?.index))
}
