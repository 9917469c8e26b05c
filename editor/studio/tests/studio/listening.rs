use egui_kittest::kittest::Queryable;

use super::*;

#[test]
fn a_toggle_wakes_a_voice_and_its_take_tells_why() {
    let mut desk = Desk::new();
    desk.click("Start limp");
    desk.see("Line 8: ◀ main");
    desk.click("Lane of takes");
    desk.see("limp waits at wait until hurt");
    desk.window.query_all_by_role(Role::CheckBox).last().unwrap().click();
    desk.click("Take a.wav");
    desk.see("effort < 0.5: yes (effort was 0)");
    desk.see("Line 10: ◀ main");
    desk.click("Release hurt");
    desk.click("Restart limp");
    desk.see("Line 8: ◀ main");
    desk.click("Stop limp");
    desk.click("Mark stopped");
    desk.see("limp was stopped: the game stopped it");
}

#[test]
fn a_sound_asks_for_what_it_needs_and_a_wrong_value_is_told() {
    let mut desk = Desk::new();
    desk.click("Start shout");
    for (text, seen) in [("x", "`level` needs a gain"), ("-6dB", "Take a.wav")] {
        desk.window.get_by_role(Role::TextInput).focus();
        desk.window.run_steps(2);
        desk.press(Key::A);
        desk.window.get_by_role(Role::TextInput).type_text(text);
        desk.click("Start shout");
        desk.see(seen);
    }
}

#[test]
fn tests_and_scenes_run_and_takes_are_heard() {
    let mut desk = Desk::new();
    desk.click("Run all tests");
    desk.see("✔ quiet");
    desk.see("expected `effort == 1`, but `effort` was 0");
    desk.click("Run walk");
    desk.see("Of bo.");
    desk.see("Lane of hurt");
    desk.click("Heat");
    desk.see("The brightest is");
    desk.click("Takes");
    desk.click("Hear a.wav");
    desk.click("Mix");
    desk.see("peak -");
}

#[test]
fn a_capture_has_a_timeline_and_reasons() {
    let mut desk = Desk::new();
    let path = desk.path("run.capture");
    let mut world =
        spirant_tests::World::of(spirant::Bank::compile(desk.folder.path()).unwrap(), |settings| {
            settings.capture = Some(path.clone())
        });
    world.engine.start_scene("walk").unwrap();
    world.run(144_000);
    drop(world);
    desk.window.state_mut().open(&path);
    desk.see("Showing run.capture");
    desk.click("Take a.wav");
    desk.see("Why: a.wav at 1.000 s");
    desk.see("hurt: yes");
}
