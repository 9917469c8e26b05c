//! Sound devices.

use std::ffi::c_char;

use spirant::DeviceChoice;

use crate::engines::Engine;
use crate::outcome::{Done, Failure, Outcome, guard};
use crate::pointers::optional_text;

pub unsafe fn device_choice(name: *const c_char) -> Done<DeviceChoice> {
    Ok(match optional_text(name, "device")? {
        None => DeviceChoice::Default,
        Some("none") => DeviceChoice::None,
        Some(name) => DeviceChoice::Named(name.into()),
    })
}

/// One of the sound devices, counting from 0, or SPIRANT_NO_MORE. The strings last until this thread asks again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_device(
    index: u32,
    name: *mut *const c_char,
    id: *mut *const c_char,
) -> Outcome {
    guard(|| {
        #[cfg(feature = "device")]
        {
            use crate::pointers::{Lent, give};
            thread_local! { static LENT: std::cell::RefCell<Lent> = Default::default(); }
            let device = spirant::devices()
                .into_iter()
                .nth(index as usize)
                .ok_or(Failure(Outcome::SpirantNoMore, String::new()))?;
            LENT.with_borrow_mut(|lent| {
                lent.take_back();
                give(name, lent.lend(&device.name));
                give(id, lent.lend(&device.id));
            });
            Ok(())
        }
        #[cfg(not(feature = "device"))]
        Err((Failure::without("device"), index, name, id).0)
    })
}

/// Moves the sound to a device as the settings name one, without waiting. One device event follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_switch_device(engine: Engine, device: *const c_char) -> Outcome {
    engine.call(|game| {
        let device = device_choice(device)?;
        #[cfg(feature = "device")]
        return Ok(game.engine.switch_device(&device)?);
        #[cfg(not(feature = "device"))]
        Err((Failure::without("device"), game, device).0)
    })
}
