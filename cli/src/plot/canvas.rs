//! An SVG picture that grows downward, with frames along its width.

const WIDTH: f64 = 1200.0;
pub const LEFT: f64 = 170.0;
pub const RIGHT: f64 = WIDTH - 50.0;
/// About what one character of the small text takes.
pub const LETTER: f64 = 6.3;

pub struct Canvas {
    body: String,
    frames: f64,
    /// The top of the next lane.
    pub y: f64,
}

/// Users' names stay text, and XML allows no control characters at all.
pub fn escape(text: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "\u{fffd}")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

impl Canvas {
    pub fn new(frames: u64) -> Self {
        Self { body: String::new(), frames: frames.max(1) as f64, y: 34.0 }
    }

    pub fn x(&self, frame: u64) -> f64 {
        LEFT + (RIGHT - LEFT) * (frame as f64 / self.frames).min(1.0)
    }

    pub fn add(&mut self, element: &str) {
        self.body.extend([element, "\n"]);
    }

    pub fn text(&mut self, x: f64, y: f64, style: &str, text: &str) {
        self.add(&format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escape(text)));
    }

    /// A name in the left margin. One that is too long is squeezed, so that it can still be searched for.
    pub fn label(&mut self, y: f64, colour: &str, name: &str) {
        let room = LEFT - 14.0;
        let squeeze = if name.chars().count() as f64 * LETTER > room {
            format!(r#" textLength="{room}" lengthAdjust="spacingAndGlyphs""#)
        } else {
            String::new()
        };
        self.text(
            LEFT - 8.0,
            y + 4.0,
            &format!(r#"text-anchor="end" fill="{colour}"{squeeze}"#),
            name,
        );
    }

    pub fn heading(&mut self, name: &str) {
        self.add(&format!(r##"<path d="M8 {:.1}H{RIGHT}" stroke="#bbb"/>"##, self.y + 4.0));
        self.text(8.0, self.y + 17.0, r#"font-weight="bold""#, name);
        self.y += 22.0;
    }

    pub fn bar(&mut self, [from, to]: [f64; 2], height: f64, colour: &str, tip: &str) {
        let (y, width) = (self.y, (to - from).max(1.0));
        self.add(&format!(r#"<rect x="{from:.1}" y="{y:.1}" width="{width:.1}" height="{height}" fill="{colour}"><title>{}</title></rect>"#, escape(tip)));
    }

    /// Puts the time axis under all that has been drawn.
    pub fn finish(mut self, title: &str, rate: f64) -> String {
        let (lanes, seconds) = (std::mem::take(&mut self.body), self.frames / rate);
        let decade = 10_f64.powf((seconds / 14.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|times| times * decade)
            .into_iter()
            .find(|step| seconds / step <= 14.0)
            .unwrap_or(seconds);
        for time in (0..).map(|tick| f64::from(tick) * step).take_while(|&time| time <= seconds) {
            let x = self.x((time * rate).round() as u64);
            self.add(&format!(r##"<path d="M{x:.1} 38V{:.1}" stroke="#e8e8e8"/>"##, self.y + 4.0));
            self.text(
                x,
                self.y + 18.0,
                r##"text-anchor="middle" fill="#555""##,
                &format!("{} s", (time * 1e6).round() / 1e6),
            );
        }
        self.text(8.0, 22.0, r#"font-size="15" font-weight="bold""#, title);
        let height = (self.y + 28.0).ceil();
        let frame = format!(r#"width="{WIDTH}" height="{height}""#);
        let head = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" {frame} viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="11">"#
        );
        format!("{head}\n<rect {frame} fill=\"white\"/>\n{}{lanes}</svg>\n", self.body)
    }
}
