//! The scarce things that the mixer may need to play some audio.

/// What a take needs beside its place in the mixer. It decides only which takes are mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Need {
    #[default]
    Nothing,
    Stream,
    /// Opus in memory needs a decoder of its own.
    Decoder,
}
