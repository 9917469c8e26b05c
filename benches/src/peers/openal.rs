//! OpenAL Soft on its loopback device, which mixes on the caller's thread.

use std::ffi::{CStr, c_char, c_void};

use crate::workload::{BUFFER_FRAMES, Buffer, RATE, Render, Workload};

const ALC_FREQUENCY: i32 = 0x1007;
const ALC_MONO_SOURCES: i32 = 0x1010;
const ALC_FLOAT_SOFT: i32 = 0x1406;
const ALC_STEREO_SOFT: i32 = 0x1501;
const ALC_FORMAT_CHANNELS_SOFT: i32 = 0x1990;
const ALC_FORMAT_TYPE_SOFT: i32 = 0x1991;
const ALC_HRTF_SOFT: i32 = 0x1992;
const AL_EFFECTSLOT_EFFECT: i32 = 0x0001;
const AL_EFFECT_REVERB: i32 = 0x0001;
const AL_PITCH: i32 = 0x1003;
const AL_POSITION: i32 = 0x1004;
const AL_LOOPING: i32 = 0x1007;
const AL_BUFFER: i32 = 0x1009;
const AL_GAIN: i32 = 0x100A;
const AL_SEC_OFFSET: i32 = 0x1024;
const AL_NUM_RESAMPLERS_SOFT: i32 = 0x1210;
const AL_SOURCE_RESAMPLER_SOFT: i32 = 0x1212;
const AL_RESAMPLER_NAME_SOFT: i32 = 0x1213;
const AL_EFFECT_TYPE: i32 = 0x8001;
const AL_FORMAT_MONO_FLOAT32: i32 = 0x10010;
const AL_AUXILIARY_SEND_FILTER: i32 = 0x20006;

#[link(name = "openal")]
unsafe extern "C" {
    fn alcLoopbackOpenDeviceSOFT(name: *const c_char) -> *mut c_void;
    fn alcCloseDevice(device: *mut c_void) -> c_char;
    fn alcCreateContext(device: *mut c_void, attributes: *const i32) -> *mut c_void;
    fn alcMakeContextCurrent(context: *mut c_void) -> c_char;
    fn alcRenderSamplesSOFT(device: *mut c_void, buffer: *mut f32, frames: i32);
    fn alcGetIntegerv(device: *mut c_void, name: i32, count: i32, values: *mut i32);
    fn alGenEffects(count: i32, effects: *mut u32);
    fn alGenAuxiliaryEffectSlots(count: i32, slots: *mut u32);
    fn alGetStringiSOFT(name: i32, index: i32) -> *const c_char;
    fn alGenBuffers(count: i32, buffers: *mut u32);
    fn alGenSources(count: i32, sources: *mut u32);
    fn alBufferData(buffer: u32, format: i32, data: *const f32, bytes: i32, rate: i32);
    safe fn alGetInteger(name: i32) -> i32;
    safe fn alGetError() -> i32;
    safe fn alSourcei(source: u32, name: i32, value: i32);
    safe fn alSourcef(source: u32, name: i32, value: f32);
    safe fn alSource3f(source: u32, name: i32, x: f32, y: f32, z: f32);
    safe fn alSource3i(source: u32, name: i32, first: i32, second: i32, third: i32);
    safe fn alEffecti(effect: u32, name: i32, value: i32);
    safe fn alAuxiliaryEffectSloti(slot: u32, name: i32, value: i32);
    safe fn alSourcePlay(source: u32);
}

pub fn start(work: &Workload, resampler: &str) -> Render {
    let device = open(work, resampler, false);
    Box::new(move |buffer| device.render(buffer))
}

/// Opens a device on which all the voices play.
pub fn open(work: &Workload, resampler: &str, is_binaural: bool) -> Device {
    let attributes = [
        [ALC_FREQUENCY, RATE as i32],
        [ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT],
        [ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT],
        [ALC_MONO_SOURCES, work.voices.len() as i32],
        [ALC_HRTF_SOFT, is_binaural.into()],
        [0, 0],
    ];
    let mut buffers = vec![0; work.clips.len()];
    let mut sources = vec![0; work.voices.len()];

    // SAFETY: the attributes end with 0, and each pointer comes with its length.
    let device = unsafe {
        let device = alcLoopbackOpenDeviceSOFT(std::ptr::null());
        assert!(!device.is_null());
        let context = alcCreateContext(device, attributes.as_ptr().cast());
        let is_current = alcMakeContextCurrent(context) != 0;
        assert!(is_current);
        let mut has_hrtf = 0;
        alcGetIntegerv(device, ALC_HRTF_SOFT, 1, &raw mut has_hrtf);
        assert_eq!(has_hrtf != 0, is_binaural);

        alGenBuffers(buffers.len() as i32, buffers.as_mut_ptr());
        alGenSources(sources.len() as i32, sources.as_mut_ptr());
        for (&buffer, clip) in buffers.iter().zip(&work.clips) {
            alBufferData(
                buffer,
                AL_FORMAT_MONO_FLOAT32,
                clip.as_ptr(),
                size_of_val(&**clip) as i32,
                work.clip_rate as i32,
            );
        }
        Device { device, context, sources }
    };

    let is_wanted = |&index: &i32| {
        // SAFETY: each index below the count has a name, which lasts as long as the library.
        unsafe { CStr::from_ptr(alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, index)) }
            .to_string_lossy()
            .starts_with(resampler)
    };
    let resampler = (0..alGetInteger(AL_NUM_RESAMPLERS_SOFT)).rfind(is_wanted).unwrap();
    for (&source, voice) in device.sources.iter().zip(&work.voices) {
        alSourcei(source, AL_BUFFER, buffers[voice.clip] as i32);
        alSourcei(source, AL_LOOPING, 1);
        alSourcei(source, AL_SOURCE_RESAMPLER_SOFT, resampler);
        alSourcef(source, AL_PITCH, voice.speed);
        alSourcef(source, AL_GAIN, voice.gain);
        alSourcef(source, AL_SEC_OFFSET, voice.offset_seconds);
        alSource3f(source, AL_POSITION, 0.5 * voice.pan, 0.0, -0.5);
        alSourcePlay(source);
    }
    assert_eq!(alGetError(), 0);
    device
}

pub struct Device {
    device: *mut c_void,
    context: *mut c_void,
    sources: Vec<u32>,
}

impl Device {
    fn make_current(&self) {
        // SAFETY: the context lasts as long as its device.
        let is_current = unsafe { alcMakeContextCurrent(self.context) != 0 };
        assert!(is_current);
    }

    /// Sends every voice to the standard reverb, at its default settings.
    pub fn add_reverb(&self) {
        self.make_current();
        let mut effect = 0;
        let mut slot = 0;
        // SAFETY: each pointer has room for one name.
        unsafe {
            alGenEffects(1, &raw mut effect);
            alGenAuxiliaryEffectSlots(1, &raw mut slot);
        }
        alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_REVERB);
        alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, effect as i32);
        for &source in &self.sources {
            alSource3i(source, AL_AUXILIARY_SEND_FILTER, slot as i32, 0, 0);
        }
        assert_eq!(alGetError(), 0);
    }

    pub fn place_voices(&self, position_of: impl Fn(usize) -> [f32; 3]) {
        self.make_current();
        for (index, &source) in self.sources.iter().enumerate() {
            let [x, y, z] = position_of(index);
            alSource3f(source, AL_POSITION, x, y, z);
        }
    }

    pub fn render(&self, buffer: &mut Buffer) {
        // SAFETY: the buffer holds that many frames, in the context's format of two floats.
        unsafe { alcRenderSamplesSOFT(self.device, buffer.as_mut_ptr(), BUFFER_FRAMES as i32) }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the device is open, and nothing uses it afterwards.
        unsafe { alcCloseDevice(self.device) };
    }
}
