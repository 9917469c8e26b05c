//! Decodes Vorbis of more than two channels with lewton.
//!
//! Symphonia 0.6 undoes the coupling of channels from the first pair to the last, and the format
//! asks for the reverse. That loses channels wherever one is in two pairs, as in most surround.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use symphonia::core::audio::{
    AsGenericAudioBufferRef, AudioBuffer, AudioMut, GenericAudioBufferRef,
};
use symphonia::core::codecs::CodecInfo;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, FinalizeResult};
use symphonia::core::errors::{Error, Result};
use symphonia::core::packet::PacketRef;

const IDENTIFICATION_BYTES: usize = 30;

/// For three to eight channels: where each of Vorbis's goes in the order of a WAV file's mask.
const PLACES: [&[usize]; 6] = [
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 4, 5, 3],
    &[0, 2, 1, 5, 6, 4, 3],
    &[0, 2, 1, 6, 7, 4, 5, 3],
];

/// Where a channel that is in Vorbis's order goes, among `channels` in all.
pub(super) fn place_of(channel: usize, channels: usize) -> usize {
    let places = PLACES.iter().find(|places| places.len() == channels);
    places.map_or(channel, |places| places[channel])
}

pub(super) struct SurroundVorbis {
    /// Symphonia's decoder for the same stream, which only describes it.
    description: Box<dyn AudioDecoder>,
    identification: IdentHeader,
    setup: SetupHeader,
    previous_window: PreviousWindowRight,
    buffer: AudioBuffer<f32>,
}

impl SurroundVorbis {
    pub fn new(description: Box<dyn AudioDecoder>) -> Result<Self> {
        let damaged = || Error::DecodeError("vorbis: invalid header");
        let headers = description.codec_params().extra_data.as_deref().ok_or_else(damaged)?;
        let (first, second) = headers.split_at_checked(IDENTIFICATION_BYTES).ok_or_else(damaged)?;

        let identification = read_header_ident(first).map_err(|_| damaged())?;
        let block_exponents = (identification.blocksize_0, identification.blocksize_1);
        let setup = read_header_setup(second, identification.audio_channels, block_exponents)
            .map_err(|_| damaged())?;
        let spec = description.last_decoded().spec().clone();
        let buffer = AudioBuffer::new(spec, 1 << identification.blocksize_1);
        let previous_window = PreviousWindowRight::new();
        Ok(Self { description, identification, setup, previous_window, buffer })
    }
}

impl AudioDecoder for SurroundVorbis {
    fn reset(&mut self) {
        self.previous_window = PreviousWindowRight::new();
    }

    fn codec_info(&self) -> &CodecInfo {
        self.description.codec_info()
    }

    fn codec_params(&self) -> &AudioCodecParameters {
        self.description.codec_params()
    }

    fn decode_ref(&mut self, packet: &PacketRef<'_>) -> Result<GenericAudioBufferRef<'_>> {
        self.buffer.clear();
        let Self { identification, setup, previous_window, .. } = self;
        let channels: Vec<Vec<f32>> =
            read_audio_packet_generic(identification, setup, packet.data, previous_window)
                .map_err(|_| Error::DecodeError("vorbis: invalid packet"))?;

        self.buffer.render_uninit(Some(channels[0].len()));
        for (index, samples) in channels.iter().enumerate() {
            if let Some(plane) = self.buffer.plane_mut(place_of(index, channels.len())) {
                plane.copy_from_slice(samples);
            }
        }
        self.buffer.trim(packet.trim_start.get() as usize, packet.trim_end.get() as usize);
        Ok(self.last_decoded())
    }

    fn finalize(&mut self) -> FinalizeResult {
        FinalizeResult::default()
    }

    fn last_decoded(&self) -> GenericAudioBufferRef<'_> {
        self.buffer.as_generic_audio_buffer_ref()
    }
}
