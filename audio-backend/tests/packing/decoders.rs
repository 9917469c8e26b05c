//! The pool of decoders, when it runs short. The tests' mixer has one decoder and one spare.

use spirant_audio::{FadeOut, Start};

use crate::player::{QUANTUM, offline, render, settings, start};
use crate::{CODECS, OPUS, clip, glides, packed, peak};

#[test]
fn only_opus_needs_a_decoder() {
    for codec in CODECS {
        assert_eq!(packed(&clip(glides(1, 99)), codec).needs_decoder(), codec == OPUS);
    }
}

#[test]
fn a_take_with_no_decoder_is_silent_and_fades_in_when_one_comes_free() {
    let clip = packed(&clip(glides(1, 9000)), OPUS);
    let mut mixer = offline(settings());
    let audible = start(&clip, 0, 1.0, false);
    let mut muted = audible;
    muted.mix.gain = 0.0;
    muted.mix.end = 2 * QUANTUM as u64;
    let rivals = [(); 2].map(|()| mixer.start(&clip, muted, None).unwrap());
    mixer.start(&clip, audible, None).unwrap();
    for rival in rivals {
        mixer.release(rival);
    }

    let heard = render(&mut mixer, 10 * QUANTUM).remove(0);
    assert_eq!(peak(&heard[..2 * QUANTUM]), 0.0);
    assert!(peak(&heard[2 * QUANTUM..][..16]) < 0.03);
    assert_eq!(heard[6 * QUANTUM..], clip.samples()[0][6 * QUANTUM..10 * QUANTUM]);
    assert_eq!(mixer.starved_frames(), 6 * QUANTUM as u64);
}

#[test]
fn a_take_starts_at_once_beside_a_long_fade_which_is_then_hurried() {
    let clip = packed(&clip(glides(1, 9000)), OPUS);
    let mut mixer = offline(settings());
    let mut frame = 0;
    let mut take = mixer.start(&clip, start(&clip, 0, 1.0, true), None).unwrap();
    for _ in 0..5 {
        mixer.fade(&take, FadeOut { start: frame, frames: 480_000, level: 1.0 });
        mixer.release(take);
        take = mixer.start(&clip, Start { frame, ..start(&clip, 0, 1.0, true) }, None).unwrap();
        render(&mut mixer, 6 * QUANTUM);
        frame += 6 * QUANTUM as u64;
        assert_eq!(mixer.sounding(), 1);
    }
    assert_eq!(mixer.starved_frames(), 0);
}

#[test]
fn a_fade_runs_its_course_while_no_decoder_is_wanted() {
    let clip = packed(&clip(glides(1, 9000)), OPUS);
    let mut mixer = offline(settings());
    let take = mixer.start(&clip, start(&clip, 0, 1.0, true), None).unwrap();
    assert!(mixer.hold_stream(&take).is_none());
    mixer.fade(&take, FadeOut { start: 0, frames: 480_000, level: 1.0 });
    mixer.release(take);
    assert!(peak(&render(&mut mixer, 8000)[0][7000..]) > 0.5);
}
