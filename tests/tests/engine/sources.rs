//! Banks that are opened by their index, from a game's memory or through its reader.

use std::sync::atomic::Ordering::Relaxed;

use spirant::{Bank, BankSource, OpenOptions};
use spirant_tests::{Pak, World, built, compile_with, wav};

const SCRIPT: &str = r#"
bucket first { "first.wav"; codec: pcm; stream: true; prefetch: 100ms }
bucket second { "second.wav"; codec: pcm; stream: true; prefetch: 100ms }
sound s { play first; play second }
"#;

/// Each of the two streams lasts 4 s, and takes 384,000 bytes.
fn bank_file() -> Vec<u8> {
    let [first, second] = [0.25, 0.5].map(|level| wav(&vec![level; 192_000], 48_000, 1));
    built(&compile_with(SCRIPT, &[("first.wav", &first), ("second.wav", &second)]).unwrap(), &[])
}

fn play(bank: Bank) -> (Vec<f32>, Vec<String>) {
    let mut world = World::of(bank, |settings| settings.offline = true);
    world.engine.start(world.main, "s", &[]).unwrap();
    let [samples, _] = world.render(400_000);
    (samples, world.run(0))
}

#[test]
fn a_bank_plays_alike_from_every_source_and_opening_reads_no_stream() {
    let bytes = bank_file();
    let folder = spirant_tests::folder_with(&[("game.bank", &bytes)]);
    let expected = play(Bank::load(folder.path().join("game.bank")).unwrap());
    assert!(expected.0[380_000] > 0.3);

    let pak = Pak::new(bytes.clone());
    let sources = [
        BankSource::path(folder.path().join("game.bank")),
        BankSource::memory("m", bytes),
        pak.source(),
    ];
    let banks = sources.map(|source| Bank::open(source, &OpenOptions::default()).unwrap());
    assert!(pak.bytes_read.load(Relaxed) < 30_000);
    for bank in banks {
        assert!(play(bank) == expected);
    }
    assert!(!pak.is_in_use());
}

#[test]
fn damage_that_is_found_late_is_one_event_and_the_rest_plays_on() {
    let mut bytes = bank_file();
    bytes[200_000] ^= 1;
    let open = |options| Bank::open(BankSource::memory("hurt", bytes.clone()), options);
    let mut checking = OpenOptions::default();
    checking.check_streams = true;
    let refusal = open(&checking).unwrap_err().to_string();
    assert!(refusal.contains("its take `first.wav` does not match its checksum"), "{refusal}");

    let (samples, events) = play(open(&OpenOptions::default()).unwrap());
    let faults: Vec<_> = events.iter().filter(|event| event.contains("fault")).collect();
    assert_eq!(faults.len(), 1, "{events:?}");
    assert!(faults[0].contains("`first.wav` has changed or been damaged"), "{events:?}");
    assert_eq!(events.last().unwrap(), "384000 s finished");
    assert_eq!(samples[100_000], 0.0);
    assert!(samples[200_000..380_000].iter().all(|&sample| sample > 0.3));
}

#[test]
fn a_bank_that_is_cut_short_anywhere_is_refused_by_name() {
    let bytes = bank_file();
    for length in [0, 11, 40, 2000, 500_000, bytes.len() - 33, bytes.len() - 1] {
        let refusal =
            Bank::open(Pak::new(bytes[..length].into()).source(), &OpenOptions::default());
        assert!(refusal.unwrap_err().to_string().contains("`pak` "));
    }
}
