/// What a voice does after an instruction with an effect.
#[derive(PartialEq, Eq)]
pub enum Flow {
    Continue,
    /// It goes back to the run stack, because it waits, has ended, or others must run first.
    Yield,
}
