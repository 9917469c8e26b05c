//! Places and files as the protocol writes them: lines from 0, columns in UTF-16, and URIs.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use spirant_compiler::{Source, Span};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

/// The byte offset of a position. A position past the end of its line means the end of that line.
pub fn offset(source: &Source, position: Position) -> u32 {
    let line = source.line_range(position.line.saturating_add(1));
    let mut units = 0;
    for (at, character) in source.text[line.clone()].char_indices() {
        units += character.len_utf16() as u32;
        if units > position.character {
            return (line.start + at) as u32;
        }
    }
    line.end as u32
}

fn position(source: &Source, offset: u32) -> Position {
    let line = source.line_at(offset);
    let line_start = source.line_range(line).start;
    let before = source.text.get(line_start..offset as usize).unwrap_or_default();
    Position::new(line - 1, before.encode_utf16().count() as u32)
}

pub fn range(source: &Source, span: Span) -> Range {
    Range::new(position(source, span.start), position(source, span.end))
}

/// The canonical path of a `file:` URI. The file need not exist, and nor need its folder.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let decoded = percent_decode_str(uri.as_str().strip_prefix("file://")?).decode_utf8().ok()?;
    let path = PathBuf::from(match decoded.strip_prefix('/') {
        Some(drive_and_path) if cfg!(windows) => drive_and_path.into(),
        None if cfg!(windows) => format!("//{decoded}"),
        _ => decoded.into_owned(),
    });
    path.ancestors().find_map(|existing| {
        let mut canonical = existing.canonicalize().ok()?;
        canonical.extend(path.strip_prefix(existing).ok()?);
        Some(canonical)
    })
}

pub fn uri(path: &Path) -> Option<Uri> {
    let mut text = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        text = format!("/{}", text.trim_start_matches(r"\\?\").replace('\\', "/"));
    }
    format!("file://{}", utf8_percent_encode(&text, ESCAPED)).parse().ok()
}
