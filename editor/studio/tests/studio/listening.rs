//! Starting sounds, scenes and tests, and asking why something played.

use eframe::egui::Key;
use eframe::egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use spirant::Bank;
use spirant_tests::World;

use crate::harness::TestStudio;

#[test]
fn a_checkbox_wakes_a_voice_and_its_take_is_explained() {
    let mut studio = TestStudio::new();
    studio.click("Start limp");
    studio.wait_for_text("Line 8: ◀ main");
    studio.click("Lane of takes");
    studio.wait_for_text("limp waits at wait until hurt");

    studio.window.query_all_by_role(Role::CheckBox).last().unwrap().click();
    studio.click("Take a.wav");
    studio.wait_for_text("effort < 0.5: yes (effort was 0)");
    studio.wait_for_text("Line 10: ◀ main");

    studio.click("Release hurt");
    studio.click("Restart limp");
    studio.wait_for_text("Line 8: ◀ main");

    studio.click("Stop limp");
    studio.click("Mark stopped");
    studio.wait_for_text("limp was stopped: the game stopped it");
}

#[test]
fn a_sound_asks_for_its_arguments_and_a_wrong_value_is_reported() {
    let mut studio = TestStudio::new();
    studio.click("Start shout");
    for (text, expected) in [("x", "`level` needs a gain"), ("-6dB", "Take a.wav")] {
        studio.window.get_by_role(Role::TextInput).focus();
        studio.window.run_steps(2);
        studio.press_with_ctrl(Key::A);
        studio.window.get_by_role(Role::TextInput).type_text(text);
        studio.click("Start shout");
        studio.wait_for_text(expected);
    }
}

#[test]
fn tests_and_scenes_run_and_takes_are_heard() {
    let mut studio = TestStudio::new();
    studio.click("Run all tests");
    studio.wait_for_text("✔ quiet");
    studio.wait_for_text("expected `effort == 1`, but `effort` was 0");

    studio.click("Run walk");
    studio.wait_for_text("Of bo.");
    studio.wait_for_text("Lane of hurt");

    studio.click("Heat");
    studio.wait_for_text("The brightest is");

    studio.click("Takes");
    studio.click("Hear a.wav");
    studio.click("Mix");
    studio.wait_for_text("peak -");
}

#[test]
fn a_capture_has_a_timeline_and_explanations() {
    let mut studio = TestStudio::new();
    let path = studio.path("run.capture");
    let bank = Bank::compile(studio.folder.path()).unwrap();
    let mut world = World::of(bank, |settings| settings.capture = Some(path.clone()));
    world.engine.start_scene("walk").unwrap();
    world.run(144_000);
    drop(world);

    studio.window.state_mut().open(&path);
    studio.wait_for_text("Showing run.capture");
    studio.click("Take a.wav");
    studio.wait_for_text("Why: a.wav at 1.000 s");
    studio.wait_for_text("hurt: yes");
}
