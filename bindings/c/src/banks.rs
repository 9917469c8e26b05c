//! Compiling, loading and releasing banks.

use std::ffi::{c_char, c_void};

use crate::outcome::{Fallible, Outcome, guard};
use crate::pointers::{read_slice, read_string, write_out};
use crate::registry::Registry;
use crate::sources::{OpenOptions, Source, read_options, read_source};

static BANKS: Registry<spirant::Bank, 1024> = Registry::new("bank");

/// Compiled scripts and their audio. Any number of engines can use one bank.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Bank {
    pub id: u32,
}

impl Bank {
    pub fn get(self) -> Fallible<spirant::Bank> {
        BANKS.with(self.id, |bank| Ok(bank.clone()))
    }

    unsafe fn register(bank: spirant::Bank, out: *mut Self) -> Fallible {
        let id = BANKS.add(|_| bank)?;
        write_out(out, Self { id });
        Ok(())
    }
}

/// Compiles a .scr file or a project folder into a bank. If that fails, spirant_last_error has
/// every diagnostic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_compile(path: *const c_char, bank: *mut Bank) -> Outcome {
    guard(|| {
        let path = read_string(path, "path")?;
        #[cfg(feature = "compiler")]
        return Bank::register(spirant::Bank::compile(path)?, bank);
        #[cfg(not(feature = "compiler"))]
        {
            _ = (path, bank);
            Err(crate::outcome::Failure::without("compiler"))
        }
    })
}

/// Loads a bank from a file that `spirant build` wrote, and checks all of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_load(path: *const c_char, bank: *mut Bank) -> Outcome {
    guard(|| Bank::register(spirant::Bank::load(read_string(path, "path")?)?, bank))
}

/// Loads a bank from `count` bytes of memory, which are copied. Error messages call the bank
/// `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_load_from_memory(
    name: *const c_char,
    bytes: *const c_void,
    count: usize,
    bank: *mut Bank,
) -> Outcome {
    guard(|| {
        let bytes = read_slice(bytes.cast::<u8>(), count, "bytes")?.to_vec();
        Bank::register(spirant::Bank::load_from_memory(read_string(name, "name")?, bytes)?, bank)
    })
}

/// Opens a bank from a path, from the game's memory or through the game's callbacks. It reads the
/// index and what stays in memory, and no streamed audio. `options` may be NULL for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_open(
    source: *const Source,
    options: *const OpenOptions,
    bank: *mut Bank,
) -> Outcome {
    guard(|| {
        Bank::register(spirant::Bank::open(read_source(source)?, &read_options(options)?)?, bank)
    })
}

/// Releases a bank's handle. Engines that use the bank keep it for as long as they need it.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_bank_release(bank: Bank) -> Outcome {
    guard(|| BANKS.remove(bank.id))
}
