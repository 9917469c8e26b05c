//! A curve's axes and picture.

use eframe::egui::{Align2, Painter, Pos2, Rect, Stroke, pos2, vec2};
use spirant::tooling::TakeView;
use spirant_vm::program::{Curve, Unit};

use super::look::{self, AMBER, BLUE, FAINT, GRID, GROUND};

#[derive(Clone, Copy)]
pub struct Plot {
    pub rect: Rect,
    pub units: [Unit; 2],
    /// The lowest and highest on each axis; of frequencies, their logarithms.
    pub ends: [[f64; 2]; 2],
}

fn warped(value: f64, unit: Unit) -> f64 {
    if unit == Unit::Freq { value.max(1e-3).ln() } else { value }
}

fn unwarped(value: f64, unit: Unit) -> f64 {
    if unit == Unit::Freq { value.exp() } else { value }
}

impl Plot {
    pub fn around(rect: Rect, curve: &Curve, take: Option<TakeView>) -> Self {
        let units = [curve.x, curve.y];
        let ends = [0, 1].map(|axis| {
            let whole = take
                .filter(|_| axis == 0)
                .into_iter()
                .flat_map(|take| [0.0, f64::from(take.frames()) / f64::from(take.rate())]);
            let values = curve
                .points
                .iter()
                .map(|point| warped([point.x, point.y][axis], units[axis]))
                .chain(whole);
            let [low, high] = values
                .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
            let room = if low < high { 0.0 } else { (low.abs() / 2.0).max(1.0) };
            [low - room, high + room]
        });
        Self { rect, units, ends }
    }

    /// With room around it, for labels and for dragging a point outward.
    fn inner(&self) -> Rect {
        Rect::from_min_max(self.rect.min + vec2(58.0, 20.0), self.rect.max - vec2(24.0, 30.0))
    }

    pub fn place(&self, values: [f64; 2]) -> Pos2 {
        let [x, y] = [0, 1].map(|axis| {
            ((warped(values[axis], self.units[axis]) - self.ends[axis][0])
                / (self.ends[axis][1] - self.ends[axis][0])) as f32
        });
        self.inner().lerp_inside(vec2(x, 1.0 - y))
    }

    fn exact(&self, axis: usize, at: Pos2) -> f64 {
        let (inner, [low, high]) = (self.inner(), self.ends[axis]);
        let along =
            [(at.x - inner.left()) / inner.width(), (inner.bottom() - at.y) / inner.height()][axis];
        unwarped(low + f64::from(along) * (high - low), self.units[axis])
    }

    /// Rounded to a power of ten that is about a pixel, which comes with it.
    pub fn value(&self, axis: usize, at: Pos2) -> (f64, f64) {
        let exact = self.exact(axis, at);
        let step = 10_f64
            .powf((self.exact(axis, at + vec2(1.0, 1.0)) - exact).abs().max(1e-9).log10().round());
        ((exact / step).round() * step, step)
    }

    pub fn paint(
        &self,
        painter: &Painter,
        curve: &Curve,
        take: Option<TakeView>,
        live: Option<f64>,
    ) {
        let inner = self.inner();
        painter.rect_filled(self.rect, 4, GROUND);
        take.into_iter().for_each(|take| {
            super::takes::paint_waveform(
                painter,
                inner
                    .with_max_x(
                        self.place([f64::from(take.frames()) / f64::from(take.rate()), 1.0]).x,
                    )
                    .with_min_x(self.place([0.0, 1.0]).x),
                take,
                GRID.gamma_multiply(1.6),
            )
        });
        for share in [0.0, 0.5, 1.0] {
            let at = inner.lerp_inside(vec2(share, share));
            painter.hline(inner.x_range(), at.y, (1.0, GRID));
            painter.vline(at.x, inner.y_range(), (1.0, GRID));
            look::caption(
                painter,
                pos2(inner.left() - 10.0, at.y),
                Align2::RIGHT_CENTER,
                look::rounded(self.value(1, at).0, curve.y),
                FAINT,
            );
            look::caption(
                painter,
                pos2(at.x, inner.bottom() + 10.0),
                Align2::CENTER_TOP,
                look::rounded(self.value(0, at).0, curve.x),
                FAINT,
            );
        }
        let on_curve = |x: f64| self.place([x, curve.at(x)]);
        let line = (inner.left() as i32..=self.rect.right() as i32)
            .map(|pixel| on_curve(self.exact(0, pos2(pixel as f32, 0.0))));
        painter.line(line.collect(), Stroke::new(2.0, BLUE));
        if let Some(at) = live.map(on_curve).map(|at| pos2(inner.x_range().clamp(at.x), at.y)) {
            painter.vline(at.x, at.y.min(inner.bottom())..=inner.bottom(), (1.0, AMBER));
            painter.circle_stroke(at, 7.0, (2.5, AMBER));
        }
    }
}
