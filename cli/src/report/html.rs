//! Writes the page's markup. All text from users is escaped, and none goes into an attribute.

use crate::markup::escape;

const STYLE: &str = "\
    body{font:14px/1.45 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em;\
    color:#222;background:#fff}\n\
    h2{margin-top:1.8em;border-bottom:1px solid #bbb}\
    h3{margin:1.6em 0 .2em}\
    p,summary{color:#555;margin:.3em 0}\n\
    table{border-collapse:collapse;margin:.6em 0}\
    td,th{padding:2px 12px 2px 0;text-align:left;overflow-wrap:anywhere}\n\
    th{color:#555;font-weight:600;border-bottom:1px solid #ddd}\
    .n{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}\n\
    i{display:inline-block;height:10px;background:#0072b2}\
    svg{max-width:100%;font-size:11px}\
    summary{cursor:pointer}";

pub struct Page(String);

pub enum Cell {
    Text(String),
    Count(u64),
    Number(Option<f64>),
    Seconds(Option<f64>),
    /// A bar whose length is this share of the longest.
    Bar(f64),
}

/// Formats a number with at most three decimals.
pub fn number(value: f64) -> String {
    if value.abs() < 1e12 {
        // Adding zero turns -0 into 0.
        ((value * 1e3).round() / 1e3 + 0.0).to_string()
    } else {
        format!("{value:.2e}")
    }
}

impl Cell {
    fn class(&self) -> &'static str {
        if matches!(self, Self::Text(_) | Self::Bar(_)) { "" } else { " class=n" }
    }

    fn markup(&self) -> String {
        match self {
            Self::Text(text) => escape(text),
            Self::Count(count) => count.to_string(),
            Self::Number(Some(value)) => format!("{value:.2}"),
            Self::Seconds(Some(value)) => format!("{value:.2} s"),
            Self::Number(None) | Self::Seconds(None) => "–".into(),
            Self::Bar(share) => {
                format!("<i style=\"width:{}px\"></i>", (160.0 * share.clamp(0.0, 1.0)) as u32)
            }
        }
    }
}

impl Page {
    pub fn new(title: &str) -> Self {
        let mut page = Self(format!(
            "<!doctype html>\n<html lang=en><meta charset=utf-8>\
             <meta name=viewport content=\"width=device-width\">\n\
             <title>{}</title><style>{STYLE}</style>\n",
            escape(title)
        ));
        page.heading(1, title);
        page
    }

    pub fn markup(&mut self, markup: &str) {
        self.0.push_str(markup);
        self.0.push('\n');
    }

    pub fn heading(&mut self, level: u8, text: &str) {
        self.markup(&format!("<h{level}>{}</h{level}>", escape(text)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.markup(&format!("<p>{}</p>", escape(text)));
    }

    /// Adds a section that the reader opens by clicking its summary.
    pub fn folded(&mut self, summary: &str, inside: impl FnOnce(&mut Self)) {
        self.markup(&format!("<details><summary>{}</summary>", escape(summary)));
        inside(self);
        self.markup("</details>");
    }

    /// Adds a table, unless it has no rows.
    pub fn table(&mut self, headings: &[&str], rows: impl Iterator<Item = Vec<Cell>>) {
        let mut rows = rows.peekable();
        let Some(first) = rows.peek() else { return };
        let head: String = headings
            .iter()
            .zip(first)
            .map(|(text, cell)| format!("<th{}>{}</th>", cell.class(), escape(text)))
            .collect();
        self.markup(&format!("<table><tr>{head}</tr>"));

        for row in rows {
            let cells: String = row
                .iter()
                .map(|cell| format!("<td{}>{}</td>", cell.class(), cell.markup()))
                .collect();
            self.markup(&format!("<tr>{cells}</tr>"));
        }
        self.markup("</table>");
    }

    /// Adds text to an SVG picture, with its `start`, `middle` or `end` at the given point.
    pub fn label(&mut self, [x, y]: [f64; 2], anchor: &'static str, text: &str) {
        self.markup(&format!(
            "<text x={x:.1} y={y:.1} text-anchor={anchor}>{}</text>",
            escape(text)
        ));
    }

    pub fn finish(self) -> String {
        self.0 + "</html>\n"
    }
}
