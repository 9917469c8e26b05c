//! All that follows a pointer from C. Each must be NULL, or good for what is asked of it.

use std::ffi::{CStr, CString, c_char};

use crate::outcome::{Done, Failure, c_string};

pub unsafe fn optional_text<'a>(text: *const c_char, what: &str) -> Done<Option<&'a str>> {
    // SAFETY: it is not NULL, so the caller promises a string.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| Failure::argument(format!("`{what}` is not UTF-8")))
}

pub unsafe fn text<'a>(text: *const c_char, what: &str) -> Done<&'a str> {
    optional_text(text, what)?.ok_or_else(|| Failure::argument(format!("`{what}` is NULL")))
}

pub unsafe fn items<'a, T>(first: *const T, count: usize, what: &str) -> Done<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() || count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::argument(format!("`{what}` is NULL, or its count is wrong")))
        }
        // SAFETY: it is not NULL, so the caller promises so many.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

pub unsafe fn give<T>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: it is not NULL, so the caller promises room. What is there need not be initialised.
        unsafe { out.write(value) }
    }
}

/// How much of a struct that begins with its size both sides know.
pub unsafe fn shared_size<T>(given: *const T, what: &str) -> Done<usize> {
    // SAFETY: it is not NULL, so the caller promises at least the size.
    match (!given.is_null()).then(|| unsafe { given.cast::<u32>().read() }) {
        None => Ok(0),
        Some(size @ 8..=4096) if size.is_multiple_of(4) => Ok((size as usize).min(size_of::<T>())),
        Some(size) => Err(Failure::argument(format!(
            "the `size` of `{what}` is {size}; set it to the struct's sizeof"
        ))),
    }
}

/// Leaves the size itself as it is. `size` is from [`shared_size`].
pub unsafe fn copy_fields<T>(from: *const T, to: *mut T, size: usize) {
    if size > 0 {
        // SAFETY: both have `size` bytes, and one of them is ours, so they do not overlap.
        unsafe {
            to.cast::<u8>().add(4).copy_from_nonoverlapping(from.cast::<u8>().add(4), size - 4)
        }
    }
}

/// Strings that C is reading.
#[derive(Default)]
pub struct Lent(Vec<CString>);

impl Lent {
    pub fn lend(&mut self, text: &str) -> *const c_char {
        self.0.push(c_string(text));
        self.0.last().map_or(c"".as_ptr(), |text| text.as_ptr())
    }

    pub fn take_back(&mut self) {
        self.0.clear();
    }
}
