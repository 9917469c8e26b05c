use eframe::egui::{Key, vec2};

use super::*;

#[test]
fn an_error_shows_on_its_line_before_it_is_saved_and_undo_takes_it_back() {
    let mut desk = Desk::new();
    desk.type_in("sound s { wait 200 }");
    desk.see("Line 16: `wait` needs a time");
    desk.see("main.scr (unsaved)");
    assert_eq!(desk.file(), SCRIPT);
    desk.press(Key::Z);
    desk.until(|desk| !desk.shows("needs a time") && !desk.shows("(unsaved)"));
    desk.press(Key::Y);
    assert!(desk.text().ends_with("wait 200 }"));
}

#[test]
fn saving_keeps_the_line_ends_and_is_heard() {
    let mut desk = Desk::new();
    desk.type_in("sound fresh { wait 9s }");
    desk.press(Key::S);
    assert_eq!(desk.file(), format!("{SCRIPT}sound fresh {{ wait 9s }}"));
    desk.click("Start fresh");
    desk.see("Line 16: ◀ main");
}

#[test]
fn find_counts_its_hits_in_any_letter_case() {
    let mut desk = Desk::new();
    desk.press(Key::F);
    desk.window.event(eframe::egui::Event::Text("HURT".into()));
    desk.see("1 of 3");
    desk.window.key_press(Key::Enter);
    desk.see("2 of 3");
    assert!(!desk.shows("(unsaved)"));
    std::fs::remove_file(desk.path("main.scr")).unwrap();
    desk.see("Write my text there");
    desk.window.event(eframe::egui::Event::Text("S".into()));
    desk.see("not found");
}

#[test]
fn neither_side_of_a_conflict_is_lost() {
    let mut desk = Desk::new();
    std::fs::write(desk.path("main.scr"), "sound one { }\n").unwrap();
    desk.until(|desk| desk.text() == "sound one { }\n");
    desk.type_in("// mine");
    std::fs::write(desk.path("main.scr"), "sound theirs { }\n").unwrap();
    desk.press(Key::S);
    desk.see("has changed on disk");
    assert_eq!((&*desk.text(), &*desk.file()), ("sound one { }\n// mine", "sound theirs { }\n"));
    desk.click("Take the file's");
    assert_eq!(desk.text(), "sound theirs { }\n");
    desk.press(Key::Z);
    std::fs::remove_file(desk.path("main.scr")).unwrap();
    desk.click("Write my text there");
    assert_eq!(desk.file(), "sound one { }\n// mine");
}

fn drafts(desk: &Desk, ending: &str) -> Vec<PathBuf> {
    let files = desk
        .path(".home/drafts")
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension() == Some(ending.as_ref())).collect()
}

#[test]
fn two_studios_keep_their_own_unsaved_text_and_both_come_back() {
    let mut desk = Desk::new();
    desk.type_in("// first");
    desk.until(|desk| drafts(desk, "json").len() == 1);
    let first = std::mem::replace(&mut desk.window, window(desk.folder.path()));
    desk.see("main.scr");
    assert!(!desk.text().contains("// first"));
    desk.type_in("// second");
    drop(first);
    let (folder, mut endings) = (desk.path(""), Vec::new());
    for _ in 0..2 {
        std::fs::write(desk.path("main.scr"), SCRIPT).unwrap();
        desk.window.state_mut().open(&folder);
        desk.see("(unsaved)");
        endings.push(desk.text().lines().last().unwrap().to_owned());
        desk.press(Key::S);
        desk.until(|desk| drafts(desk, "json").len() == 2 - endings.len());
    }
    endings.sort();
    assert_eq!(endings, ["// first", "// second"]);
}

#[test]
fn text_that_cannot_be_kept_is_not_left() {
    let mut desk = Desk::new();
    std::fs::write(desk.path(".home"), "a file where the folder should be").unwrap();
    desk.type_in("// unsaved");
    let other = folder_with(&[("other.scr", b"sound other { }")]);
    desk.window.state_mut().open(other.path());
    desk.see("the unsaved text cannot be kept");
    assert!(desk.text().ends_with("// unsaved"));
}

#[test]
fn unsaved_text_outlives_a_crash_and_a_change_on_disk() {
    let mut desk = Desk::new();
    desk.type_in("// unsaved");
    desk.until(|desk| drafts(desk, "json").len() == 1);
    // A process that ends lets go of its locks, and this one goes on.
    drafts(&desk, "lock").into_iter().for_each(|lock| std::fs::remove_file(lock).unwrap());
    std::fs::write(desk.path("main.scr"), "sound theirs { }\n").unwrap();
    std::mem::forget(std::mem::replace(&mut desk.window, window(desk.folder.path())));
    desk.click("Keep my text");
    desk.press(Key::S);
    assert!(desk.file().ends_with("// unsaved"));
}

#[test]
fn a_drag_does_not_save_other_edits_and_stays_between_its_neighbours() {
    let mut desk = Desk::new();
    desk.type_in("// unsaved");
    desk.click("Curves");
    let held = desk.pull("Point 1 of loudness", vec2(600.0, 0.0));
    desk.window.drop_at(held);
    desk.until(|desk| desk.text().contains("{  0.999: -40dB ; 1: -20dB }"));
    assert_eq!(desk.file(), SCRIPT);
    desk.press(Key::Z);
    assert!(desk.text().contains("{  0: -40dB") && desk.text().ends_with("// unsaved"));
}

#[test]
#[ignore = "needs the DejaVu fonts, which `./run test` installs"]
fn letters_that_studio_lacks_come_from_the_system() {
    let mut desk = Desk::new();
    let has_georgian =
        |desk: &Desk| desk.window.ctx.fonts_mut(|fonts| fonts.has_glyph(&Default::default(), 'ქ'));
    assert!(!has_georgian(&desk));
    std::fs::write(desk.path("ქარი.scr"), "channel wind").unwrap();
    desk.see("ქარი.scr");
    desk.window.run_steps(3);
    assert!(has_georgian(&desk));
}
