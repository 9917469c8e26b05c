//! Loads the system's fonts for letters that Studio's own fonts lack, such as Japanese ones.

use std::collections::HashSet;

use eframe::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use eframe::egui::{FontData, FontFamily, FontId, Shape, Ui};
use fontdb::{Database, FaceInfo, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

#[derive(Default)]
pub struct FallbackFonts {
    /// The system's fonts are not listed until a letter is missing.
    system_fonts: Option<Database>,
    checked_letters: HashSet<char>,
}

impl FallbackFonts {
    /// Looks for missing letters in all that has just been painted. It adds at most one font for
    /// each repaint, because that font may have the other missing letters too.
    pub fn add_missing(&mut self, ui: &Ui) {
        for letter in self.unchecked_letters(ui) {
            let is_new = self.checked_letters.insert(letter);
            if !is_new || !letter.is_alphabetic() {
                continue;
            }
            let has_glyph = ui.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), letter));
            if !has_glyph && let Some(font) = self.find_font_with(letter) {
                ui.ctx().add_font(font);
                ui.ctx().request_repaint();
                return;
            }
        }
    }

    fn unchecked_letters(&self, ui: &Ui) -> Vec<char> {
        let is_unchecked =
            |letter: &char| !letter.is_ascii() && !self.checked_letters.contains(letter);
        let mut letters = Vec::new();
        ui.ctx().graphics(|layers| {
            let Some(layer) = layers.get(ui.layer_id()) else { return };
            for painted in layer.all_entries() {
                if let Shape::Text(text) = &painted.shape {
                    letters.extend(text.galley.text().chars().filter(is_unchecked));
                }
            }
        });
        letters
    }

    /// An upright font of normal weight is preferred.
    fn find_font_with(&mut self, letter: char) -> Option<FontInsert> {
        let database = self.system_fonts.get_or_insert_with(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            database
        });

        let mut faces: Vec<&FaceInfo> = database.faces().collect();
        faces.sort_by_key(|face| {
            let weight_difference = face.weight.0.abs_diff(Weight::NORMAL.0);
            (face.style != Style::Normal, weight_difference, &face.post_script_name)
        });
        faces.into_iter().find_map(|face| load_if_it_has(database, face, letter))
    }
}

fn load_if_it_has(database: &Database, face: &FaceInfo, letter: char) -> Option<FontInsert> {
    let data = database.with_face_data(face.id, |bytes, index| {
        let font = FontRef::from_index(bytes, index).ok()?;
        let glyph = font.charmap().map(letter)?;
        let has_outline = font.outline_glyphs().get(glyph).is_some();
        has_outline.then(|| FontData { index, ..FontData::from_owned(bytes.into()) })
    })??;

    let families = [FontFamily::Proportional, FontFamily::Monospace]
        .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
    Some(FontInsert::new(&face.post_script_name, data, families.into()))
}
