//! Decides how much to trim from the ends of a Vorbis or Opus stream.
//!
//! A page's *drift* is its position less the frames that the packets decode to, up to its end. All
//! pages should have the same drift, which is negative if the start is to be trimmed, and positive
//! if the stream was cut from a longer one. Only the last page has less, by the encoder's padding.
//! But encoders and editors do write wrong positions, so no page is believed alone where another
//! can be asked.

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Ends {
    pub priming: usize,
    pub padding: usize,
    /// Whether the last page's position is too low to be believed, so that nothing is trimmed.
    pub is_end_too_low: bool,
}

/// `drifts` has the drift of each page on which a packet ends. Padding only fills up the last
/// packet, so it is never more than `longest_packet`.
pub(super) fn decide(drifts: &[i64], longest_packet: usize) -> Ends {
    let Some((&last, earlier)) = drifts.split_last() else { return Ends::default() };
    let padding_after = |drift: i64| {
        let padding = usize::try_from(drift.checked_sub(last)?).ok()?;
        (padding <= longest_packet).then_some(padding)
    };

    let trimmed_start = match *earlier {
        [first] if padding_after(first).is_some() => first,
        [first, second] if second != 0 && padding_after(first).is_some() => first,
        [first, second, ..] if second == first => first,
        [first, _, third, ..] if third == first => first,
        _ => 0,
    }
    .min(0);

    // The drift that the last page would have without padding, from the most to the least likely.
    let agreed = earlier.windows(2).rev().find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
    let of_start = earlier.contains(&trimmed_start).then_some(trimmed_start);
    let likely = [agreed, of_start, earlier.last().copied(), Some(trimmed_start)];
    let padding = likely.into_iter().flatten().find_map(padding_after);

    let expected = likely.into_iter().flatten().next().unwrap_or(0);
    Ends {
        priming: trimmed_start.unsigned_abs() as usize,
        padding: padding.unwrap_or(0),
        is_end_too_low: padding.is_none() && last < expected,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trims(drifts: &[i64]) -> (usize, usize) {
        let ends = decide(drifts, 1024);
        (ends.priming, ends.padding)
    }

    #[test]
    fn a_stream_of_few_pages_is_trimmed_too() {
        assert_eq!(trims(&[-300]), (0, 300));
        assert_eq!(trims(&[90_000]), (0, 0));
        assert_eq!(trims(&[0, -300]), (0, 300));
        assert_eq!(trims(&[-100, -400]), (100, 300));
        assert_eq!(trims(&[90_000, 89_700]), (0, 300));
        assert_eq!(trims(&[-100, -100, -400]), (100, 300));
    }

    #[test]
    fn one_wrong_page_among_few_is_outvoted() {
        assert_eq!(trims(&[-448, -300]), (0, 300));
        assert_eq!(trims(&[-100, 0, -300]), (0, 300));
        assert_eq!(trims(&[448, 0, -300]), (0, 300));
        assert_eq!(trims(&[0, 448, -300]), (0, 300));
        assert_eq!(trims(&[-100, 348, -400]), (100, 300));
    }

    #[test]
    fn positions_that_were_never_filled_in_trim_nothing() {
        let ends = decide(&[-20_000, -40_000, -45_000], 1024);
        assert_eq!(ends, Ends { priming: 0, padding: 0, is_end_too_low: true });
    }
}
