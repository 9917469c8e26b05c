//! The arguments of `spirant build`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spirant::tooling::Codec;

#[derive(Args)]
pub struct BuildArguments {
    /// A .scr file or a project folder
    pub path: PathBuf,
    /// The bank to write
    #[arg(long, value_name = "F.bank")]
    pub out: PathBuf,
    /// Leave out the audio that this bank holds, and need it beside this one; may repeat
    #[arg(long, value_name = "PATH")]
    pub needs: Vec<PathBuf>,
    /// The codec of the takes whose buckets name none
    #[arg(long)]
    pub codec: Option<CodecName>,
    /// The bitrate for `--codec opus`, in kbit/s a channel [default: 48]
    #[arg(long, value_name = "N", requires = "codec", value_parser = bitrates())]
    pub bitrate: Option<u16>,
    /// Convert every file to this sample rate
    #[arg(long, value_name = "HZ", value_parser = rates())]
    pub rate: Option<u32>,
    /// Keep only the dubs of this language, and begin in the first one given; may repeat
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub language: Vec<String>,
    /// Fail if the bank needs more memory than this, such as 50MB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub budget: Option<u64>,
    /// Hold the budget to a game that keeps one language in memory
    #[arg(long, requires = "budget")]
    pub one_language: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CodecName {
    Pcm,
    Adpcm,
    Opus,
}

fn bitrates() -> clap::builder::RangedI64ValueParser<u16> {
    let (low, high) = Codec::BITRATES.into_inner();
    clap::value_parser!(u16).range(i64::from(low)..=high.into())
}

fn rates() -> clap::builder::RangedI64ValueParser<u32> {
    let (low, high) = spirant::Settings::RATES.into_inner();
    clap::value_parser!(u32).range(i64::from(low)..=high.into())
}

fn size(text: &str) -> Result<u64, String> {
    // A bare 50 would be 50 bytes, which nobody means.
    let has_unit = text.ends_with(char::is_alphabetic);
    let bytes = text.parse::<bytesize::ByteSize>().ok().filter(|_| has_unit);
    bytes.map(|bytes| bytes.as_u64()).ok_or_else(|| "write a size such as 50MB or 1.5GiB".into())
}
