//! Takes apart a packet of several Opus streams.
//!
//! A plain packet leaves out the size of its last frame, which follows from the packet's own. Here
//! every stream but the last states that size too, as appendix B of RFC 6716 describes.

/// Takes the first stream off the front of `rest`, and returns it as a plain packet.
pub(super) fn take_first(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let whole = *rest;
    let mut body_size = 0;
    // How many frames have the size that is stated last.
    let mut last_frames = 1;
    match take_byte(rest)? & 3 {
        0 => {}
        1 => last_frames = 2,
        2 => body_size += take_frame_size(rest)?,
        _ => {
            let flags_and_count = take_byte(rest)?;
            let count = flags_and_count & 0x3F;
            let sizes_vary = flags_and_count & 0x80 != 0;
            let is_padded = flags_and_count & 0x40 != 0;
            if is_padded {
                body_size += take_padding_size(rest)?;
            }
            if sizes_vary {
                for _ in 1..count {
                    body_size += take_frame_size(rest)?;
                }
            } else {
                last_frames = count;
            }
        }
    }

    let header = &whole[..whole.len() - rest.len()];
    body_size += last_frames * take_frame_size(rest)?;
    Some([header, rest.split_off(..body_size)?].concat())
}

fn take_byte(rest: &mut &[u8]) -> Option<usize> {
    rest.split_off_first().copied().map(usize::from)
}

fn take_frame_size(rest: &mut &[u8]) -> Option<usize> {
    match take_byte(rest)? {
        size @ ..252 => Some(size),
        low => Some(low + 4 * take_byte(rest)?),
    }
}

fn take_padding_size(rest: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    loop {
        match take_byte(rest)? {
            255 => size += 254,
            last => return Some(size + last),
        }
    }
}

#[cfg(test)]
mod tests {
    use opus_pure::Repacketizer;

    use super::*;

    #[test]
    fn every_way_to_pack_frames_is_undone() {
        let cases: [&[usize]; 6] =
            [&[300], &[9, 9], &[260, 0], &[7, 7, 7], &[1, 251, 252], &[2; 48]];
        for sizes in cases {
            let mut frames = Repacketizer::new();
            for &size in sizes {
                // The first byte says that one frame of 2.5 ms follows.
                frames.cat(&[vec![0x80], vec![size as u8; size]].concat()).unwrap();
            }
            let delimited = frames.out_self_delimited().unwrap();
            let packet = [&delimited[..], b"next"].concat();
            let mut rest = &packet[..];
            assert_eq!(take_first(&mut rest), frames.out().ok(), "{sizes:?}");
            assert_eq!(rest, b"next");
            for length in 0..delimited.len() {
                assert_eq!(take_first(&mut &delimited[..length]), None);
            }
        }
    }

    #[test]
    fn padding_stays_with_its_stream() {
        let header = [0x83, 0x42, 255, 6];
        let body = [5; 2 * 3 + 260];
        let packet = [&header[..], &[3], &body, b"next"].concat();
        let mut rest = &packet[..];
        assert_eq!(take_first(&mut rest), Some([&header[..], &body].concat()));
        assert_eq!(rest, b"next");
    }
}
