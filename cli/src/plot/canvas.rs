//! An SVG picture that grows downward, with frames along its width.

use crate::markup::escape;

const WIDTH: f64 = 1200.0;

/// The two ends of the time axis.
pub const LEFT: f64 = 170.0;
pub const RIGHT: f64 = WIDTH - 50.0;

/// The approximate width of one character of the small text.
pub const LETTER_WIDTH: f64 = 6.3;
pub const ROW_HEIGHT: f64 = 14.0;
pub const BAR_HEIGHT: f64 = ROW_HEIGHT - 3.0;

/// This sliver of white keeps bars that join apart.
const BAR_GAP: f64 = 0.6;
const MAX_TICKS: f64 = 14.0;

pub struct Canvas {
    body: String,
    frames: f64,
    /// The top of the next row.
    pub y: f64,
}

impl Canvas {
    pub fn new(frames: u64) -> Self {
        Self { body: String::new(), frames: frames.max(1) as f64, y: 34.0 }
    }

    pub fn x(&self, frame: u64) -> f64 {
        LEFT + (RIGHT - LEFT) * (frame as f64 / self.frames).min(1.0)
    }

    pub fn add(&mut self, element: &str) {
        self.body.push_str(element);
        self.body.push('\n');
    }

    pub fn text(&mut self, x: f64, y: f64, style: &str, text: &str) {
        self.add(&format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escape(text)));
    }

    /// Writes a name in the left margin. One that is too long is squeezed and not cut, so that it
    /// can still be searched for.
    pub fn label(&mut self, y: f64, colour: &str, name: &str) {
        let room = LEFT - 14.0;
        let mut style = format!(r#"text-anchor="end" fill="{colour}""#);
        if name.chars().count() as f64 * LETTER_WIDTH > room {
            style += &format!(r#" textLength="{room}" lengthAdjust="spacingAndGlyphs""#);
        }
        self.text(LEFT - 8.0, y + 4.0, &style, name);
    }

    /// Labels the present row, beside its bars.
    pub fn row_label(&mut self, colour: &str, name: &str) {
        self.label(self.y + ROW_HEIGHT / 2.0 - 1.0, colour, name);
    }

    pub fn heading(&mut self, name: &str) {
        self.add(&format!(r##"<path d="M8 {:.1}H{RIGHT}" stroke="#bbb"/>"##, self.y + 4.0));
        self.text(8.0, self.y + 17.0, r#"font-weight="bold""#, name);
        self.y += 22.0;
    }

    /// Draws a bar in the present row, between two values of x.
    pub fn bar(&mut self, from: f64, to: f64, colour: &str, tooltip: &str) {
        let width = (to - BAR_GAP - from).max(1.0);
        let corner = format!(r#"x="{from:.1}" y="{:.1}""#, self.y);
        let size = format!(r#"width="{width:.1}" height="{BAR_HEIGHT}""#);
        let title = format!("<title>{}</title>", escape(tooltip));
        self.add(&format!(r#"<rect {corner} {size} fill="{colour}">{title}</rect>"#));
    }

    /// Writes inside the bar that begins at `from`.
    pub fn bar_text(&mut self, from: f64, text: &str) {
        self.text(from + 2.0, self.y + 9.0, r#"fill="white" font-size="10""#, text);
    }

    /// Returns the picture, with its title and with the time axis behind all that has been drawn.
    pub fn finish(mut self, title: &str, rate: f64) -> String {
        let rows = std::mem::take(&mut self.body);
        self.draw_time_axis(rate);
        self.text(8.0, 22.0, r#"font-size="15" font-weight="bold""#, title);

        let height = (self.y + 28.0).ceil();
        let size = format!(r#"width="{WIDTH}" height="{height}""#);
        let view = format!(r#"viewBox="0 0 {WIDTH} {height}""#);
        let font = r#"font-family="sans-serif" font-size="11""#;
        let head = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {view} {font}>"#);
        format!("{head}\n<rect {size} fill=\"white\"/>\n{}{rows}</svg>\n", self.body)
    }

    fn draw_time_axis(&mut self, rate: f64) {
        let seconds = self.frames / rate;
        let decade = 10_f64.powf((seconds / MAX_TICKS).log10().floor());
        let round_steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade);
        let step = round_steps.into_iter().find(|step| seconds / step <= MAX_TICKS);
        let step = step.unwrap_or(seconds);

        for time in (0..).map(|tick| f64::from(tick) * step).take_while(|&time| time <= seconds) {
            let x = self.x((time * rate).round() as u64);
            let caption = format!("{} s", (time * 1e6).round() / 1e6);
            self.add(&format!(r##"<path d="M{x:.1} 38V{:.1}" stroke="#e8e8e8"/>"##, self.y + 4.0));
            self.text(x, self.y + 18.0, r##"text-anchor="middle" fill="#555""##, &caption);
        }
    }
}
