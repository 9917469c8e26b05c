//! Pins the values whose meaning is stored as a bare number, as `docs/formats.md` lists them.
//!
//! The compiler and the machine could change one of these together and pass every other test.

use spirant_vm::program::{AudioEffect, Band, Expectation, Keys, ONE_FRAME, Steal, Wave, take};
use spirant_vm::{BusId, SoundId};

use crate::{Bank, EndReason, Engine, EventKind, Settings, TestInfo};

/// `numbers.scr` as release 0.1 compiled it, tests included. Never build it again: it shows that
/// today's machine reads the registers of old code as that code meant them.
const NUMBERS_BANK: &[u8] = include_bytes!("numbers.bank");

#[test]
fn a_take_has_eight_slots_in_a_fixed_order() {
    let slots = [
        take::RECORDING,
        take::PITCH,
        take::VOLUME,
        take::OFFSET,
        take::ATTACK,
        take::LOOPED,
        take::TAG,
        take::BUCKET,
    ];
    assert_eq!(slots, [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(take::WIDTH, 8);
}

#[test]
fn steal_rules_and_waves_keep_their_numbers() {
    assert_eq!(Steal::ALL.map(|(_, rule)| rule), [Steal::Oldest, Steal::Quietest, Steal::None]);
    assert_eq!(
        Wave::ALL.map(|(_, wave)| wave),
        [Wave::Sine, Wave::Triangle, Wave::Square, Wave::Saw, Wave::Noise]
    );
}

#[test]
fn the_parameters_of_effects_keep_their_order() {
    let names = |effect: AudioEffect| {
        effect.parameters().iter().map(|own| own.name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(AudioEffect::Equaliser { band: Band::Peak }), "freq gain q");
    assert_eq!(
        names(AudioEffect::Compressor { key: None }),
        "threshold ratio attack release knee makeup"
    );
    assert_eq!(names(AudioEffect::Distortion), "drive gain");
    assert_eq!(names(AudioEffect::Crush), "bits rate");
    assert_eq!(names(AudioEffect::Chorus), "rate depth delay");
    assert_eq!(names(AudioEffect::Delay { longest: 2.0 }), "time feedback damping");
    assert_eq!(names(AudioEffect::Reverb), "decay predelay damping size");
}

#[test]
fn a_keyed_table_holds_keys_then_stamps_then_entries_and_the_fallback() {
    let keys = Keys { are_emitters: false, capacity: 3 };
    assert_eq!(keys.head(), 3 + 3);
    assert_eq!(keys.width(8), 3 + 3 + (3 + 1) * 8);
    assert_eq!(Keys::VACANT, 0.5);
}

#[test]
fn special_values_stay_the_same() {
    assert_eq!(SoundId(4).to_value(), 5.0);
    assert_eq!(SoundId::from_value(0.0), None);
    assert_eq!(BusId::MASTER, BusId(0));
    assert_eq!(ONE_FRAME, 1 << 32);
    assert_eq!(Expectation::SKIPPED.to_bits(), 0x7FF8_0000_0000_0001);
}

#[test]
fn the_tests_in_a_stored_bank_still_pass() {
    let bank = Bank::load_from_memory("numbers.bank", NUMBERS_BANK).unwrap();
    assert_eq!(bank.tests().count(), 8);

    for test in bank.tests() {
        assert_eq!(run(&bank, &test), EndReason::Finished, "{}", test.name);
    }
}

/// Runs a `test` block to its end. Panics at a fault, which is how a failed `expect` shows.
fn run(bank: &Bank, test: &TestInfo) -> EndReason {
    let (mut engine, mut renderer) = Engine::detached(bank.clone(), Settings::default()).unwrap();
    let voice = engine.start_test(test).unwrap();
    engine.update();

    for _ in 0..1000 {
        renderer.render(&mut [0.0; 512]);
        for event in engine.events() {
            let is_the_test = event.origin.is_some_and(|origin| origin.voice == voice);
            match event.kind {
                EventKind::Fault { message, .. } => panic!("{}: {message}", test.name),
                EventKind::End { reason, .. } if is_the_test => return reason,
                _ => {}
            }
        }
    }
    panic!("{}: it did not end", test.name);
}
