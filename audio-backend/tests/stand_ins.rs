//! Stand-in takes, held against what real recordings measure.

use std::f64::consts::TAU;

use spirant_audio::synth::{Param, RATE, RECIPES, synthesise};

fn take(recipe: &str, settings: &[(&str, f64)], seed: u64) -> Vec<f32> {
    let settings: Vec<(String, f64)> =
        settings.iter().map(|&(name, value)| (name.into(), value)).collect();
    synthesise(recipe, &settings, seed).unwrap().samples().remove(0)
}

fn power(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample * sample)).sum::<f64>() / samples.len() as f64
}

/// The power at one frequency, summed over short windows.
fn power_at(samples: &[f32], hertz: f64) -> f64 {
    let wave = |index: usize| {
        let window = (0.5 * TAU * index as f64 / 1024.0).sin().powi(2);
        let (sin, cos) = (TAU * hertz * index as f64 / f64::from(RATE)).sin_cos();
        [window * sin, window * cos]
    };
    let waves: Vec<[f64; 2]> = (0..1024).map(wave).collect();
    let part = |window: &[f32], part: usize| {
        window
            .iter()
            .zip(&waves)
            .map(|(&sample, wave)| f64::from(sample) * wave[part])
            .sum::<f64>()
            .powi(2)
    };
    samples.chunks(1024).map(|window| part(window, 0) + part(window, 1)).sum()
}

/// The level of each octave from 250 Hz to 8 kHz, in decibels against the octave at 1 kHz.
fn octaves(samples: &[f32]) -> [f64; 6] {
    let octave = |centre: f64| {
        (0..12)
            .map(|step| centre * ((f64::from(step) - 5.5) / 12.0).exp2())
            .map(|hertz| hertz * power_at(samples, hertz))
            .sum::<f64>()
    };
    let levels = [250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0].map(octave);
    levels.map(|level| 10.0 * (level / levels[2]).log10())
}

/// The exhales and the inhales of twelve breaths.
fn halves(settings: &[(&str, f64)]) -> [Vec<Vec<f32>>; 2] {
    let mut exhales = Vec::new();
    let mut inhales = Vec::new();
    for seed in 0..12 {
        let breath = take("breath", settings, seed);
        let is_silent = |window: &[f32]| window.iter().all(|&sample| sample == 0.0);
        let pause = breath.windows(200).position(is_silent).unwrap();
        exhales.push(breath[..pause].to_vec());
        inhales.push(breath[pause..].to_vec());
    }
    [exhales, inhales]
}

#[test]
fn a_hard_exhale_has_the_spectrum_shape_and_level_of_a_real_one() {
    let [exhales, inhales] = halves(&[("effort", 1.0)]);
    let all = exhales.concat();

    let levels = octaves(&all);
    let real_levels = [-5.0, -4.0, 0.0, -3.0, -9.0, -18.0];
    for (level, real) in levels.iter().zip(real_levels) {
        assert!((level - real).abs() < 1.5, "{levels:.1?}");
    }
    for (resonance, trough) in
        [(470.0, 660.0), (860.0, 660.0), (860.0, 1070.0), (1290.0, 1070.0), (1290.0, 1750.0)]
    {
        assert!(power_at(&all, resonance) > 1.5 * power_at(&all, trough), "{resonance} Hz");
    }

    let decibels_over_inhales = 10.0 * (power(&all) / power(&inhales.concat())).log10();
    assert!((15.0..20.0).contains(&decibels_over_inhales));

    // The power of an eighth of each exhale, which begins so many sixteenths of the way in.
    let eighth = |index: usize| {
        exhales
            .iter()
            .map(|exhale| power(&exhale[exhale.len() * index / 16..][..exhale.len() / 8]))
            .sum::<f64>()
    };
    let loudest = (0..15).max_by(|&a, &b| eighth(a).total_cmp(&eighth(b))).unwrap();
    assert!((3..=4).contains(&loudest));
}

#[test]
fn exhales_have_no_notch_and_begin_in_different_ways() {
    let [exhales, _] = halves(&[("effort", 0.7)]);
    let all = exhales.concat();
    for hertz in (4200..5400).step_by(200).map(f64::from) {
        let beside = power_at(&all, 3600.0).min(power_at(&all, 6200.0));
        assert!(power_at(&all, hertz) > 0.3 * beside, "{hertz} Hz");
    }

    let is_abrupt = |exhale: &&Vec<f32>| power(&exhale[960..1920]) > 0.7 * power(exhale);
    let abrupt = exhales.iter().filter(is_abrupt).count();
    assert!((2..=10).contains(&abrupt), "{abrupt}");
}

#[test]
fn a_nose_breath_is_flatter_and_peaks_near_2_khz() {
    let levels = octaves(&halves(&[("nose", 1.0)])[0].concat());
    for level in levels {
        assert!(level <= levels[3], "{levels:.1?}");
        assert!(level > levels[3] - 15.0, "{levels:.1?}");
    }
}

#[test]
fn every_recipe_is_heard_never_clips_or_clicks_and_differs_from_take_to_take() {
    for recipe in RECIPES {
        let name = recipe.name;
        // Lengths are held to two seconds, to keep the test quick.
        let extremes = |end: fn(&Param) -> f64| -> Vec<(&str, f64)> {
            let limit = |param: &Param| if param.name == "length" { 2.0 } else { f64::MAX };
            recipe.params.iter().map(|param| (param.name, end(param).min(limit(param)))).collect()
        };

        for settings in [Vec::new(), extremes(|param| param.low), extremes(|param| param.high)] {
            let samples = take(name, &settings, 1);
            assert!(power(&samples) > 1e-5, "{name} with {settings:?}");
            assert!(samples.iter().all(|sample| sample.abs() < 1.0), "{name} with {settings:?}");
            assert!(samples[0].abs() < 1e-3, "{name} with {settings:?}");
            // A steady tone is made to loop, so it does not fade out.
            if !settings.contains(&("steady", 1.0)) {
                assert!(samples[samples.len() - 1].abs() < 1e-3, "{name} with {settings:?}");
            }
        }
        assert!(take(name, &[], 1) == take(name, &[], 1), "{name}");
        assert!(take(name, &[], 1) != take(name, &[], 2), "{name}");
    }
}
