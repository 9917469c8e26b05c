//! A script's colours, underlines and search hits.

use std::ops::Range;

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Color32, FontId, Stroke};
use spirant_compiler::{Class, classify};

use super::look::{AMBER, FAINT, GREEN, TEXT, VIOLET};

pub fn job(
    text: &str,
    is_script: bool,
    underlined: &[(Range<usize>, Color32)],
    hits: &[Range<usize>],
    font: FontId,
) -> LayoutJob {
    let pieces = if is_script { classify(text) } else { Vec::new() };
    let ranges = pieces
        .iter()
        .map(|(range, _)| range)
        .chain(underlined.iter().map(|(range, _)| range))
        .chain(hits);
    let mut edges = Vec::from_iter(
        ranges
            .flat_map(|range| [range.start, range.end])
            .filter(|&edge| text.is_char_boundary(edge))
            .chain([0, text.len()]),
    );
    edges.sort_unstable();
    edges.dedup();
    let mut job = LayoutJob::default();
    for pair in edges.windows(2) {
        let piece = pieces.get(pieces.partition_point(|(range, _)| range.end <= pair[0]));
        let color = match piece.map(|(_, class)| class) {
            Some(Class::Comment) => FAINT,
            Some(Class::Text) => GREEN,
            Some(Class::Number) => AMBER,
            Some(Class::Keyword) => VIOLET,
            _ => TEXT,
        };
        let underline = underlined
            .iter()
            .find(|(range, _)| range.contains(&pair[0]))
            .map_or(Stroke::NONE, |&(_, colour)| Stroke::new(1.5, colour));
        let is_hit = hits
            .get(hits.partition_point(|hit| hit.end <= pair[0]))
            .is_some_and(|hit| hit.contains(&pair[0]));
        let background = if is_hit { AMBER.gamma_multiply(0.3) } else { Color32::TRANSPARENT };
        job.append(
            &text[pair[0]..pair[1]],
            0.0,
            TextFormat {
                font_id: font.clone(),
                color,
                underline,
                background,
                ..TextFormat::default()
            },
        );
    }
    if text.is_empty() {
        job.append("", 0.0, TextFormat::simple(font, TEXT));
    }
    job
}

/// In any letter case.
pub fn hits(text: &str, wanted: &str) -> Vec<Range<usize>> {
    let folded = |text: &str| {
        String::from_iter(text.chars().map(|letter| {
            letter
                .to_lowercase()
                .next()
                .filter(|lower| lower.len_utf8() == letter.len_utf8())
                .unwrap_or(letter)
        }))
    };
    if wanted.is_empty() {
        Vec::new()
    } else {
        folded(text).match_indices(&folded(wanted)).map(|(at, hit)| at..at + hit.len()).collect()
    }
}

/// Where a line of `old` is in `new`, unless it is among those that differ. Lines count from 1.
pub fn moved_line(old: &str, new: &str, line: usize) -> Option<usize> {
    let same_above = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    let same_below =
        old.lines().rev().zip(new.lines().rev()).take_while(|(old, new)| old == new).count();
    let (before, after) = (old.lines().count(), new.lines().count());
    if line <= same_above || before == after {
        Some(line)
    } else {
        (line + after).checked_sub(before).filter(|_| line + same_below > before)
    }
}
