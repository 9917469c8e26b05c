//! The audio thread's load, the buses, the overflows and the voices.

use eframe::egui::{Grid, Rect, Sense, Ui, vec2};
use spirant::observation::Request;

use super::Desk;
use super::look::{self, AMBER, GREEN, GROUND, RED, TEXT};

/// The rest count overflows.
const GAUGES: [&str; 4] = ["voices", "takes", "mixed_takes", "virtual_takes"];

/// Both are from 0 to 1.
fn bar(ui: &mut Ui, name: &str, [mean, peak]: [f32; 2], text: String) {
    ui.label(name);
    let (rect, _) = ui.allocate_exact_size(vec2(170.0, 12.0), Sense::hover());
    let colour = [(0.98, RED), (0.85, AMBER)]
        .into_iter()
        .find(|&(level, _)| peak > level)
        .map_or(GREEN, |(_, colour)| colour);
    ui.painter().rect_filled(rect, 2, GROUND);
    for (level, colour) in [(peak, colour.gamma_multiply(0.35)), (mean, colour)] {
        ui.painter().rect_filled(
            Rect::from_min_size(rect.min, rect.size() * vec2(level.clamp(0.0, 1.0), 1.0)),
            2,
            colour,
        );
    }
    ui.weak(text);
    ui.end_row();
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let now = desk.session.story.latest();
    Grid::new("meters").num_columns(3).spacing([10.0, 6.0]).show(ui, |ui| {
        bar(
            ui,
            "audio thread",
            [now.mean_load, now.peak_load],
            format!("{:.1}%, at most {:.1}%", 100.0 * now.mean_load, 100.0 * now.peak_load),
        );
        for meter in &now.meters {
            let [peak, rms] = [meter.peak, meter.rms].map(|level| 20.0 * level.max(1e-6).log10());
            bar(
                ui,
                &meter.bus,
                [rms, peak].map(|level| 1.0 + level / 60.0),
                if peak < -90.0 { "silent".into() } else { format!("peak {peak:.0} dB") },
            );
        }
    });
    ui.separator();
    let (gauges, overflows): (Vec<_>, Vec<_>) =
        now.status.iter().partition(|(name, _)| GAUGES.contains(&&**name));
    let counted =
        |(name, count): &(spirant::Name, u64)| format!("{}: {count}", name.replace('_', " "));
    ui.label(Vec::from_iter(gauges.into_iter().map(counted)).join(",  "));
    let overflows =
        Vec::from_iter(overflows.into_iter().filter(|(_, count)| *count > 0).map(counted));
    if overflows.is_empty() {
        ui.weak("Nothing has overflowed.")
    } else {
        ui.colored_label(AMBER, overflows.join(",  "))
    };
    ui.separator();
    let voices = Vec::from_iter(
        desk.session
            .track()
            .into_iter()
            .flat_map(|track| track.current_waits.values().take(200).cloned()),
    );
    ui.weak(format!(
        "{} on {}",
        if voices.is_empty() { "No voices" } else { "Voices" },
        desk.session.chosen
    ));
    for spell in voices {
        ui.horizontal(|ui| {
            for (icon, verb, request) in [
                ("⏹", "Stop", Request::stop(spell.voice)),
                ("⟲", "Restart", Request::restart(spell.voice)),
            ] {
                if desk.session.is_live()
                    && look::icon(ui, icon, &format!("{verb} voice {}", spell.voice.number))
                {
                    desk.session.request(request);
                }
            }
            let mut job = eframe::egui::text::LayoutJob::default();
            look::add_with_code(
                &mut job,
                &spell.explanation.text,
                if spell.is_playing { GREEN } else { TEXT },
            );
            let row = look::row(ui, false, job);
            spell
                .explanation
                .span
                .iter()
                .filter(|_| row.clicked())
                .for_each(|span| desk.go_to_line(&span.file, span.line));
        });
    }
}
