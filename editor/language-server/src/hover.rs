//! Says what the name or the path under the pointer is.

use spirant::tooling::Text;
use spirant_compiler::{Class, Definition, Sort, Source, Span, classify, vocabulary};

const MAX_LISTED_TAKES: usize = 12;
/// A declaration with more lines than this is cut short, to [`SHORTENED_LINES`].
const MAX_LINES: usize = 12;
const SHORTENED_LINES: usize = 10;

#[derive(Default)]
pub struct Hover {
    pub span: Span,
    /// The declaration, as a script would write it.
    pub code: String,
    pub comment: String,
    /// The length and the name of each take, one to a line.
    pub takes: String,
}

pub fn hover(text: &Text, file: u32, offset: u32) -> Option<Hover> {
    let index = &text.index;
    if let Some((span, definition)) = index.name_at(file, offset) {
        let mut hover = Hover {
            span,
            code: signature(text, definition),
            comment: doc_comment(text, definition),
            takes: String::new(),
        };
        if matches!(definition.ty.as_str(), "take" | "bucket") {
            hover.takes = list_takes(index.takes_in(definition.extent));
        }
        return Some(hover);
    }

    let pointer = Span { file, start: offset, end: offset };
    if let Some((span, takes)) = index.takes.iter().find(|(span, _)| span.holds(pointer)) {
        return Some(Hover { span: *span, takes: list_takes(takes.iter()), ..Hover::default() });
    }
    built_in_function(text.sources.get(file as usize)?, file, offset)
}

fn built_in_function(source: &Source, file: u32, offset: u32) -> Option<Hover> {
    let (bytes, _) = classify(&source.text)
        .into_iter()
        .find(|(bytes, class)| *class == Class::Name && bytes.contains(&(offset as usize)))?;
    let span = Span { file, start: bytes.start as u32, end: bytes.end as u32 };
    let (name, parameters) =
        vocabulary().functions.into_iter().find(|(name, _)| *name == source.slice(span))?;
    Some(Hover {
        span,
        code: format!("{name}({})", parameters.join(", ")),
        comment: "Built in.".into(),
        takes: String::new(),
    })
}

/// A definition as a script writes it, without the body of a routine or a bucket.
pub fn signature(text: &Text, definition: &Definition) -> String {
    let Definition { name, ty, .. } = definition;
    let declaration = text.sources[definition.span.file as usize].slice(definition.extent);
    match definition.sort {
        Sort::Member => format!("{ty}.{name}"),
        Sort::Field | Sort::Parameter | Sort::Local if ty.is_empty() => name.clone(),
        Sort::Field | Sort::Parameter | Sort::Local => format!("{name}: {ty}"),
        Sort::Function | Sort::Sound | Sort::Scene | Sort::Test | Sort::Bucket => {
            let head = text_before(declaration, "{");
            let lines: Vec<&str> =
                head.lines().map(|line| text_before(line, "//").trim()).collect();
            lines.join(" ").trim().into()
        }
        _ if declaration.lines().count() > MAX_LINES => {
            let start: String = declaration.split_inclusive('\n').take(SHORTENED_LINES).collect();
            start + "    …"
        }
        _ => declaration.into(),
    }
}

fn text_before<'a>(text: &'a str, separator: &str) -> &'a str {
    text.split_once(separator).map_or(text, |(before, _)| before)
}

/// The comments right above a definition, or else the one at the end of its line. A definition that
/// is not the first on its line has none.
pub fn doc_comment(text: &Text, definition: &Definition) -> String {
    let source = &text.sources[definition.span.file as usize];
    let line = source.line_at(definition.extent.start);
    let before = &source.text[source.line_range(line).start..definition.extent.start as usize];
    if !matches!(before.trim(), "" | "let") {
        return String::new();
    }

    let lines_above = (1..line).rev().map(|above| source.line(above).trim());
    let mut comments: Vec<&str> = lines_above.take_while(|line| line.starts_with("//")).collect();
    comments.reverse();
    if comments.is_empty()
        && let Some((bytes, Class::Comment)) = classify(source.line(line)).pop()
    {
        comments.push(&source.line(line)[bytes]);
    }
    let lines: Vec<&str> =
        comments.iter().map(|line| line.trim_start_matches('/').trim()).collect();
    lines.join("\n")
}

fn list_takes<'a>(
    mut takes: impl Iterator<Item = &'a (impl std::fmt::Display + 'a, f64)>,
) -> String {
    let mut lines = Vec::new();
    for (name, seconds) in takes.by_ref().take(MAX_LISTED_TAKES) {
        lines.push(format!("{seconds:7.3} s  {name}"));
    }
    let others = takes.count();
    if others > 0 {
        lines.push(format!("and {others} more"));
    }
    lines.join("\n").trim_end().into()
}

impl Hover {
    /// The hover as Markdown, in which nothing that a user wrote can act as markup.
    pub fn markdown(&self) -> String {
        let parts = [
            code_block("scr", &self.code),
            escape_comment(&self.comment),
            code_block("text", &self.takes),
        ];
        parts.join("\n").trim().into()
    }
}

fn code_block(language: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    // The fence is longer than any run of backticks in the text can be.
    let fence = "`".repeat(text.matches('`').count() + 3);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

/// Escapes Markdown's marks, but keeps as code what stands between a pair of backticks on one line.
fn escape_comment(comment: &str) -> String {
    let are_backticks_paired = comment.matches('`').count().is_multiple_of(2);
    let mut output = String::new();
    for (index, part) in comment.split('`').enumerate() {
        let is_quoted = are_backticks_paired && index % 2 == 1;
        if is_quoted && !part.is_empty() && !part.contains('\n') {
            output += &format!("` {part} `");
            continue;
        }
        for character in part.chars() {
            if "\\[]<>*_#&|~".contains(character) {
                output.push('\\');
            }
            output.push(character);
        }
    }
    output
}
