//! What a name or a path is.

use std::fmt::Write;

use spirant::tooling::Text;
use spirant_compiler::{Class, Definition, Sort, Source, Span, classify, vocabulary};

const MOST_TAKES: usize = 12;

pub struct Hover {
    pub span: Span,
    /// As a script would declare it.
    pub code: String,
    pub comment: String,
    /// A line for each.
    pub takes: String,
}

pub fn hover(text: &Text, file: u32, offset: u32) -> Option<Hover> {
    let (index, here) = (&text.index, Span { file, start: offset, end: offset });
    if let Some((span, definition)) = index.name_at(file, offset) {
        let has_takes = matches!(definition.sort, Sort::Bucket)
            || definition.ty == "take"
            || definition.ty == "bucket";
        let takes =
            if has_takes { listed(index.takes_in(definition.extent)) } else { String::new() };
        return Some(Hover {
            span,
            code: head(text, definition),
            comment: comment(&text.sources[definition.span.file as usize], definition),
            takes,
        });
    } else if let Some((span, takes)) = index.takes.iter().find(|(span, _)| span.holds(here)) {
        return Some(Hover {
            span: *span,
            code: String::new(),
            comment: String::new(),
            takes: listed(takes.iter()),
        });
    }
    let source = &text.sources.get(file as usize)?.text;
    let (word, _) = classify(source)
        .into_iter()
        .find(|(range, class)| *class == Class::Name && range.contains(&(offset as usize)))?;
    let (name, parameters) =
        vocabulary().functions.into_iter().find(|(name, _)| **name == source[word.clone()])?;
    let span = Span { file, start: word.start as u32, end: word.end as u32 };
    Some(Hover {
        span,
        code: format!("{name}({})", parameters.join(", ")),
        comment: "Built in.".into(),
        takes: String::new(),
    })
}

pub fn head(text: &Text, definition: &Definition) -> String {
    let Definition { name, ty, .. } = definition;
    let written = text.sources[definition.span.file as usize].slice(definition.extent);
    let on_one_line = |text: &str| {
        Vec::from_iter(text.lines().map(|line| line.split("//").next().unwrap_or_default().trim()))
            .join(" ")
    };
    match definition.sort {
        Sort::Member => format!("{ty}.{name}"),
        Sort::Field | Sort::Parameter | Sort::Local if ty.is_empty() => name.clone(),
        Sort::Field | Sort::Parameter | Sort::Local => format!("{name}: {ty}"),
        Sort::Function | Sort::Sound | Sort::Scene | Sort::Test | Sort::Bucket => {
            on_one_line(written.split('{').next().unwrap_or_default()).trim().into()
        }
        _ if written.lines().count() > 12 => {
            String::from_iter(written.split_inclusive('\n').take(10)) + "    …"
        }
        _ => written.into(),
    }
}

/// The comments right above it, or else the one at the end of its line.
pub fn comment(source: &Source, definition: &Definition) -> String {
    let line = source.line_at(definition.extent.start);
    let before = &source.text[source.line_range(line).start..definition.extent.start as usize];
    let is_first = matches!(before.trim(), "" | "let");
    let above = (1..line)
        .rev()
        .map_while(|above| source.line(above).trim().strip_prefix("//").filter(|_| is_first));
    let mut lines = Vec::from_iter(above);
    if lines.is_empty() && is_first {
        let own = source.line(line);
        lines.extend(
            classify(own)
                .pop()
                .filter(|(_, class)| *class == Class::Comment)
                .map(|(range, _)| &own[range]),
        );
    }
    Vec::from_iter(lines.iter().rev().map(|line| line.trim_start_matches('/').trim())).join("\n")
}

fn listed<'a>(takes: impl Iterator<Item = &'a (String, f64)>) -> String {
    let (takes, mut text) = (Vec::from_iter(takes), String::new());
    takes
        .iter()
        .take(MOST_TAKES)
        .for_each(|(name, seconds)| _ = writeln!(text, "{seconds:7.3} s  {name}"));
    if takes.len() > MOST_TAKES {
        _ = writeln!(text, "and {} more", takes.len() - MOST_TAKES);
    }
    text.trim_end().into()
}

impl Hover {
    /// Users' text stays text.
    pub fn markdown(&self) -> String {
        let fenced = |language: &str, text: &str| {
            let fence = "`".repeat(text.matches('`').count() + 3);
            if text.is_empty() {
                String::new()
            } else {
                format!("{fence}{language}\n{text}\n{fence}\n")
            }
        };
        let escaped = |character: char| {
            "\\[]<>*_#&|~".contains(character).then_some('\\').into_iter().chain([character])
        };
        let parts = self.comment.split('`').enumerate().map(|(index, part)| {
            match index % 2 == 1
                && self.comment.matches('`').count().is_multiple_of(2)
                && !part.contains('\n')
            {
                true if !part.is_empty() => format!("` {part} `"),
                _ => part.chars().flat_map(escaped).collect(),
            }
        });
        [fenced("scr", &self.code), String::from_iter(parts), fenced("text", &self.takes)]
            .join("\n")
            .trim()
            .into()
    }
}
