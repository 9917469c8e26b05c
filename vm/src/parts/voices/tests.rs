use super::tree::Woken;
use super::*;
use crate::game_keys::VoiceKey;
use crate::op::{Control, Target};
use crate::output::Reason;
use crate::parts::fixtures::{self, CHILD_BUS, add_script, id};
use crate::parts::ids::VoiceId;
use crate::program::Role;
use crate::random::RandomGenerator;

const HANDLER: Option<Target> = Some(Target(7));

fn add_take(voices: &mut Voices, parent: VoiceId) -> VoiceId {
    let take = Voice::for_take(id(1), &voices[parent]);
    voices.insert(take, Home { emitter: Some(id(1)), parent: Some(parent), place: None }).unwrap()
}

#[test]
fn a_voice_is_no_larger_than_three_cache_lines() {
    assert!(size_of::<Voice>() <= 3 * 64, "{}", size_of::<Voice>());
}

#[test]
fn a_stop_runs_both_handlers_and_an_abrupt_cut_only_on_end() {
    let mut stopped = Voice::default();
    assert!(stopped.halt(Cut::STOP, HANDLER, false));
    assert_eq!(stopped.stage(), Stage::OnStop);
    assert_eq!(stopped.cursor().pc, 7);
    stopped.finish_statements();
    stopped.close(HANDLER);
    assert_eq!(stopped.stage(), Stage::OnEnd);
    stopped.finish_statements();
    assert_eq!(stopped.stage(), Stage::Done);

    let mut stolen = Voice::default();
    assert!(stolen.halt(Cut::because(Reason::Stolen), HANDLER, false));
    assert_eq!(stolen.stage(), Stage::Closing);
}

#[test]
fn a_second_stop_is_ignored_and_the_first_reason_stays() {
    let mut voice = Voice::default();
    voice.halt(Cut::STOP, HANDLER, false);
    assert!(!voice.halt(Cut::STOP, HANDLER, false));
    assert!(voice.halt(Cut::because(Reason::Stolen), HANDLER, false));
    assert_eq!(voice.reason(), Reason::Stopped);
}

#[test]
fn a_parked_voice_ends_without_running_its_handlers_again() {
    let mut voice = Voice::default();
    voice.park(0);
    assert!(voice.halt(Cut::STOP, HANDLER, true));
    assert_eq!(voice.stage(), Stage::Done);
}

#[test]
fn a_subtree_is_walked_parents_first_and_newest_first() {
    let mut voices = Voices::new(&fixtures::settings());
    let root = add_script(&mut voices, None);
    let older = add_script(&mut voices, Some(root));
    let newer = add_script(&mut voices, Some(root));
    let grandchild = add_script(&mut voices, Some(newer));
    add_script(&mut voices, None);

    assert_eq!(voices.subtree(root).collect::<Vec<_>>(), [root, newer, grandchild, older]);
    assert_eq!(voices.next_past_children(root, newer), Some(older));
    voices.check();
}

#[test]
fn a_child_inherits_its_bus_and_adds_its_volume() {
    let mut voices = Voices::new(&fixtures::settings());
    let parent = add_script(&mut voices, None);
    voices[parent].inherited_mut().bus = CHILD_BUS;
    voices.set_control(parent, Control::Volume, -6.0);
    let child = add_script(&mut voices, Some(parent));
    voices.set_control(child, Control::Volume, -3.0);

    assert_eq!(voices[child].bus(), CHILD_BUS);
    assert_eq!(voices.total(child, Control::Volume), -9.0);
}

#[test]
fn only_the_awaited_child_wakes_its_parent() {
    let mut voices = Voices::new(&fixtures::settings());
    let parent = add_script(&mut voices, None);
    let other = add_script(&mut voices, Some(parent));
    let child = add_take(&mut voices, parent);
    voices[child].set_carry(0.25);
    voices[parent].set_wait(Wait::Child { child, result: 3 });

    assert_eq!(voices.remove(other), None);
    let woken = Woken { parent, carry: 0.25, result_slot: Some(3), has_finished: true };
    assert_eq!(voices.remove(child), Some(woken));
}

#[test]
fn a_tail_keeps_its_level_when_the_voice_above_it_ends() {
    let mut voices = Voices::new(&fixtures::settings());
    let root = add_script(&mut voices, None);
    let parent = add_script(&mut voices, Some(root));
    voices.set_control(parent, Control::Volume, -6.0);
    let take = add_take(&mut voices, parent);
    let handle = voices.handle(take);

    let copy = voices.copy_as_tail(take, id(1));
    voices.remove(take);
    let tail = voices.insert_tail(copy).unwrap();
    assert_eq!(voices.find(handle), None);

    voices.pass_tails_to_parent(parent);
    voices.remove(parent);
    assert_eq!(voices.first_tail(root), Some(tail));
    assert_eq!(voices.total(tail, Control::Volume), -6.0);
    voices.check();
}

#[test]
fn a_stop_that_overtakes_its_start_cancels_it() {
    let mut tickets = Tickets::new(&fixtures::settings());
    let key = VoiceKey { number: 1, slot: 0 };
    assert_eq!(tickets.admit(key), Admission::Allowed);
    assert!(tickets.stop_before_start(key));
    assert_eq!(tickets.admit(key), Admission::AlreadyStopped);
    assert_eq!(tickets.admit(VoiceKey { number: 3, slot: 0 }), Admission::Allowed);
}

#[test]
fn the_key_of_a_voice_that_a_script_started_finds_it_until_it_ends() {
    let tickets = Tickets::new(&fixtures::settings());
    let mut voices = Voices::new(&fixtures::settings());
    let key = voices.next_script_key();
    let random = RandomGenerator::default();
    let voice = Voice::for_script(Script::default(), Role::Sound, None, key, random);
    let voice =
        voices.insert(voice, Home { emitter: Some(id(1)), parent: None, place: None }).unwrap();

    let key = voices[voice].key();
    assert_eq!(tickets.find(key, &voices), Some(voice));
    voices.remove(voice);
    assert_eq!(tickets.find(key, &voices), None);
}
