//! Reads the measurements in a SOFA file (AES69).

use sofar::reader::OpenOptions;

use super::derive::{Measurement, derive};
use crate::clip::Clip;

const HDF5_SIGNATURE: &[u8] = b"\x89HDF";
/// A head has at least its six sides measured.
const FEWEST_DIRECTIONS: usize = 6;
const RATES: std::ops::RangeInclusive<f32> = 16_000.0..=384_000.0;

/// Derives a head's clip from a SOFA file. An error is worded to follow the file's name.
pub fn head_from_sofa(bytes: &[u8]) -> Result<Clip, String> {
    if !bytes.starts_with(HDF5_SIGNATURE) {
        return Err("is not a SOFA file".into());
    }
    // No rate differs from NaN, so the reader leaves the responses at their own. It would otherwise
    // resample them, and only linearly.
    let sofa = OpenOptions::new().sample_rate(f32::NAN).normalized(false).open_data(bytes);
    let sofa = sofa.map_err(|cause| format!("is a SOFA file that cannot be read: {cause}"))?;

    let file = sofa.hrtf();
    let rate = file.sample_rate();
    let taps = file.filter_len();
    let count = file.m() as usize;
    let is_whole = taps > 0
        && file.r() == 2
        && file.data_ir.values.len() == 2 * count * taps
        && file.source_position.values.len() == 3 * count;
    if !is_whole || !RATES.contains(&rate) {
        return Err("does not hold the impulse responses of two ears (SimpleFreeFieldHRIR)".into());
    }

    let delays = &file.data_delay.values;
    let positions = file.source_position.values.as_chunks::<3>().0;
    let mut measurements = Vec::new();
    for (index, (ears, position)) in file.data_ir.values.chunks(2 * taps).zip(positions).enumerate()
    {
        // A file has one delay for each ear, or one for each response.
        let delay = |ear| delays.get(2 * index + ear).or(delays.get(ear)).copied().unwrap_or(0.0);
        let left_delay = (delay(0) - delay(1)) / rate;
        if !ears.iter().chain(position).chain([&left_delay]).all(|value| value.is_finite()) {
            return Err("has values that are not finite".into());
        }
        let (left, right) = ears.split_at(taps);
        measurements.extend(Measurement::new(*position, [left, right], left_delay));
    }
    if measurements.len() < FEWEST_DIRECTIONS {
        return Err("has too few directions with sound in both ears to make a head of".into());
    }
    derive(&measurements, rate).ok_or_else(|| "has responses that are not those of a head".into())
}
