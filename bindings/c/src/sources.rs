//! The places that C can have a bank opened from, and the options for that.

use std::ffi::{c_char, c_void};
use std::io;

use spirant::{BankReader, BankSource};

use crate::outcome::{Failure, Fallible};
use crate::pointers::{copy_fields, optional_string, read_slice, read_string, shared_size};

/// Where a bank is. Fill the struct with zeros, set `size` to its sizeof, and then set `name` and
/// at most one of `bytes` and `read`.
///
/// The callbacks run on any of Spirant's threads, possibly several at once, and must not call
/// Spirant. The audio thread calls `read` only in an offline engine.
#[repr(C)]
pub struct Source {
    pub size: u32,
    /// The path of a bank or a project. With `bytes` or `read`, it is only what messages call the
    /// bank.
    pub name: *const c_char,
    /// The bank in the game's memory. Takes and streams are played from there without a copy, so
    /// the bytes must stay as they are until `release` is called.
    pub bytes: *const c_void,
    /// The bank's size in bytes, for `bytes` and for `read`.
    pub length: u64,
    /// Reads up to `count` bytes from `offset` on. It returns how many it read, or a negative
    /// number if it failed.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            offset: u64,
            buffer: *mut c_void,
            count: usize,
        ) -> i64,
    >,
    /// If this is not NULL, it is called exactly once, when Spirant has no more use for the source.
    /// That is also so if the call that was given the source fails. It may come shortly after the
    /// last engine that used the bank has been destroyed.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// What the callbacks are given.
    pub user: *mut c_void,
}

/// How a bank is opened. Fill the struct with zeros, set `size` to its sizeof, and then set the
/// fields that you need.
#[repr(C)]
pub struct OpenOptions {
    pub size: u32,
    /// Set this to 1 to keep only one language's dubs and strings in memory. An engine then loads
    /// each other language in the background when it is chosen, and does the same for its levels.
    pub one_language: u32,
    /// Set this to 1 to read and check all streamed audio now. Otherwise each part is checked as it
    /// is played, and damage gives a SPIRANT_EVENT_FAULT.
    pub check_streams: u32,
    /// The language in which an engine begins, or NULL for the bank's first.
    pub language: *const c_char,
}

/// A source that the game has lent, until this is dropped.
struct Loan(Source);

// SAFETY: the header tells the game that its callbacks run on any thread, and that its bytes stay
// as they are.
unsafe impl Send for Loan {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loan {}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(release) = self.0.release {
            // SAFETY: the game gave this function for this pointer.
            unsafe { release(self.0.user) }
        }
    }
}

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the game promises these bytes until the loan is released.
        unsafe { read_slice(self.0.bytes.cast(), self.0.length as usize, "bytes") }.unwrap_or(&[])
    }
}

impl BankReader for Loan {
    fn size(&self) -> u64 {
        self.0.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(read) = self.0.read else { return Ok(0) };
        // SAFETY: the game gave this function for this pointer, and the buffer has that length.
        let count = unsafe { read(self.0.user, offset, buffer.as_mut_ptr().cast(), buffer.len()) };
        let count = usize::try_from(count).ok().filter(|&count| count <= buffer.len());
        count.ok_or_else(|| io::Error::other("the game's `read` failed"))
    }
}

pub unsafe fn read_source(pointer: *const Source) -> Fallible<BankSource> {
    // SAFETY: every field is a number, a pointer or an optional function, which may all be zeros.
    let mut loan = Loan(unsafe { std::mem::zeroed() });
    copy_fields(pointer, &raw mut loan.0, shared_size(pointer, "source")?);

    let name = read_string(loan.0.name, "name")?;
    match (loan.0.bytes.is_null(), loan.0.read.is_none()) {
        (true, true) => Ok(BankSource::path(name)),
        (true, false) => Ok(BankSource::reader(name, loan)),
        (false, true) if isize::try_from(loan.0.length).is_ok() => {
            Ok(BankSource::memory(name, loan))
        }
        (false, true) => Err(Failure::argument("the `length` of `source` is wrong")),
        (false, false) => Err(Failure::argument("`source` has both `bytes` and `read`")),
    }
}

pub unsafe fn read_options(pointer: *const OpenOptions) -> Fallible<spirant::OpenOptions> {
    // SAFETY: every field is a number or a pointer, for which all zeros is valid.
    let mut given: OpenOptions = unsafe { std::mem::zeroed() };
    copy_fields(pointer, &raw mut given, shared_size(pointer, "options")?);

    let mut options = spirant::OpenOptions::default();
    options.language = optional_string(given.language, "language")?.map(Into::into);
    options.one_language = given.one_language != 0;
    options.check_streams = given.check_streams != 0;
    Ok(options)
}
