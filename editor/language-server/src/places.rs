//! Places and files as the protocol writes them: lines from 0, columns in UTF-16, and URIs.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use spirant_compiler::{Source, Span};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

/// One past the end of a line is its end.
pub fn offset(source: &Source, position: &Value) -> u32 {
    let number = |name: &str| position[name].as_u64().unwrap_or(0).min(1 << 30) as u32;
    let (line, mut units) = (source.line_range(number("line") + 1), 0);
    let is_reached = |&(_, character): &(usize, char)| {
        units += character.len_utf16() as u32;
        units > number("character")
    };
    source.text[line.clone()]
        .char_indices()
        .find(is_reached)
        .map_or(line.end, |(at, _)| line.start + at) as u32
}

fn position(source: &Source, offset: u32) -> Value {
    let line = source.line_at(offset);
    let before =
        source.text.get(source.line_range(line).start..offset as usize).unwrap_or_default();
    json!({ "line": line - 1, "character": before.encode_utf16().count() })
}

pub fn range(source: &Source, span: Span) -> Value {
    json!({ "start": position(source, span.start), "end": position(source, span.end) })
}

/// In full, and through no links. The file need not exist.
pub fn path(uri: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let written = PathBuf::from(match decoded.strip_prefix('/') {
        Some(rest) if cfg!(windows) => rest.into(),
        None if cfg!(windows) => format!("//{decoded}"),
        _ => decoded.into_owned(),
    });
    written
        .canonicalize()
        .ok()
        .or_else(|| Some(written.parent()?.canonicalize().ok()?.join(written.file_name()?)))
}

pub fn uri(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if cfg!(windows) {
        format!("/{}", text.trim_start_matches(r"\\?\").replace('\\', "/"))
    } else {
        text.into()
    };
    format!("file://{}", utf8_percent_encode(&text, ESCAPED))
}
