//! No damage to a bank or a capture crashes the code that loads and plays it, even when the
//! checksums have been made to match.

use std::sync::LazyLock;

use ciborium::Value;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use spirant::Bank;
use spirant::tooling::Capture;
use spirant_tests::{World, built, compile};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::captures::{play, replay};

const SCRIPT: &str = r#"
enum Limb { arm, leg }
record Body { pain: number[Limb] = [_: 1]; voice: bucket = mixed }
const body = Body()
state pain: number[Limb] = [_: 0]
global input storm: number = 0 in 0..1
channel vox
bus room { reverb: -6dB; volume: smooth(storm * 6dB, rise: 9ms, fall: 5ms) }
curve away { 0: 0dB; 99: -96dB }
command mark(limb: Limb, who: emitter, from: bucket)
bucket mixed { "takes/*.wav"; synth(tone, takes: 1, length: 50ms); avoid: 2 }
bucket song { "a.wav"; stream: true }
fn hurt(limb: Limb, b: Body) {
    glide pain[limb] to b.pain[limb] over 5ms
    emit mark(limb, self, b.voice)
}
sound child { channel: vox; limit: 1; on end { hurt(arm, body) }; play body.voice }
sound s {
    bus: room
    falloff: away
    volume: lfo(sine, 9Hz) * 3dB
    drive pain[arm]: envelope
    start song with looped: true
    loop {
        for limb in Limb { hurt(limb, body) }
        during pain[leg] < 2 { play child }
        wait 1ms..2ms
    }
}
"#;

static BANK: LazyLock<Vec<u8>> = LazyLock::new(|| built(&compile(SCRIPT).unwrap(), &[]));
static RECORDS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let file = play(20).capture;
    let mut records = Vec::new();
    let mut rest = &file[12..];
    while let Some((length, _)) = rest.split_first_chunk() {
        let (packed, after) = rest[12..].split_at(u32::from_le_bytes(*length) as usize);
        rest = after;
        let block = miniz_oxide::inflate::decompress_to_vec(packed).unwrap();
        let mut block = &block[..];
        records.extend(std::iter::from_fn(|| ciborium::from_reader::<Value, _>(&mut block).ok()));
    }
    records
});

/// Collects the values that may be damaged. The long lists of peaks and places are left out, since
/// they would draw most of the damage.
fn collect_leaves<'a>(value: &'a mut Value, leaves: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => {
            for item in items {
                collect_leaves(item, leaves);
            }
        }
        Value::Map(fields) => {
            for (name, field) in fields {
                if !matches!(name.as_text(), Some("peaks" | "places")) {
                    collect_leaves(field, leaves);
                }
            }
        }
        leaf => leaves.push(leaf),
    }
}

/// Which leaf to change, and which of eight replacements to give it.
type Mutation = (Index, usize);

fn mutations(most: usize) -> impl Strategy<Value = Vec<Mutation>> {
    prop::collection::vec((any::<Index>(), 0..8_usize), 1..most + 1)
}

/// Each value keeps its type, so that the damage gets past the decoder.
fn damage(value: &mut Value, mutations: &[Mutation]) {
    const FLOATS: [f64; 8] = [0.0, -1.0, 0.5, 7.0, 1e300, -1e300, f64::INFINITY, f64::NAN];
    const TEXTS: [&str; 8] = ["", "s", "Return", "main", "Int", "Take", "é", "Bus"];

    let mut leaves = Vec::new();
    collect_leaves(value, &mut leaves);
    for &(index, choice) in mutations {
        let leaf = index.get_mut(&mut leaves);
        **leaf = match &**leaf {
            Value::Integer(old) => {
                let old = u64::try_from(*old).unwrap_or(0);
                let next = old.wrapping_add(1);
                let previous = old.wrapping_sub(1);
                let integers = [0, 1, 2, old ^ 1, next, previous, 65_535, u32::MAX.into()];
                integers[choice].into()
            }
            Value::Float(_) => FLOATS[choice].into(),
            Value::Bool(old) => (!old).into(),
            _ => TEXTS[choice].into(),
        };
    }
}

fn encoded(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    bytes
}

fn damaged_bank(mutations: &[Mutation]) -> Vec<u8> {
    let length = u64::from_le_bytes(BANK[12..20].try_into().unwrap()) as usize;
    let (index, blobs) = BANK[36..].split_at(length);
    let mut index: Value = ciborium::from_reader(index).unwrap();
    damage(&mut index, mutations);

    let index = encoded(&index);
    let length = (index.len() as u64).to_le_bytes();
    let checksum = xxh3_128(&index).to_le_bytes();
    [&BANK[..12], &length, &checksum, &index, blobs].concat()
}

fn damaged_capture(mutations: &[Mutation]) -> Vec<u8> {
    let mut records = Value::Array(RECORDS.clone());
    damage(&mut records, mutations);

    let block: Vec<u8> = records.as_array().unwrap().iter().flat_map(encoded).collect();
    let packed = miniz_oxide::deflate::compress_to_vec(&block, 1);
    let length = (packed.len() as u32).to_le_bytes();
    let checksum = xxh3_64(&packed).to_le_bytes();
    [&b"SPIRCAPT\x01\0\0\0"[..], &length, &checksum, &packed].concat()
}

fn play_if_it_loads(bytes: Vec<u8>) {
    let bank = match Bank::load_from_memory("hurt.bank", bytes) {
        Ok(bank) => bank,
        Err(error) => {
            assert!(error.to_string().contains("`hurt.bank`"));
            return;
        }
    };
    let mut world = World::of(bank.clone(), |settings| {
        settings.offline = true;
        settings.capacities.voices = 16;
        settings.capacities.emitters = 4;
        settings.capacities.events = 16;
        settings.capacities.streams = 1;
    });
    for sound in bank.sounds() {
        _ = world.engine.start(world.main, sound, &[]);
    }
    for next in [Bank::load_from_memory("whole.bank", &BANK[..]).unwrap(), bank] {
        assert!(world.render(1200)[0].iter().all(|sample| sample.is_finite()));
        assert!(world.engine.events().all(|event| event.to_json().starts_with('{')));
        _ = world.engine.reload(next);
    }
    world.render(600);
}

fn cases() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(600, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn any_changed_byte_of_a_bank_is_noticed(place: Index, mask in 1..=255_u8) {
        let mut bytes = BANK.clone();
        *place.get_mut(&mut bytes) ^= mask;
        prop_assert!(Bank::load_from_memory("hurt.bank", bytes).is_err());
    }

    #[test]
    fn a_bank_with_a_matching_checksum_is_refused_or_plays(mutations in mutations(3)) {
        play_if_it_loads(damaged_bank(&mutations));
    }

    #[test]
    fn a_capture_with_matching_checksums_is_refused_or_replays(mutations in mutations(8)) {
        let capture = Capture::load_from_memory("hurt.capture", damaged_capture(&mutations));
        let replay = |capture: Capture| replay(&capture, 1, capture.frames.min(9000) as usize);
        match capture.and_then(replay) {
            Ok((samples, _)) => prop_assert!(samples.iter().all(|sample| sample.is_finite())),
            Err(message) => prop_assert!(message.contains("`hurt.capture`"), "{}", message),
        }
    }
}
