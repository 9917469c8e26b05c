//! Banks.

use std::ffi::{c_char, c_void};

use crate::outcome::{Done, Outcome, guard};
use crate::pointers::{give, items, text};
use crate::registry::Registry;

static BANKS: Registry<spirant::Bank, 1024> = Registry::new("bank");

/// Compiled scripts and their audio. Any number of engines can use one.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Bank {
    pub id: u32,
}

impl Bank {
    pub fn get(self) -> Done<spirant::Bank> {
        BANKS.with(self.id, |bank| Ok(bank.clone()))
    }

    unsafe fn hand_out(bank: spirant::Bank, out: *mut Self) -> Done {
        BANKS.add(bank).map(|id| give(out, Self { id }))
    }
}

/// Compiles a .scr file or a project folder. The message of an error has every diagnostic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_compile(path: *const c_char, bank: *mut Bank) -> Outcome {
    guard(|| {
        let path = text(path, "path")?;
        #[cfg(feature = "compiler")]
        return Bank::hand_out(spirant::Bank::compile(path)?, bank);
        #[cfg(not(feature = "compiler"))]
        Err((crate::outcome::Failure::without("compiler"), path, bank).0)
    })
}

/// Opens a file that `spirant build` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_load(path: *const c_char, bank: *mut Bank) -> Outcome {
    guard(|| Bank::hand_out(spirant::Bank::load(text(path, "path")?)?, bank))
}

/// The same from memory, which is copied. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bank_load_from_memory(
    name: *const c_char,
    bytes: *const c_void,
    count: usize,
    bank: *mut Bank,
) -> Outcome {
    guard(|| {
        let bytes = items(bytes.cast::<u8>(), count, "bytes")?.to_vec();
        Bank::hand_out(spirant::Bank::load_from_memory(text(name, "name")?, bytes)?, bank)
    })
}

/// Engines that have the bank keep it for as long as they need it.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_bank_release(bank: Bank) -> Outcome {
    guard(|| BANKS.remove(bank.id))
}
