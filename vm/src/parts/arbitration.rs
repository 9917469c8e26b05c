//! Decides which voices may play: channels, instance limits, stealing and cooldowns.
//!
//! This part only names the losers. `operations::arbitrate` cuts them short.

mod channels;
mod instances;

pub use channels::{Channels, Claim, Contest, Standing};
pub use instances::{InstanceLimit, Instances, InstancesSwap};
