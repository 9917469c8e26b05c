//! Text files as editors and spreadsheets save them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use spirant_compiler::Text;

const LARGEST: u64 = 16 << 20;

/// The error reads on from the file's name.
pub(crate) fn read_whole(file: &spirant_audio::Bytes) -> Result<Vec<u8>, String> {
    match file.size() {
        ..=LARGEST => file.read(0, LARGEST).map_err(|error| crate::stored::unreadable(&error)),
        _ => Err(format!("is larger than {} MB", LARGEST >> 20)),
    }
}

/// UTF-8, UTF-16 or a legacy code page. The error reads on from the file's name.
pub fn decode_text(bytes: &[u8]) -> Result<Text, String> {
    let refused: [(&[u8], &str); 5] = [
        (b"\xFF\xFE\0\0", "is UTF-32; save it as UTF-8"),
        (b"\0\0\xFE\xFF", "is UTF-32; save it as UTF-8"),
        (b"PK\x03\x04", "is a workbook or document; save it as CSV or plain text"),
        (b"\xD0\xCF\x11\xE0", "is a workbook or document; save it as CSV or plain text"),
        (b"{\\rtf", "is rich text; save it as plain text"),
    ];
    if let Some((_, cause)) = refused.into_iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(cause.into());
    }
    let (encoding, mark) = encoding_of(bytes);
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    // Some tools end each line twice, with a carriage return too many.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let line_where = |is_it: &dyn Fn(char) -> bool| {
        text.split(is_it).next().unwrap_or_default().matches('\n').count() + 1
    };
    let line_of = |bad: char| line_where(&|letter| letter == bad);
    let guess = (![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)).then(|| {
        (
            line_where(&|letter| !letter.is_ascii()) as u32,
            format!(
                "is not Unicode, and is read as {} by a guess; save it as UTF-8",
                encoding.name()
            ),
        )
    });
    match (text.contains('\0'), is_damaged) {
        (true, _) => Err(format!("is not text: line {} holds a zero byte", line_of('\0'))),
        (_, true) => Err(format!(
            "is not whole {} on line {}; save it as UTF-8",
            encoding.name(),
            line_of(char::REPLACEMENT_CHARACTER)
        )),
        _ => Ok(Text { text, guess }),
    }
}

/// With the length of its mark.
pub(crate) fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // Scripts and tables are mostly ASCII, which in UTF-16 has a zero in every other byte.
    let head = &bytes[..bytes.len().min(4096)];
    let zeros =
        |first: usize| head.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    match [zeros(0), zeros(1)] {
        [even, odd] if odd > head.len() / 8 + even => UTF_16LE,
        [even, odd] if even > head.len() / 8 + odd => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "play \"Åndedræt/rolig på én gang.wav\" // første forsøg\r\n";
        let wide = |order: fn(u16) -> [u8; 2], mark: &str| {
            format!("{mark}{text}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
        };
        let forms = [
            text.into(),
            format!("\u{feff}{text}").into_bytes(),
            wide(u16::to_le_bytes, "\u{feff}"),
            wide(u16::to_be_bytes, "\u{feff}"),
            wide(u16::to_le_bytes, ""),
            wide(u16::to_be_bytes, ""),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for (index, bytes) in forms.iter().enumerate() {
            let decoded = decode_text(bytes).unwrap();
            assert_eq!(
                (decoded.text, decoded.guess.is_some()),
                (text.replace('\r', ""), index == 6)
            );
        }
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
