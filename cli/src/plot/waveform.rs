//! Keeps the outline of a run's audio in bounded memory, and draws it.

use super::canvas::{Canvas, LEFT, RIGHT};

const MAX_COLUMNS: usize = 8192;
const HALF_HEIGHT: f64 = 50.0;

pub struct Waveform {
    frames: u64,
    columns: Vec<Column>,
    frames_per_column: u64,
}

/// The lowest and the highest sample of a stretch of frames, or 0 if that is further out.
#[derive(Clone, Copy, Default)]
struct Column {
    low: f32,
    high: f32,
}

impl Column {
    fn merged(columns: &[Self]) -> Self {
        Self {
            low: columns.iter().map(|column| column.low).fold(0.0, f32::min),
            high: columns.iter().map(|column| column.high).fold(0.0, f32::max),
        }
    }
}

impl Waveform {
    pub fn new() -> Self {
        Self { frames: 0, columns: Vec::new(), frames_per_column: 1 }
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Adds one frame, which has a sample for each channel.
    pub fn add(&mut self, frame: &[f32]) {
        if self.frames.is_multiple_of(self.frames_per_column) {
            if self.columns.len() == MAX_COLUMNS {
                self.columns = self.columns.chunks(2).map(Column::merged).collect();
                self.frames_per_column *= 2;
            }
            self.columns.push(Column::default());
        }

        if let Some(column) = self.columns.last_mut() {
            for &sample in frame {
                column.low = column.low.min(sample);
                column.high = column.high.max(sample);
            }
        }
        self.frames += 1;
    }

    /// Draws the waveform, scaled so that its peak fills the height.
    pub fn draw(&self, canvas: &mut Canvas) {
        canvas.heading("waveform");
        let middle = canvas.y + HALF_HEIGHT;
        let whole = Column::merged(&self.columns);
        let peak = f64::from(whole.high.max(whole.low.abs()));

        let columns_per_pixel = self.columns.len().div_ceil((RIGHT - LEFT) as usize).max(1);
        let mut upper_edge = Vec::new();
        let mut lower_edge = Vec::new();
        for (pixel, columns) in self.columns.chunks(columns_per_pixel).enumerate() {
            let x = canvas.x((pixel * columns_per_pixel) as u64 * self.frames_per_column);
            let point = |sample: f32| {
                let y = middle - f64::from(sample) / peak.max(1e-9) * HALF_HEIGHT;
                format!("{x:.1},{y:.1} ")
            };
            let Column { low, high } = Column::merged(columns);
            upper_edge.push(point(high));
            lower_edge.push(point(low));
        }
        lower_edge.reverse();

        let outline = upper_edge.concat() + &lower_edge.concat();
        canvas.add(&format!(
            r##"<polygon points="{outline}" fill="#444" stroke="#444" stroke-width="0.4"/>"##
        ));
        let level = if peak > 0.0 {
            format!("peak {:.1} dB", 20.0 * peak.log10())
        } else {
            "silence".into()
        };
        canvas.label(middle, "#222", &level);
        canvas.y += 2.0 * HALF_HEIGHT;
    }
}
