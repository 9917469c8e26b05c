use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::checked::BLOCK;
use super::*;

#[test]
fn a_part_never_reads_outside_itself() {
    let part = Bytes::memory(b"0123456789").part(2..6);
    assert_eq!(part.read(1, u64::MAX).unwrap(), b"345");
    assert_eq!(part.part(3..99).read(0, 99).unwrap(), b"5");
    assert_eq!(part.part(50..99).size(), 0);
}

#[test]
fn a_header_and_its_body_read_as_one_file() {
    let mut reader = BytesReader::with_header(b"ab".into(), Bytes::memory(b"cde"));
    assert_eq!(reader.seek(SeekFrom::End(-4)).unwrap(), 1);
    assert_eq!(io::read_to_string(&mut reader).unwrap(), "bcde");
    assert!(reader.seek(SeekFrom::Current(-6)).is_err());
}

#[test]
fn only_plain_memory_is_lent_as_a_slice() {
    assert_eq!(Bytes::memory(b"0123456789").part(2..6).as_slice(), Some(&b"2345"[..]));
    assert_eq!(Bytes::memory(stored(b"0123")).checked().as_slice(), None);
    assert_eq!(Pak::open(b"0123".into(), 4).0.as_slice(), None);
}

#[test]
fn memory_that_shrinks_ends_early() {
    struct Shrinking(AtomicBool);

    impl AsRef<[u8]> for Shrinking {
        fn as_ref(&self) -> &[u8] {
            if self.0.swap(true, Ordering::Relaxed) { b"012" } else { b"0123456789" }
        }
    }

    let bytes = Bytes::memory(Shrinking(AtomicBool::new(false)));
    assert_eq!(bytes.as_slice(), None);
    assert_eq!(bytes.read(1, 9).unwrap(), b"12");
    assert_eq!(bytes.read(5, 9).unwrap(), b"");
}

/// A source that gives a few bytes at a time, and counts them.
struct Pak {
    contents: Vec<u8>,
    most_at_once: usize,
    given: Arc<AtomicUsize>,
}

impl Pak {
    fn open(contents: Vec<u8>, most_at_once: usize) -> (Bytes, Arc<AtomicUsize>) {
        let given = Arc::new(AtomicUsize::new(0));
        (Bytes::from_source(Self { contents, most_at_once, given: given.clone() }), given)
    }
}

impl Source for Pak {
    fn size(&self) -> u64 {
        self.contents.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.most_at_once);
        buffer[..count].copy_from_slice(&self.contents[offset as usize..][..count]);
        self.given.fetch_add(count, Ordering::Relaxed);
        Ok(count)
    }
}

#[test]
fn short_reads_are_joined_in_a_vector_of_the_right_size() {
    let (bytes, _) = Pak::open(b"0123456789".into(), 2);
    let read = bytes.read(3, 99).unwrap();
    assert_eq!(read, b"3456789");
    assert_eq!(read.capacity(), 7);
}

#[test]
fn a_source_that_claims_too_much_is_an_error() {
    struct Boastful;

    impl Source for Boastful {
        fn size(&self) -> u64 {
            u64::MAX
        }

        fn read_at(&self, _: u64, buffer: &mut [u8]) -> io::Result<usize> {
            Ok(buffer.len() + 1)
        }
    }

    let bytes = Bytes::from_source(Boastful);
    let error = bytes.read(0, 4).unwrap_err();
    assert_eq!(error.to_string(), "a read of 4 bytes claims to have read 5");
    assert_eq!(bytes.read(0, u64::MAX).unwrap_err().kind(), io::ErrorKind::OutOfMemory);
}

fn pattern(size: usize) -> Vec<u8> {
    (0..size).map(|index| (index % 251) as u8).collect()
}

fn stored(plain: &[u8]) -> Vec<u8> {
    let mut writer = CheckedWriter::new(Vec::new());
    writer.write_all(plain).unwrap();
    assert_eq!(writer.position(), plain.len() as u64);
    writer.finish().unwrap()
}

#[test]
fn each_block_is_followed_by_a_hash_that_is_seeded_with_its_index() {
    let plain = pattern(16_384 + 3);
    let (first, second) = plain.split_at(16_384);
    let hash = |block, seed| xxhash_rust::xxh3::xxh3_64_with_seed(block, seed).to_le_bytes();
    assert_eq!(stored(&plain), [first, &hash(first, 0), second, &hash(second, 1)].concat());
}

#[test]
fn checked_bytes_of_any_size_read_as_they_were_written() {
    for size in [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK, 3 * BLOCK + 9] {
        let plain = pattern(size);
        let stored = stored(&plain);
        assert_eq!(stored.len(), size + 8 * size.div_ceil(BLOCK));
        let bytes = Pak::open(stored, 1000).0.checked();
        assert_eq!(bytes.size(), size as u64);
        assert_eq!(bytes.read(0, u64::MAX).unwrap(), plain);
        assert_eq!(bytes.read(size as u64 / 2, u64::MAX).unwrap(), plain[size / 2..]);
    }
}

#[test]
fn ending_a_block_pads_it_once() {
    let mut writer = CheckedWriter::new(Vec::new());
    writer.end_block().unwrap();
    writer.write_all(b"a").unwrap();
    writer.end_block().unwrap();
    writer.end_block().unwrap();
    assert_eq!(writer.position(), BLOCK as u64);
    writer.write_all(b"b").unwrap();

    let bytes = Bytes::memory(writer.finish().unwrap()).checked();
    assert_eq!(bytes.read(BLOCK as u64 - 2, 9).unwrap(), b"\0\0b");
}

#[test]
fn damage_fails_only_the_reads_that_touch_its_block() {
    let block = BLOCK as u64;
    let plain = pattern(3 * BLOCK);
    // The first byte of the second block, and the last byte of its hash.
    for damaged in [BLOCK + 8, 2 * BLOCK + 15] {
        let mut stored = stored(&plain);
        stored[damaged] ^= 1;
        let bytes = Bytes::memory(stored).checked();
        assert_eq!(bytes.read(0, block).unwrap(), plain[..BLOCK]);
        assert_eq!(bytes.read(2 * block, block).unwrap(), plain[2 * BLOCK..]);
        for offset in [block - 1, 2 * block - 1] {
            assert_eq!(bytes.read(offset, 2).unwrap_err().kind(), io::ErrorKind::InvalidData);
        }
    }
}

#[test]
fn blocks_that_are_moved_or_cut_are_damaged() {
    let whole = stored(&pattern(2 * BLOCK));
    for stored in [&whole[BLOCK + 8..], &whole[..100]] {
        let error = Bytes::memory(stored.to_vec()).checked().read(0, 1).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    }
}

#[test]
fn any_number_of_readers_that_take_turns_fetch_each_block_once() {
    let stored = stored(&pattern(200 * BLOCK));
    let (bytes, given) = Pak::open(stored.clone(), usize::MAX);
    let bytes = bytes.checked();
    let starts = (0..bytes.size()).step_by(2 * BLOCK);
    let mut readers: Vec<_> = starts.map(|start| bytes.part(start..u64::MAX).reader()).collect();
    for _ in 0..2 * BLOCK / 512 {
        for reader in &mut readers {
            reader.read_exact(&mut [0; 512]).unwrap();
        }
    }
    assert_eq!(given.load(Ordering::Relaxed), stored.len());
}

#[test]
fn small_reads_without_a_reader_share_recent_blocks() {
    let stored = stored(&pattern(8 * BLOCK));
    let (bytes, given) = Pak::open(stored.clone(), usize::MAX);
    let bytes = bytes.checked();
    for offset in (0..BLOCK as u64).step_by(512) {
        for block in 0..8 {
            bytes.read(block * BLOCK as u64 + offset, 512).unwrap();
        }
    }
    assert_eq!(given.load(Ordering::Relaxed), stored.len());
}
