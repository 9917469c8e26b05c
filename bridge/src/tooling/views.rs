//! Read-only views of a bank's buckets, takes and parameters, so that the editors do not depend
//! on the layout of the compiled program.

use spirant_vm::Program;
use spirant_vm::program::{self, Kind, Role};

use crate::bank::Bank;

#[derive(Clone, Copy)]
pub struct BucketView<'a> {
    program: &'a Program,
    bucket: &'a program::Bucket,
}

/// One of a bucket's takes.
pub struct BucketEntry<'a> {
    /// The name by which a game passes the take. It is the same in every language.
    pub path: &'a str,
    pub weight: f64,
    /// The audio that plays when no dub replaces it.
    pub take: TakeView<'a>,
}

#[derive(Clone, Copy)]
pub struct TakeView<'a> {
    program: &'a Program,
    audio: &'a program::Audio,
}

pub struct CueView<'a> {
    pub frame: u32,
    pub text: &'a str,
}

/// A parameter of a sound.
pub struct Parameter<'a> {
    pub name: &'a str,
    /// The type, as a script writes it.
    pub type_name: String,
    pub has_default: bool,
}

/// Lists every bucket, including those that are written in place.
pub fn buckets(bank: &Bank) -> impl Iterator<Item = BucketView<'_>> {
    let program: &Program = bank.program();
    program.buckets.iter().map(move |bucket| BucketView { program, bucket })
}

/// Finds one of the [`Bank::takes`].
pub fn take<'a>(bank: &'a Bank, name: &str) -> Option<TakeView<'a>> {
    let program: &Program = bank.program();
    let audio = program.audio.iter().find(|audio| audio.name == name)?;
    Some(TakeView { program, audio })
}

/// Returns the samples of one of the [`Bank::takes`], by channel, and their rate.
pub fn samples(bank: &Bank, take: &str) -> Option<(Vec<Vec<f32>>, u32)> {
    let index = bank.takes().position(|known| known == take)?;
    let clip = bank.audio()[index].as_ref()?.clip();
    Some((clip.samples(), clip.rate()))
}

/// Lists a sound's parameters. The list is empty if there is no such sound.
pub fn parameters<'a>(bank: &'a Bank, sound: &str) -> Vec<Parameter<'a>> {
    let program = bank.program();
    let mut sounds = program.sounds.iter();
    let Some(sound) = sounds.find(|known| known.role == Role::Sound && known.name == sound) else {
        return Vec::new();
    };

    let describe = |param: &'a program::Param| Parameter {
        name: &param.name,
        type_name: program.kind_name(&param.kind),
        has_default: param.default.is_some(),
    };
    sound.params.iter().map(describe).collect()
}

/// Names the member that `value` stands for, if `kind` is an enum that has such a member.
pub fn member_name<'a>(bank: &'a Bank, kind: &Kind, value: f64) -> Option<&'a str> {
    let Kind::Enum(id) = kind else { return None };
    bank.program().enums[id.index()].members.get(value as usize).map(String::as_str)
}

/// Lists the range of source text that each instruction was compiled from.
pub fn code_spans(bank: &Bank) -> impl Iterator<Item = spirant_compiler::Span> {
    let places = bank.program().places.iter();
    places.map(|place| spirant_compiler::Span {
        file: place.file,
        start: place.start,
        end: place.end,
    })
}

impl<'a> BucketView<'a> {
    pub fn name(self) -> &'a str {
        &self.bucket.name
    }

    pub fn entries(self) -> impl Iterator<Item = BucketEntry<'a>> {
        let program = self.program;
        self.bucket.entries.iter().filter_map(move |entry| {
            let recording = &program.recordings[entry.choice.recording()?.index()];
            let take = TakeView { program, audio: &program.audio[recording.audio.index()] };
            Some(BucketEntry { path: &recording.name, weight: entry.weight, take })
        })
    }
}

impl<'a> TakeView<'a> {
    pub fn name(self) -> &'a str {
        &self.audio.name
    }

    pub fn frames(self) -> u32 {
        self.audio.frames
    }

    pub fn rate(self) -> u32 {
        self.audio.rate
    }

    /// The take's envelope: the peaks of equal stretches, with `u16::MAX` for full scale.
    pub fn peaks(self) -> Vec<u16> {
        self.audio.envelope.peaks().collect()
    }

    pub fn cues(self) -> impl Iterator<Item = CueView<'a>> {
        self.audio.cues.iter().map(move |cue| CueView {
            frame: (cue.start / program::ONE_FRAME) as u32,
            text: &self.program.texts[cue.text.index()],
        })
    }
}
