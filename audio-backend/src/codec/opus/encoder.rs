//! Encodes Opus at a constant size of packet.
//!
//! A recording that began or ended abruptly would cost the encoder a burst of noise at that end,
//! which a loop would repeat. So both ends are continued by linear prediction. That does not depend
//! on the loop points, and adds nothing to a take that begins and ends in silence.

use std::io::Write;

use opus_pure::{Application, RateControl};

use super::{PACKETS_PER_SECOND, coded_rate, is_playable};
use crate::codec::Format;
use crate::pack::PackError;
use crate::resample::predict_with;

/// How many samples at each end the prediction is fitted to, and how many it reads for each.
const FITTED: usize = 2048;
const ORDER: usize = 32;

pub(crate) struct OpusEncoder {
    encoder: opus_pure::OpusEncoder,
    scale: f32,
    packet_frames: usize,
    packet: Vec<u8>,
    packets_left: u64,
    /// Each channel's samples that are still to be encoded. At least the last [`FITTED`] are held
    /// back, for predicting the end.
    pending: Vec<Vec<f32>>,
    has_lead_in: bool,
}

impl OpusEncoder {
    pub fn new(format: &Format) -> Result<Self, PackError> {
        let blocks = format.blocks();
        let rate = coded_rate(format.rate) as i32;
        let channels = format.channels.into();
        // This application is the one that uses nothing but CELT.
        let mut encoder =
            opus_pure::OpusEncoder::new(rate, channels, Application::RestrictedLowDelay)
                .map_err(refused)?;
        encoder.rate_control = RateControl::Cbr;
        encoder.bitrate_bps = (blocks.bytes as u32 * 8 * PACKETS_PER_SECOND) as i32;
        encoder.complexity = 10;
        Ok(Self {
            encoder,
            scale: format.full_scale().recip(),
            packet_frames: blocks.frames,
            packet: vec![0; blocks.bytes],
            packets_left: format.size() / blocks.bytes as u64,
            pending: vec![Vec::new(); channels],
            has_lead_in: false,
        })
    }

    pub fn push(&mut self, channels: &[&[f32]], out: &mut dyn Write) -> Result<(), PackError> {
        for (pending, samples) in self.pending.iter_mut().zip(channels) {
            pending.extend(samples.iter().map(|sample| sample * self.scale));
        }
        while self.pending[0].len() >= FITTED + self.packet_frames {
            self.add_lead_in();
            self.write_packet(out)?;
        }
        Ok(())
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> Result<(), PackError> {
        let needed = self.packets_left as usize * self.packet_frames;
        for pending in &mut self.pending {
            let last = &pending[pending.len().saturating_sub(FITTED)..];
            let lead_out = continuation(last.iter().copied(), needed.saturating_sub(pending.len()));
            pending.extend(lead_out);
        }
        self.add_lead_in();
        while self.packets_left > 0 {
            self.write_packet(out)?;
        }
        Ok(())
    }

    /// The lead-in and the encoder's own delay together fill the first packet.
    fn add_lead_in(&mut self) {
        if std::mem::replace(&mut self.has_lead_in, true) {
            return;
        }
        let frames = self.packet_frames - self.encoder.lookahead();
        for pending in &mut self.pending {
            let first = &pending[..pending.len().min(FITTED)];
            let backwards = continuation(first.iter().rev().copied(), frames);
            let faded_in = backwards.into_iter().rev().enumerate().map(|(index, sample)| {
                let share = (2.0 * index as f32 / frames as f32).min(1.0);
                sample * share * share * (3.0 - 2.0 * share)
            });
            pending.splice(..0, faded_in);
        }
    }

    fn write_packet(&mut self, out: &mut dyn Write) -> Result<(), PackError> {
        let frames = 0..self.packet_frames;
        let interleaved: Vec<f32> =
            frames.flat_map(|frame| self.pending.iter().map(move |own| own[frame])).collect();
        for pending in &mut self.pending {
            pending.drain(..self.packet_frames);
        }

        let size = self.encoder.encode(&interleaved, self.packet_frames, &mut self.packet);
        if size.map_err(refused)? != self.packet.len() || !is_playable(&self.packet) {
            return Err(PackError::Refused(
                "the Opus encoder made the wrong kind of packet".into(),
            ));
        }
        self.packets_left = self.packets_left.saturating_sub(1);
        Ok(out.write_all(&self.packet)?)
    }
}

fn continuation(known: impl Iterator<Item = f32>, frames: usize) -> Vec<f32> {
    predict_with::<FITTED, ORDER>(known)
        .take(frames)
        .map(|sample| sample.clamp(-1.0, 1.0))
        .collect()
}

fn refused(error: opus_pure::Error) -> PackError {
    PackError::Refused(format!("the Opus encoder says \"{error}\""))
}
