//! Seeded property tests. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use spirant::{Diagnostic, Quality, Severity};
use spirant_tests::{World, compile, files_in, in_short};

fn config(cases: u32) -> ProptestConfig {
    let given = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases };
    let rng_seed =
        if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..given }
}

/// Every test script, split into words and the characters between them.
static SCRIPTS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let scripts =
        ["tests/scripts", "tests/errors"].into_iter().flat_map(|folder| files_in(folder, "scr"));
    let is_word = |character: &char| character.is_alphanumeric() || *character == '_';
    let split = |text: String| {
        let characters: Vec<char> = text.chars().collect();
        let tokens = characters.chunk_by(|a, b| is_word(a) && is_word(b));
        tokens.map(|token| token.iter().collect()).collect()
    };
    scripts.map(|(_, text)| split(text)).collect()
});

/// Checks that the text either runs, or is refused by the compiler and not by the verifier.
fn assert_runs_or_is_refused(text: &str) {
    match compile(text) {
        Ok(bank) => {
            let mut world = World::of(bank.clone(), |settings| {
                settings.offline = true;
                settings.capacities.voices = 64;
            });
            for sound in bank.sounds() {
                _ = world.engine.start(world.main, sound, &[]);
            }
            for scene in bank.scenes() {
                _ = world.engine.start_scene(scene);
            }
            for test in bank.tests() {
                _ = world.engine.start_test(&test);
            }
            assert!(world.render(1000)[0].iter().all(|sample| sample.is_finite()));
            assert!(world.engine.events().all(|event| !event.to_json().contains("damaged")));
        }
        Err(error) => {
            let is_error = |found: &&Diagnostic| found.severity == Severity::Error;
            let errors: Vec<_> = error.diagnostics.iter().filter(is_error).collect();
            assert!(!errors.is_empty(), "{error}");
            assert!(!errors.into_iter().any(is_from_verifier), "{error}");
        }
    }
}

fn is_from_verifier(found: &Diagnostic) -> bool {
    found.message.contains("is malformed")
        || (found.message.contains("is out of range") && found.fix.is_none())
}

/// Removes, copies, swaps or replaces a word, as `kind` says.
fn edit(words: &mut Vec<String>, at: Index, other: Index, kind: u8) {
    let at = at.index(words.len());
    let other = other.index(words.len());
    match kind % 4 {
        0 => _ = words.remove(at),
        1 => words.insert(at, words[other].clone()),
        2 => words.swap(at, other),
        _ => {
            let is_name = |word: &str| word.starts_with(char::is_alphabetic);
            let alike = words[other..].iter().find(|word| is_name(word) == is_name(&words[at]));
            words[at] = alike.cloned().unwrap_or_default();
        }
    }
}

const BUSY: &str = r#"
input effort: number = 0
state rate: number = 0
command tick(at: number)
bucket mixed { "tone.wav"; "takes/*.wav"; pitch: -7st..7st; volume: -6dB..0dB }
bus room {
    reverb: -3dB
    highpass: 200Hz
    volume: smooth(if active(room) { 12dB } else { 0dB }, rise: 20ms, fall: 9ms)
}
sound layer {
    bus: room
    lowpass: 1kHz + lfo(sine, 9Hz) * 500Hz
    pan: effort - 0.5
    loop { during effort < 0.7 { play mixed with looped: true, attack: 3ms }; wait 1ms..9ms }
}
sound s {
    volume: rate * -12dB
    pitch: rate * 3st
    start layer
    glide rate to 1 over 200ms
    loop { emit tick(rate); play mixed; wait 0ms..5ms }
}"#;

fn rendered(cuts: &[usize], rate: u32, quality: Quality, seed: u64) -> (Vec<f32>, Vec<String>) {
    let mut world = World::with(BUSY, |settings| {
        settings.rate = rate;
        settings.quality = quality;
        settings.seed = seed;
        settings.offline = true;
    });
    let effort = world.engine.variable::<f64>("effort").unwrap();
    world.engine.start(world.main, "s", &[]).unwrap();
    for step in 0..12 {
        world.engine.set(world.main, effort, f64::from(step * 7 % 10) / 10.0).unwrap();
        world.engine.update_at(step as u64 * 997).unwrap();
    }

    // A buffer of one frame ends each round of sizes, since all the others may be empty.
    let mut samples = vec![0.0; 24_000];
    let mut first = 0;
    for size in cuts.iter().chain(&[1]).cycle() {
        let end = samples.len().min(first + 2 * size);
        world.renderer.render(&mut samples[first..end]);
        first = end;
        if first == samples.len() {
            break;
        }
    }
    (samples, world.engine.events().map(|event| in_short(&event)).collect())
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_text_panics_the_compiler(
        text in "(\\PC|[\n\t{}()\\[\\]\"]|sound s |play |if |1s|\\.\\.){0,60}",
    ) {
        assert_runs_or_is_refused(&text);
    }

    #[test]
    fn no_edit_of_a_script_panics_the_compiler_or_the_machine(
        mut words in select(&SCRIPTS[..]),
        edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..4),
    ) {
        for (at, other, kind) in edits {
            edit(&mut words, at, other, kind);
        }
        assert_runs_or_is_refused(&words.concat());
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn any_cutting_into_buffers_gives_the_same_samples_and_events(
        cuts in prop::collection::vec(prop_oneof![0..4_usize, 120..136_usize, 1..3000_usize], 1..8),
        rate in select(vec![8000, 44_100, 48_000, 96_000]),
        quality in select(vec![Quality::High, Quality::Fast]),
        seed in any::<u64>(),
    ) {
        let whole = rendered(&[12_000], rate, quality, seed);
        prop_assert!(whole.0.iter().any(|sample| sample.abs() > 0.05));
        prop_assert!(whole.1.len() > 4);
        prop_assert!(rendered(&cuts, rate, quality, seed) == whole);
    }
}
