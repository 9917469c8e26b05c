//! The panel on the left, which lists the project's files, scenes, sounds and tests.

mod files;
mod sounds;
mod test_list;

use eframe::egui::{CollapsingHeader, RichText, Ui};
use sounds::SoundList;
use spirant::tooling;

use super::context::PanelContext;

#[derive(Default)]
pub struct Browser {
    sounds: SoundList,
}

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let Some(analysis) = context.project.analysis().cloned() else {
            ui.spinner();
            return;
        };
        show_section(ui, "Files", true, |ui| files::show(ui, context, &analysis));

        let Some(bank) = context.session.bank().cloned() else { return };
        show_section(ui, "Scenes", true, |ui| sounds::show_scenes(ui, context, &bank));

        let (library, own): (Vec<&str>, Vec<&str>) =
            bank.sounds().partition(|sound| tooling::is_embedded(&bank, sound));
        if !own.is_empty() {
            show_section(ui, "Sounds", true, |ui| self.sounds.show(ui, context, &bank, &own));
        }
        if !library.is_empty() {
            show_section(ui, "The library's sounds", false, |ui| {
                self.sounds.show(ui, context, &bank, &library);
            });
        }

        show_section(ui, "Tests", true, |ui| test_list::show(ui, context, &bank));
    }
}

fn show_section(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong())
        .default_open(starts_open)
        .show_unindented(ui, contents);
    ui.add_space(4.0);
}
