//! Compiling, checking and building, with the options that only the command line has.

use std::path::Path;

use spirant_compiler::Purpose;

use crate::bank::build::BuildOptions;
use crate::bank::memory::MemoryUse;
use crate::bank::takes::TakeOptions;
use crate::{Bank, BankError, BankSource, OpenOptions};

pub fn compile_with(path: &Path, options: &TakeOptions) -> Result<Bank, BankError> {
    Bank::compile_with_options(path, options, Purpose::Work)
}

/// Reads and checks all of a bank file, and keeps none of its samples. The result can be listed,
/// but must not be played.
pub fn check_bank(path: &Path) -> Result<Bank, BankError> {
    let options = OpenOptions { check_streams: true, drops_samples: true, ..Default::default() };
    Bank::open(BankSource::path(path), &options)
}

/// Does what [`Bank::build`] does, and returns what the new bank will take in memory.
pub fn build(
    bank: Bank,
    path: &Path,
    needed: &[Bank],
    options: &BuildOptions,
) -> Result<MemoryUse, BankError> {
    bank.build_with(path, needed, options)
}
