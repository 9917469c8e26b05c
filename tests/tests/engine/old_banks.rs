//! Banks that release 0.1 built from files which it misread. Each take keeps the length that the
//! program was compiled with, and holds the audio as it is read now.

use spirant::Bank;
use spirant_audio::{Origin, decode};
use spirant_tests::World;

const RATE: u32 = 8000;
const BANKS: [(&str, &[u8]); 2] = [
    ("in_memory.bank", include_bytes!("old_banks/in_memory.bank")),
    ("streamed.bank", include_bytes!("old_banks/streamed.bank")),
];

fn samples_of(file: &'static [u8]) -> Vec<f32> {
    let clip = decode(&Origin::memory(file), spirant_audio::Keep::All, 1 << 20).unwrap().clip;
    clip.samples().remove(0)
}

/// Each take's audio and the length that the banks have for it, in the order that they are played.
fn takes() -> [(Vec<f32>, usize); 5] {
    // This file is refused when it is compiled, so its samples are written out here.
    let ramp = (0..16_000).map(|frame| frame as f32 / 32_768.0).collect();
    [
        (samples_of(include_bytes!("old_banks/wrong_page.ogg")), 39_552),
        (samples_of(include_bytes!("old_banks/trimmed.ogg")), 40_000),
        (samples_of(include_bytes!("old_banks/padded.wav")), 7000),
        (samples_of(include_bytes!("old_banks/apple.mp3")), 41_472),
        (ramp, 15_552),
    ]
}

#[test]
fn the_files_now_have_other_lengths_than_the_banks_state() {
    assert_eq!(takes().map(|(samples, _)| samples.len())[..4], [40_000, 39_700, 5000, 40_000]);
}

#[test]
fn each_take_plays_and_loops_at_its_stored_length_from_any_offset() {
    for (name, bytes) in BANKS {
        let bank = Bank::load_from_memory(name, bytes).unwrap();
        for eighths in [0, 7] {
            let mut world = World::of(bank.clone(), |settings| {
                settings.rate = RATE;
                settings.offline = true;
            });
            for (index, (mut samples, frames)) in takes().into_iter().enumerate() {
                samples.resize(frames, 0.0);
                let offset = frames / 1000 * eighths / 8 * 1000;
                let seconds = offset as f64 / f64::from(RATE);
                let voice = world.engine.start(world.main, "next", &[seconds.into()]).unwrap();
                let [heard, _] = world.render(2 * frames + 1000);
                world.engine.stop(voice).unwrap();
                world.render(4000);

                // The take begins with a quantum, and may fade in. So its second pass is looked for
                // near where it is due.
                let due = frames - offset;
                let is_heard_at = |start: usize| {
                    let first_pass = heard[start - due / 2..start] == samples[frames - due / 2..];
                    first_pass && heard[start..][..frames] == samples
                };
                assert!((due..due + 200).any(is_heard_at), "{name}, take {index}, from {offset}");
            }
        }
    }
}
