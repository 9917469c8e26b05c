use std::collections::BTreeSet;

use super::*;
use crate::op::{AudioId, BusId};
use crate::output::{BusMix, Event};
use crate::parts::fixtures::{self, id};

/// Takes 1, 2 and 3, of which the mixer has room for two.
#[derive(Default)]
struct ThreeTakes {
    levels_db: [f64; 3],
    priorities: [f64; 3],
    paused: Option<TakeId>,
}

impl TakeSource for ThreeTakes {
    fn now(&self) -> u64 {
        0
    }

    fn is_paused(&self, take: TakeId) -> bool {
        self.paused == Some(take)
    }

    fn is_new(&self, _: TakeId) -> bool {
        false
    }

    fn audibility(&self, take: TakeId) -> Audibility {
        let index = take.row() - 1;
        let (priority, level_db) = (self.priorities[index], self.levels_db[index]);
        Audibility { is_favoured: false, priority, level_db }
    }

    fn start(&self, _: TakeId) -> TakeStart {
        let (audio, bus, mix) = (AudioId(0), BusId::MASTER, TakeMix::default());
        TakeStart { audio, bus, frame: 0, position: 0, attack: 0, looped: false, mix }
    }

    fn mix(&self, _: TakeId, previous: &TakeMix) -> TakeMix {
        *previous
    }
}

/// Remembers which takes have been started and not released.
#[derive(Default)]
struct Mixer(BTreeSet<u32>);

impl Output for Mixer {
    fn start_take(&mut self, take: u32, _: TakeStart) {
        assert!(self.0.insert(take));
    }

    fn release_take(&mut self, take: u32) {
        assert!(self.0.remove(&take));
    }

    fn adjust_take(&mut self, _: u32, _: TakeMix) {}
    fn fade_take(&mut self, _: u32, _: u64, _: u64) {}
    fn adjust_bus(&mut self, _: BusId, _: BusMix) {}
    fn event(&mut self, _: Event, _: &[f64]) {}
    fn note(&mut self, _: Event, _: &[f64]) {}
}

fn admit_all(takes: &ThreeTakes) -> (Virtualization, Mixer) {
    let mut virtualization = Virtualization::new(&fixtures::settings());
    let mut budget = Budget::new(&fixtures::settings());
    let mut mixer = Mixer::default();
    for row in 1..=3 {
        virtualization.admit(id(row), takes, &mut budget, &mut mixer);
    }
    virtualization.check((1..=3).map(id), |_| true, |_| false);
    (virtualization, mixer)
}

fn mixed(levels_db: [f64; 3], priorities: [f64; 3]) -> BTreeSet<u32> {
    admit_all(&ThreeTakes { levels_db, priorities, paused: None }).1.0
}

#[test]
fn a_newcomer_displaces_the_quietest_only_if_it_is_clearly_louder() {
    assert_eq!(mixed([-20.0, 0.0, -18.0], [0.0; 3]), [1, 2].into());
    assert_eq!(mixed([-20.0, 0.0, -16.0], [0.0; 3]), [2, 3].into());
}

#[test]
fn priority_beats_level_unless_the_take_is_silent() {
    assert_eq!(mixed([-10.0, 0.0, -60.0], [0.0, 0.0, 1.0]), [2, 3].into());
    assert_eq!(mixed([-10.0, 0.0, SILENCE_DB], [0.0, 0.0, 1.0]), [1, 2].into());
}

#[test]
fn a_virtual_take_gets_the_place_of_one_that_ends_at_the_next_review() {
    let takes = ThreeTakes::default();
    let (mut virtualization, mut mixer) = admit_all(&takes);
    virtualization.forget(id(1), &mut mixer);
    assert_eq!(mixer.0, [2].into());

    virtualization.review_if_due(&takes, &mut mixer);
    assert_eq!(mixer.0, [2, 3].into());
}

#[test]
fn a_paused_take_gives_up_its_place() {
    let mut takes = ThreeTakes::default();
    let (mut virtualization, mut mixer) = admit_all(&takes);
    takes.paused = Some(id(2));
    virtualization.silence_paused(&takes, &mut mixer);
    virtualization.review_all(&takes, &mut mixer);
    assert_eq!(mixer.0, [1, 3].into());
    assert_eq!(virtualization.virtual_count(), 1);
}
