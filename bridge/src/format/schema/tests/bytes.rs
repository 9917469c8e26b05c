//! The bank of release 0.1 is written again exactly as it was, but for its version.

use crate::Bank;

const RELEASED_BANK: &[u8] = include_bytes!("../../../../../tests/releases/0.1/game.bank");

#[cfg(feature = "compiler")]
#[test]
fn the_released_bank_round_trips_through_the_running_types() {
    use crate::format::bank::{EncodedIndex, find_blobs};

    let bytes = spirant_audio::Bytes::memory(RELEASED_BANK);
    let encoded = EncodedIndex::read(&bytes).unwrap();
    let end = encoded.end();
    let index = encoded.decode().unwrap();
    let blobs = find_blobs(&bytes, &index, end).unwrap();

    let mut written = Vec::new();
    crate::format::bank::write_index(&index, &mut written).unwrap();
    for blob in &index.blobs {
        written.extend(blobs[&blob.fingerprint].read(0, blob.size).unwrap());
    }

    written[8..12].copy_from_slice(&1_u32.to_le_bytes());
    assert!(written == RELEASED_BANK, "the bytes differ");
}

#[test]
fn the_released_bank_has_the_digest_that_the_released_capture_holds() {
    let bank = Bank::load_from_memory("game.bank", RELEASED_BANK).unwrap();
    assert_eq!(bank.digest(), 0xe112_a6ff_d564_99ed_ea17_68ef_0116_42bc);
}
