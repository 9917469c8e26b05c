//! Reads text files in the encodings that editors and spreadsheets save.
//!
//! Errors are the end of a sentence that begins with the file's name.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use spirant_compiler::Text;

const MAX_BYTES: u64 = 16 << 20;

/// The first bytes of files that people mistake for plain text, and what to tell them.
const REFUSED_SIGNATURES: [(&[u8], &str); 5] = [
    (b"\xFF\xFE\0\0", "is UTF-32; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "is UTF-32; save it as UTF-8"),
    (b"PK\x03\x04", "is a workbook or document; save it as CSV or plain text"),
    (b"\xD0\xCF\x11\xE0", "is a workbook or document; save it as CSV or plain text"),
    (b"{\\rtf", "is rich text; save it as plain text"),
];

/// Reads all of a text file's bytes, unless it is too large.
pub(crate) fn read_whole(file: &spirant_audio::Bytes) -> Result<Vec<u8>, String> {
    if file.size() > MAX_BYTES {
        return Err(format!("is larger than {} MB", MAX_BYTES >> 20));
    }
    file.read(0, MAX_BYTES).map_err(|error| crate::stored::unreadable(&error))
}

/// Decodes UTF-8, UTF-16 or a legacy code page, and turns every line ending into `\n`. An error is
/// the end of a sentence that begins with the file's name.
pub fn decode_text(bytes: &[u8]) -> Result<Text, String> {
    for (signature, cause) in REFUSED_SIGNATURES {
        if bytes.starts_with(signature) {
            return Err(cause.into());
        }
    }

    let (encoding, mark_length) = encoding_of(bytes);
    let name = encoding.name();
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    // Some tools write one carriage return too many at the end of each line.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");

    if text.contains('\0') {
        let line = first_line_with(&text, |letter| letter == '\0');
        return Err(format!("is not text: line {line} holds a zero byte"));
    }
    if is_damaged {
        let line = first_line_with(&text, |letter| letter == char::REPLACEMENT_CHARACTER);
        return Err(format!("is not whole {name} on line {line}; save it as UTF-8"));
    }
    if [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
        return Ok(Text { text, guess: None });
    }

    let line = first_line_with(&text, |letter| !letter.is_ascii());
    let warning = format!("is not Unicode, and is read as {name} by a guess; save it as UTF-8");
    Ok(Text { text, guess: Some((line as u32, warning)) })
}

/// The number, from 1, of the first line that has a matching character, or else of the last line.
fn first_line_with(text: &str, matches: impl Fn(char) -> bool) -> usize {
    let end = text.find(matches).unwrap_or(text.len());
    text[..end].matches('\n').count() + 1
}

/// Returns the encoding, and the length of the byte order mark or 0.
pub(crate) fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0))
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // Scripts and tables are mostly ASCII, which in UTF-16 has a zero in every other byte.
    let head = &bytes[..bytes.len().min(4096)];
    let zeros_from =
        |first: usize| head.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let even_zeros = zeros_from(0);
    let odd_zeros = zeros_from(1);

    if odd_zeros > head.len() / 8 + even_zeros {
        UTF_16LE
    } else if even_zeros > head.len() / 8 + odd_zeros {
        UTF_16BE
    } else if std::str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "play \"Åndedræt/rolig på én gang.wav\" // første forsøg\r\n";
        let utf_16 = |byte_order: fn(u16) -> [u8; 2], mark: &str| {
            format!("{mark}{text}").encode_utf16().flat_map(byte_order).collect::<Vec<u8>>()
        };
        let unicode_files = [
            text.into(),
            format!("\u{feff}{text}").into_bytes(),
            utf_16(u16::to_le_bytes, "\u{feff}"),
            utf_16(u16::to_be_bytes, "\u{feff}"),
            utf_16(u16::to_le_bytes, ""),
            utf_16(u16::to_be_bytes, ""),
        ];
        for bytes in unicode_files {
            let decoded = decode_text(&bytes).unwrap();
            assert_eq!(decoded.text, text.replace('\r', ""));
            assert!(decoded.guess.is_none());
        }

        let legacy = decode_text(&encoding_rs::WINDOWS_1252.encode(text).0).unwrap();
        assert_eq!(legacy.text, text.replace('\r', ""));
        assert!(legacy.guess.is_some());
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_line() {
        assert_eq!(
            decode_text(b"one\ntwo and more\0").unwrap_err(),
            "is not text: line 2 holds a zero byte"
        );
        assert_eq!(
            decode_text(b"\xEF\xBB\xBFone\n\xE5").unwrap_err(),
            "is not whole UTF-8 on line 2; save it as UTF-8"
        );
    }
}
