//! Derives the built-in head from MIT's KEMAR measurements. `./run kemar` runs this.

use std::error::Error;

use spirant_audio::{KEMAR_UNIT, head_from_sofa};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [sofa, out] = &arguments[..] else { return Err("usage: kemar F.sofa OUT".into()) };
    let head = head_from_sofa(&std::fs::read(sofa)?).map_err(|cause| format!("{sofa} {cause}"))?;

    let mut bytes = Vec::new();
    for sample in head.samples().concat() {
        bytes.extend(i16::try_from((sample * KEMAR_UNIT).round() as i32)?.to_le_bytes());
    }
    Ok(std::fs::write(out, bytes)?)
}
