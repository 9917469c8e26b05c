//! Lets a run finish its files after Ctrl-C.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// From now on the first Ctrl-C only sets a flag, and a second one exits at once.
pub fn catch_interrupts() {
    _ = ctrlc::set_handler(|| {
        let was_interrupted = INTERRUPTED.swap(true, Relaxed);
        if was_interrupted {
            std::process::exit(130);
        }
    });
}
