//! The delay, the reverb and the convolution.

use spirant::Bank;
use spirant_tests::signals::{
    RATE, assert_near, decibels, energy, impulse, magnitude_at, noise, octave_of, peak,
    playing_input, sine, through_bus,
};
use spirant_tests::{World, built, compile_with, wav};

#[test]
fn each_echo_falls_on_its_frame_and_is_quieter_by_the_feedback() {
    for (time, frames) in [("300ms", 14_400), ("1ms", 48)] {
        let effect = format!("effect: delay(time: {time}, feedback: 0.5)");
        let output = through_bus(&effect, &impulse(0.5, 500), 500 + 4 * frames);
        let mut expected = vec![0.0; output.len()];
        for echo in 1..4 {
            expected[500 + echo * frames] = 0.5_f32.powi(echo as i32);
        }
        assert!(output == expected, "{time}");
    }
}

/// The time for 60 dB, from the fall of the remaining energy between -5 dB and -35 dB (ISO 3382).
fn decay_seconds(response: &[f32]) -> f64 {
    let total = energy(response);
    let frame_at = |level: f64| {
        let mut remaining = total;
        let is_past = |&sample: &f32| {
            remaining -= f64::from(sample).powi(2);
            remaining < total * 10_f64.powf(level / 10.0)
        };
        response.iter().position(is_past).unwrap() as f64
    };
    2.0 * (frame_at(-35.0) - frame_at(-5.0)) / RATE as f64
}

#[test]
fn the_reverb_falls_by_60_db_in_its_decay_in_every_octave() {
    for (decay, size) in [(0.6, 0.5), (1.5, 1.0), (4.0, 2.0), (3.0, 4.0)] {
        let effect = format!("effect: reverb(decay: {decay}s, size: {size}, damping: 24kHz)");
        let response = through_bus(&effect, &impulse(0.5, 500), (1.5 * decay * 48e3) as usize);
        for hertz in [125.0, 250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0] {
            let measured = decay_seconds(&octave_of(&response, hertz));
            assert_near(measured, decay, 0.1 * decay, format!("{effect} at {hertz} Hz"));
        }
        let gain = 10.0 * (energy(&response) / 0.25).log10();
        assert_near(gain, 0.0, 1.0, format!("the gain of {effect}"));
    }
}

#[test]
fn damping_is_the_frequency_at_which_the_decay_is_halved() {
    let effect = "effect: reverb(decay: 2s, damping: 2kHz)";
    for (hertz, expected) in [(250.0, 2.0), (2000.0, 1.0)] {
        // A tenth of a second of many close tones has a narrower band than an octave's filter.
        let mut burst = vec![0.0; 4800];
        for step in -5..=5 {
            let tone = sine(hertz + f64::from(step) * 9.0, 0.05, 9600);
            for (frame, sample) in burst.iter_mut().enumerate() {
                let window = (std::f32::consts::PI * frame as f32 / 4800.0).sin().powi(2);
                *sample += window * tone[frame + (step * step * 97) as usize];
            }
        }
        let measured = decay_seconds(&through_bus(effect, &burst, 3 * RATE)[4800..]);
        assert_near(measured, expected, 0.15 * expected, hertz);
    }
}

#[test]
fn the_reverb_waits_for_its_predelay_and_is_dense_and_wide() {
    let script = "bus fx { effect: reverb(decay: 2s, predelay: 30ms) }
        sound s { bus: fx; play input }";
    let [left, right] = playing_input(script, &impulse(0.5, 500), &[]).render(RATE);
    assert_eq!(left.iter().position(|&sample| sample != 0.0), Some(500 + 1440));

    // In Gaussian noise, 32% of the samples are beyond the standard deviation.
    for window in left[RATE / 8..].chunks_exact(1440) {
        let deviation = (energy(window) / 1440.0).sqrt() as f32;
        let beyond = window.iter().filter(|sample| sample.abs() > deviation).count();
        assert_near(beyond as f64 / 1440.0, 0.317, 0.06, "the density of echoes");
    }
    let product: f64 = left.iter().zip(&right).map(|(one, other)| f64::from(one * other)).sum();
    assert_near(product / energy(&left), 0.0, 0.1, "the correlation of the sides");
}

fn decaying_noise(frames: usize, seed: u64) -> Vec<f32> {
    let fade = |(frame, sample): (usize, f32)| sample * (-4.0 * frame as f32 / frames as f32).exp();
    noise(0.05, frames, seed).into_iter().enumerate().map(fade).collect()
}

const CONVOLVED: &str = "bus fx { effect: convolution(\"hall.wav\") }
    sound s { bus: fx; play input }";

#[test]
fn a_convolution_is_the_sum_of_its_products_on_each_side() {
    let input = [vec![0.0; 300], noise(0.5, 700, 1), vec![0.0; 300]].concat();
    // The lengths are round the ends of the first partition, and of the first stage.
    for frames in [1, 128, 129, 2048, 2049, 30_000] {
        let sides = [2, 3].map(|seed| decaying_noise(frames, seed));
        let mixed: Vec<f32> = sides[0].iter().zip(&sides[1]).flat_map(|(&l, &r)| [l, r]).collect();
        let mut world = playing_input(CONVOLVED, &input, &[("hall.wav", &wav(&mixed, 48_000, 2))]);

        for (output, response) in world.render(frames + 4000).iter().zip(&sides) {
            let mut errors: Vec<f64> = output.iter().map(|&sample| sample.into()).collect();
            for (frame, &sample) in input.iter().enumerate() {
                for (error, &tap) in errors[frame..].iter_mut().zip(response) {
                    *error -= f64::from(sample) * f64::from(tap);
                }
            }
            let worst = errors.iter().fold(0.0, |worst, error| error.abs().max(worst));
            let level = decibels(worst / peak(output));
            assert!(level < -110.0, "{frames} frames: {level} dB");
        }
    }
}

#[test]
fn a_response_at_another_rate_keeps_its_level_and_its_times() {
    for rate in [44_100, 96_000] {
        let mut response = vec![0.0; rate];
        response[rate / 10] = 0.5;
        let file = wav(&response, rate as u32, 1);
        let mut world = playing_input(CONVOLVED, &impulse(0.5, 500), &[("hall.wav", &file)]);
        let [left, _] = world.render(RATE / 2);

        assert_eq!(f64::from(left[500 + 4800]), peak(&left));
        for hertz in [100.0, 1000.0, 18_000.0] {
            assert_near(decibels(magnitude_at(&left, hertz) / 0.25), 0.0, 0.05, hertz);
        }
    }
}

#[test]
fn a_built_bank_keeps_a_response_exactly() {
    let script = "bus fx { effect: convolution(\"hall.wav\"); effect: chorus(mix: 0.3) }
        bus side { effect: compressor(key: fx); effect: delay(time: 3s) }
        sound s { bus: fx; send side: -3dB; effect: crush(bits: 12); play \"tone.wav\" }";
    let response = wav(&decaying_noise(9000, 1), 44_100, 1);
    let project = compile_with(script, &[("hall.wav", &response)]).unwrap();
    let stored = Bank::load_from_memory("game", built(&project, &[])).unwrap();

    let [one, other] = [project, stored].map(|bank| {
        let mut world = World::of(bank, |_| {});
        world.engine.start(world.main, "s", &[]).unwrap();
        world.render(4 * RATE)
    });
    assert!(peak(&one[0][3 * RATE..]) > 0.01);
    assert!(one == other);
}
