//! A script that a tool rewrites. It keeps its encoding, its mark and its line ends.

use std::io::Write;
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::bank::build::replace;
use crate::bank::text::{decode_text, encoding_of, read_whole};
use crate::stored::{self, unwritable};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct TextFile {
    bytes: Vec<u8>,
    /// With `\n` for every line end.
    pub text: String,
}

impl TextFile {
    /// Its errors name the file, as do those of `write`.
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = stored::open(path).and_then(|file| read_whole(&file));
        let file = bytes.and_then(|bytes| Ok(Self { text: decode_text(&bytes)?.text, bytes }));
        file.map_err(|cause| format!("`{}` {cause}", path.display()))
    }

    /// The file is replaced whole, or not at all.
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
        let old = encoding.decode_without_bom_handling(&self.bytes[mark..]).0;
        let mut ends = Vec::from_iter(
            old.split_inclusive('\n')
                .filter(|line| line.ends_with('\n'))
                .map(|line| &line[line.trim_end_matches(['\r', '\n']).len()..]),
        );
        if ends.len() != text.matches('\n').count() {
            ends.truncate(1);
        }
        let end = |line: usize| ends.get(line).or(ends.first()).copied().unwrap_or("\n");
        let text = String::from_iter(
            text.split_inclusive('\n')
                .enumerate()
                .map(|(index, line)| line.replace('\n', end(index))),
        );
        let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let body = match encoding.encode(&text) {
            _ if encoding == UTF_16LE => wide(u16::to_le_bytes),
            _ if encoding == UTF_16BE => wide(u16::to_be_bytes),
            // An old code page may lack what has been typed.
            (_, _, true) => text.as_bytes().into(),
            (bytes, ..) => bytes.into_owned(),
        };
        [&self.bytes[..mark], &body].concat()
    }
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
