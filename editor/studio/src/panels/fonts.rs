//! Borrows the system's fonts for letters that Studio's own lack, such as Japanese.

use std::collections::HashSet;

use eframe::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use eframe::egui::{FontData, FontFamily, FontId, Shape, Ui};
use skrifa::{FontRef, MetadataProvider};

#[derive(Default)]
pub struct Fonts {
    /// Listed when the first letter is missed.
    system: Option<fontdb::Database>,
    seen: HashSet<char>,
}

impl Fonts {
    /// Of all that has been painted on this frame. One font is added a frame, since it may have the other letters too.
    pub fn cover_letters(&mut self, ui: &Ui) {
        let mut letters = Vec::new();
        ui.ctx().graphics(|layers| {
            for painted in layers.get(ui.layer_id()).into_iter().flat_map(|list| list.all_entries())
            {
                if let Shape::Text(text) = &painted.shape {
                    let unusual = text.galley.text().chars().filter(|letter| !letter.is_ascii());
                    letters.extend(unusual.filter(|letter| !self.seen.contains(letter)));
                }
            }
        });
        for letter in letters {
            if self.seen.insert(letter)
                && !ui.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), letter))
                && letter.is_alphabetic()
                && let Some(font) = self.font_with(letter)
            {
                ui.ctx().add_font(font);
                return ui.ctx().request_repaint();
            }
        }
    }

    fn font_with(&mut self, letter: char) -> Option<FontInsert> {
        let system = self.system.get_or_insert_with(|| {
            let mut system = fontdb::Database::new();
            system.load_system_fonts();
            system
        });
        let mut faces = Vec::from_iter(system.faces());
        faces.sort_by_key(|face| {
            (
                face.style != fontdb::Style::Normal,
                face.weight.0.abs_diff(400),
                &face.post_script_name,
            )
        });
        faces.into_iter().find_map(|face| {
            let data = system.with_face_data(face.id, |bytes, index| {
                let font = FontRef::from_index(bytes, index).ok()?;
                font.outline_glyphs().get(font.charmap().map(letter)?)?;
                Some(FontData { index, ..FontData::from_owned(bytes.into()) })
            })??;
            let families = [FontFamily::Proportional, FontFamily::Monospace]
                .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
            Some(FontInsert::new(&face.post_script_name, data, families.into()))
        })
    }
}
