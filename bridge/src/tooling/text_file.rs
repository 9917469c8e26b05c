//! A script that a tool rewrites. Its encoding, its byte order mark and its line endings are kept.

use std::io::Write;
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::bank::build::replace;
use crate::bank::text::{decode_text, encoding_of, read_whole};
use crate::stored::{self, unwritable};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct TextFile {
    bytes: Vec<u8>,
    /// The text, with `\n` for every line ending.
    pub text: String,
}

impl TextFile {
    /// Reads and decodes a file. An error names the file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = stored::open(path).and_then(|file| read_whole(&file));
        let file = bytes.and_then(|bytes| Ok(Self { text: decode_text(&bytes)?.text, bytes }));
        file.map_err(|cause| format!("`{}` {cause}", path.display()))
    }

    /// Replaces the file with new text, either completely or not at all. An error names the file.
    pub fn write(&self, path: &Path, text: &str) -> Result<Self, String> {
        if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(format!("`{}` is read-only; check it out first", path.display()));
        }
        let bytes = self.bytes_for(text);
        replace(path, |out| out.write_all(&bytes))
            .map_err(|error| format!("`{}` {}", path.display(), unwritable(&error)))?;
        Ok(Self { bytes, text: text.into() })
    }

    fn bytes_for(&self, text: &str) -> Vec<u8> {
        let (encoding, mark) = encoding_of(&self.bytes);
        let old_text = encoding.decode_without_bom_handling(&self.bytes[mark..]).0;
        let text = with_line_endings_of(&old_text, text);

        let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let body = match encoding.encode(&text) {
            _ if encoding == UTF_16LE => wide(u16::to_le_bytes),
            _ if encoding == UTF_16BE => wide(u16::to_be_bytes),
            // An old code page may lack a character that has been typed. The file then becomes
            // UTF-8.
            (_, _, true) => text.as_bytes().into(),
            (bytes, ..) => bytes.into_owned(),
        };
        [&self.bytes[..mark], &body].concat()
    }
}

/// Gives each line of `text` the ending that the same line has in `old`. If the number of lines has
/// changed, every line gets the ending of the first.
fn with_line_endings_of(old: &str, text: &str) -> String {
    let mut endings: Vec<&str> = old
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| &line[line.trim_end_matches(['\r', '\n']).len()..])
        .collect();
    if endings.len() != text.matches('\n').count() {
        endings.truncate(1);
    }

    let ending = |line: usize| endings.get(line).or(endings.first()).copied().unwrap_or("\n");
    let lines = text.split_inclusive('\n').enumerate();
    lines.map(|(index, line)| line.replace('\n', ending(index))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
        let file = TextFile { bytes: bytes.into(), text: decode_text(bytes).unwrap().text };
        file.bytes_for(&file.text.replace(from, to))
    }

    #[test]
    fn only_what_was_edited_changes() {
        assert_eq!(edited(b"\xEF\xBB\xBFa\r\nb\nc", "b", "x"), b"\xEF\xBB\xBFa\r\nx\nc");
        assert_eq!(edited(b"a\r\nb\r\n", "b", "b\nc"), b"a\r\nb\r\nc\r\n");
        assert_eq!(edited(b"\xFF\xFEa\0\n\0", "a", "\u{e5}"), b"\xFF\xFE\xE5\0\n\0");
        assert_eq!(edited(b"// f\xF8rste fors\xF8g 1", "1", "2"), b"// f\xF8rste fors\xF8g 2");
        assert_eq!(
            edited(b"// f\xF8rste fors\xF8g 1", "1", "息"),
            "// første forsøg 息".as_bytes()
        );
    }
}
