//! Seeded property tests. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use spirant::Quality;
use spirant_tests::{World, compile, files_in, in_short};

fn config(cases: u32) -> ProptestConfig {
    let given = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases };
    let rng_seed =
        if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..given }
}

/// Every test script, cut at the edges of its words.
static SCRIPTS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let scripts =
        ["tests/scripts", "tests/errors"].into_iter().flat_map(|folder| files_in(folder, "scr"));
    let is_word = |character: &char| character.is_alphanumeric() || *character == '_';
    let cut = |text: String| {
        Vec::from_iter(text.chars())
            .chunk_by(|a, b| is_word(a) && is_word(b))
            .map(String::from_iter)
            .collect()
    };
    scripts.map(|(_, text)| cut(text)).collect()
});

/// If it compiles, it must also pass the verifier and run.
fn survives(text: &str) {
    match compile(text) {
        Ok(bank) => {
            let mut world = World::of(bank.clone(), |settings| {
                (settings.offline, settings.capacities.voices) = (true, 64)
            });
            bank.sounds().for_each(|sound| _ = world.engine.start(world.main, sound, &[]));
            bank.scenes().for_each(|scene| _ = world.engine.start_scene(scene));
            bank.tests().for_each(|test| _ = world.engine.start_test(&test));
            assert!(world.render(1000)[0].iter().all(|sample| sample.is_finite()));
            assert!(world.engine.events().all(|event| !event.to_json().contains("damaged")));
        }
        Err(error) => {
            let errors: Vec<_> = error
                .diagnostics
                .iter()
                .filter(|found| found.severity == spirant::Severity::Error)
                .collect();
            assert!(
                !errors.is_empty()
                    && !errors.iter().any(|found| found.message.contains("is malformed")
                        || found.message.contains("is out of range") && found.fix.is_none()),
                "{error}"
            );
        }
    }
}

const BUSY: &str = r#"
input effort: number = 0
state rate: number = 0
command tick(at: number)
bucket mixed { "tone.wav"; "takes/*.wav"; pitch: -7st..7st; volume: -6dB..0dB }
bus room { reverb: -3dB; highpass: 200Hz; volume: smooth(if active(room) { 12dB } else { 0dB }, rise: 20ms, fall: 9ms) }
sound layer { bus: room; lowpass: 1kHz + lfo(sine, 9Hz) * 500Hz; pan: effort - 0.5; loop { during effort < 0.7 { play mixed with looped: true, attack: 3ms }; wait 1ms..9ms } }
sound s {
    volume: rate * -12dB
    pitch: rate * 3st
    start layer
    glide rate to 1 over 200ms
    loop { emit tick(rate); play mixed; wait 0ms..5ms }
}"#;

fn rendered(cuts: &[usize], rate: u32, quality: Quality, seed: u64) -> (Vec<f32>, Vec<String>) {
    let mut world = World::with(BUSY, |settings| {
        (settings.rate, settings.quality, settings.seed, settings.offline) =
            (rate, quality, seed, true)
    });
    let effort = world.engine.variable::<f64>("effort").unwrap();
    world.engine.start(world.main, "s", &[]).unwrap();
    for step in 0..12 {
        world.engine.set(world.main, effort, f64::from(step * 7 % 10) / 10.0).unwrap();
        world.engine.update_at(step as u64 * 997).unwrap();
    }
    let mut samples = vec![0.0; 24_000];
    let mut rest = &mut samples[..];
    for cut in cuts.iter().chain(&[1]).cycle() {
        let Some(buffer) = rest
            .split_off_mut(..rest.len().min(2 * cut))
            .filter(|buffer| !buffer.is_empty() || *cut == 0)
        else {
            break;
        };
        world.renderer.render(buffer);
    }
    (samples, world.engine.events().map(|event| in_short(&event)).collect())
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_text_panics_the_compiler(text in "(\\PC|[\n\t{}()\\[\\]\"]|sound s |play |if |1s|\\.\\.){0,60}") {
        survives(&text);
    }

    #[test]
    fn no_edit_of_a_script_panics_the_compiler_or_the_machine(words in select(&SCRIPTS[..]), edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..4)) {
        let mut words = words;
        for (at, other, kind) in edits {
            let (at, other) = (at.index(words.len()), other.index(words.len()));
            let is_alike = |word: &&String| word.starts_with(char::is_alphabetic) == words[at].starts_with(char::is_alphabetic);
            match kind % 4 {
                0 => _ = words.remove(at),
                1 => words.insert(at, words[other].clone()),
                2 => words.swap(at, other),
                _ => words[at] = words[other..].iter().find(is_alike).cloned().unwrap_or_default(),
            }
        }
        survives(&words.concat());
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
        prop_assert!(whole.0.iter().any(|sample| sample.abs() > 0.05) && whole.1.len() > 4);
        prop_assert!(rendered(&cuts, rate, quality, seed) == whole);
    }
}
