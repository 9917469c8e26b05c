//! The live link.

use std::ffi::c_char;

use crate::handles::Engine;
use crate::outcome::{Failure, Outcome};
use crate::pointers::optional_string;

/// Turns on the live link, through which Studio attaches to watch and edit the game. Leave this
/// call out of the builds that players get.
///
/// If both strings are NULL, the link listens on loopback, and Studio on this machine finds it by
/// itself. Otherwise give an address such as "0.0.0.0:7700", and a secret of 8 to 200 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_link(
    engine: Engine,
    address: *const c_char,
    secret: *const c_char,
) -> Outcome {
    engine.call(|state| {
        let address = optional_string(address, "address")?;
        let secret = optional_string(secret, "secret")?;
        #[cfg(feature = "link")]
        {
            let mut settings = spirant::LinkSettings::default();
            if let Some(address) = address {
                settings.address = address.parse().map_err(|_| {
                    Failure::argument(format!("`{address}` is no address and port"))
                })?;
            }
            settings.secret = secret.map(Into::into);
            state.engine.link_with(settings)?;
            Ok(())
        }
        #[cfg(not(feature = "link"))]
        {
            _ = (state, address, secret);
            Err(Failure::without("link"))
        }
    })
}

/// Turns the live link off, if it is on.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_unlink(engine: Engine) -> Outcome {
    engine.call(|_state| {
        #[cfg(feature = "link")]
        _state.engine.unlink();
        Ok(())
    })
}
