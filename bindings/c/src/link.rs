//! The live link.

use std::ffi::c_char;

use crate::engines::Engine;
use crate::outcome::{Failure, Outcome};
use crate::pointers::optional_text;

/// Lets Studio attach, to watch and edit. Leave it out of what players get. With NULL for both, it listens on loopback and
/// Studio on this machine finds it. Otherwise give an address such as "0.0.0.0:7700", and a secret of 8 to 200 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_link(
    engine: Engine,
    address: *const c_char,
    secret: *const c_char,
) -> Outcome {
    engine.call(|game| {
        let (address, secret) =
            (optional_text(address, "address")?, optional_text(secret, "secret")?);
        #[cfg(feature = "link")]
        {
            let mut settings = spirant::LinkSettings::default();
            if let Some(address) = address {
                settings.address = address.parse().map_err(|_| {
                    Failure::argument(format!("`{address}` is no address and port"))
                })?;
            }
            settings.secret = secret.map(Into::into);
            Ok(game.engine.link_with(settings).map(drop)?)
        }
        #[cfg(not(feature = "link"))]
        Err((Failure::without("link"), game, address, secret).0)
    })
}

/// Turns the link off, if it is on.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_unlink(engine: Engine) -> Outcome {
    engine.call(|_game| {
        #[cfg(feature = "link")]
        _game.engine.unlink();
        Ok(())
    })
}
