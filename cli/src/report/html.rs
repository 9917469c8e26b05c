//! The page's markup. All of users' text goes through `escape`, and none into an attribute.

use crate::plot::canvas::escape;

const STYLE: &str = "body{font:14px/1.45 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em;color:#222;background:#fff}
h2{margin-top:1.8em;border-bottom:1px solid #bbb}h3{margin:1.6em 0 .2em}p,summary{color:#555;margin:.3em 0}
table{border-collapse:collapse;margin:.6em 0}td,th{padding:2px 12px 2px 0;text-align:left;overflow-wrap:anywhere}
th{color:#555;font-weight:600;border-bottom:1px solid #ddd}.n{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}
i{display:inline-block;height:10px;background:#0072b2}svg{max-width:100%;font-size:11px}summary{cursor:pointer}";

pub struct Page(String);

pub enum Cell {
    Text(String),
    Count(u64),
    Number(Option<f64>),
    Seconds(Option<f64>),
    /// A share of the longest.
    Bar(f64),
}

/// With three decimals at most.
pub fn number(value: f64) -> String {
    if value.abs() < 1e12 {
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
            "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\n<title>{}</title><style>{STYLE}</style>\n",
            escape(title)
        ));
        page.heading(1, title);
        page
    }

    pub fn markup(&mut self, markup: &str) {
        self.0.extend([markup, "\n"]);
    }

    pub fn heading(&mut self, level: u8, text: &str) {
        self.markup(&format!("<h{level}>{}</h{level}>", escape(text)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.markup(&format!("<p>{}</p>", escape(text)));
    }

    pub fn folded(&mut self, summary: &str, inside: impl FnOnce(&mut Self)) {
        self.markup(&format!("<details><summary>{}</summary>", escape(summary)));
        inside(self);
        self.markup("</details>");
    }

    pub fn table(&mut self, headings: &[&str], rows: impl Iterator<Item = Vec<Cell>>) {
        let mut rows = rows.peekable();
        let Some(first) = rows.peek() else { return };
        let head = headings
            .iter()
            .zip(first)
            .map(|(text, cell)| format!("<th{}>{}</th>", cell.class(), escape(text)));
        let head = format!("<table><tr>{}</tr>", String::from_iter(head));
        self.markup(&head);
        for row in rows {
            let cells =
                row.iter().map(|cell| format!("<td{}>{}</td>", cell.class(), cell.markup()));
            self.markup(&format!("<tr>{}</tr>", String::from_iter(cells)));
        }
        self.markup("</table>");
    }

    /// Text in an SVG picture, which is `start`, `middle` or `end` at its place.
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
