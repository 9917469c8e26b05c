// Spirant: a scriptable audio-logic engine for games. This file is generated from bindings/c/src.
//
// A bank holds compiled scripts and their audio. An engine plays a bank. Each game frame, write variables and start
// sounds, call spirant_update, and then spirant_next_event until it gives SPIRANT_NO_MORE.
//
// Results. Every call gives a SpirantResult. One that is below 0 did nothing, and spirant_last_error says why.
// The two calls for the audio callback set no message.
//
// Handles are plain values, and all zeros is no handle. One that is null, stale or another engine's is an error.
//
// Strings are UTF-8 and end with a zero. Those that you pass are copied. A pointer for a result may be NULL if you do
// not want that result. Any other pointer that is not NULL must be good.
//
// Structs that begin with `size` may grow. Set it to their sizeof, and a newer library fills only that much.
//
// Threads. Any call may be made on any thread, and calls on one engine take turns. None waits for the audio thread.
// In your audio callback call only spirant_render and spirant_set_latency, which never allocate or wait.

#ifndef SPIRANT_H
#define SPIRANT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Below 0 is an error. Later releases may add more.
typedef enum {
    SPIRANT_OK = 0,
    // There is no further event or device. It is no error.
    SPIRANT_NO_MORE = 1,
    // A pointer is NULL, a string is not UTF-8, or a size, time or setting is out of range.
    SPIRANT_BAD_ARGUMENT = -1,
    // A handle is null, stale or another engine's.
    SPIRANT_BAD_HANDLE = -2,
    // The bank has nothing of that name.
    SPIRANT_UNKNOWN_NAME = -3,
    // A value or argument has the wrong type, is missing, or is not finite.
    SPIRANT_WRONG_VALUE = -4,
    // A capacity is used up.
    SPIRANT_FULL = -5,
    // Scripts do not compile, or a bank is damaged or does not fit.
    SPIRANT_BAD_BANK = -6,
    // The engine is detached, and has no device.
    SPIRANT_NO_DEVICE = -7,
    // The capture could not be written.
    SPIRANT_BAD_CAPTURE = -8,
    // The library was built without this.
    SPIRANT_UNSUPPORTED = -9,
    // Another thread is using the renderer.
    SPIRANT_BUSY = -10,
    // A fault in Spirant itself.
    SPIRANT_INTERNAL = -11,
    // The live link cannot listen, or its secret is too short.
    SPIRANT_BAD_LINK = -12,
} SpirantResult;

// Each says which fields of an event it fills. Pass over those that you do not know.
typedef enum {
    SPIRANT_EVENT_OTHER,
    // A take begins: its path as `name`, `frames`, `flag` if it loops, and `file` and `line`.
    SPIRANT_EVENT_PLAY,
    // A script ran `emit`: `name`, `short_name` and `arguments`.
    SPIRANT_EVENT_COMMAND,
    // A take is coming to a cue: `name`, `id`, the frame `due` on which it is heard, and `frames`.
    SPIRANT_EVENT_CUE,
    // That cue will not be heard after all: `name`, `id` and `due`.
    SPIRANT_EVENT_CUE_CANCEL,
    // Its key as `name`, `text`, `id`, `frames`, and `flag` if it is a caption.
    SPIRANT_EVENT_SUBTITLE,
    // Its key as `name`, and `id`.
    SPIRANT_EVENT_SUBTITLE_END,
    // A voice that resumes has lost its channel.
    SPIRANT_EVENT_INTERRUPT,
    // It has got it back.
    SPIRANT_EVENT_RESUME,
    // A voice has ended: `name` is "finished", "stopped", "interrupted", "stolen", "refused" or "fault", and its last
    // fade is over on the frame `due`.
    SPIRANT_EVENT_END,
    // A script went wrong: `text`, `file` and `line`.
    SPIRANT_EVENT_FAULT,
    // A save was taken in if `flag` is set, and otherwise refused with the errors in `text`.
    SPIRANT_EVENT_RELOAD,
    // `count` events from this frame on were not polled in time.
    SPIRANT_EVENT_LOST,
    // The sound device has changed: `flag` if one plays now, its `name`, and in `text` what went wrong.
    SPIRANT_EVENT_DEVICE,
} SpirantEventKind;

typedef enum {
    SPIRANT_VALUE_NONE,
    // `integer` is 0 or 1.
    SPIRANT_VALUE_BOOL,
    // In `integer`. It also serves as a number.
    SPIRANT_VALUE_INT,
    // In `number`: seconds, decibels, semitones or hertz.
    SPIRANT_VALUE_NUMBER,
    // In `name`: an enum's member, a bucket, curve, sound or constant, or a take's path.
    SPIRANT_VALUE_NAME,
    // In `emitter`.
    SPIRANT_VALUE_EMITTER,
} SpirantValueKind;

typedef enum {
    SPIRANT_QUALITY_HIGH,
    SPIRANT_QUALITY_FAST,
} SpirantQuality;

typedef enum {
    SPIRANT_LAYOUT_STEREO,
    SPIRANT_LAYOUT_MONO,
    // 5.1: left, right, centre, effects, and the surrounds.
    SPIRANT_LAYOUT_SURROUND51,
    // 7.1: left, right, centre, effects, the back pair and the side pair.
    SPIRANT_LAYOUT_SURROUND71,
} SpirantLayout;

// Compiled scripts and their audio. Any number of engines can use one.
typedef struct {
    uint32_t id;
} SpirantBank;

// Fill it with zeros and set `size`. Whatever is left at 0 has its default.
typedef struct {
    uint32_t size;
    // Frames a second: 48,000.
    uint32_t rate;
    // All chance follows from it.
    uint64_t seed;
    // A device's name or id, or NULL for the system's choice. "none" keeps real time in silence.
    const char *device;
    // A file in which to record all calls, for `spirant replay`.
    const char *capture;
    // A SpirantQuality.
    uint32_t quality;
    // A SpirantLayout.
    uint32_t layout;
    // What the device is asked for: 512.
    uint32_t buffer_frames;
    // 1 for rendering to a file. No event is lost then, and the renderer may allocate and wait for the disk.
    uint32_t offline;
    // The capacities: 1,024 emitters, 2,048 voices, 256 audible takes, 16 streams, 4,096 unread events, 4,096 starts
    // in an update, 256 timed updates, and 500,000 instructions in a quantum.
    uint32_t emitters;
    uint32_t voices;
    uint32_t audible_takes;
    uint32_t streams;
    uint32_t events;
    uint32_t starts_per_update;
    uint32_t timed_updates;
    uint32_t instructions;
} SpirantSettings;

// The game's side of a running world.
typedef struct {
    uint32_t id;
} SpirantEngine;

// Makes the audio of a detached engine.
typedef struct {
    uint32_t id;
} SpirantRenderer;

// A level's bank, while it is in an engine.
typedef struct {
    uint32_t engine;
    uint32_t slot;
} SpirantLevel;

// A thing in the game that makes sound. Two handles of the same one have equal fields.
typedef struct {
    uint32_t engine;
    uint32_t slot;
    uint64_t serial;
} SpirantEmitter;

// An input or state, or one entry of a table. It outlasts reloads. If one deletes it, or gives it a type that
// the game's values do not fit, or its level is dropped, a write may still succeed, but only old code reads it.
typedef struct {
    uint32_t engine;
    uint32_t slot;
} SpirantVariable;

// In one that you are given, a bool or int is in `number` too, and `name` is never NULL.
typedef struct {
    // A SpirantValueKind.
    uint32_t kind;
    int64_t integer;
    double number;
    const char *name;
    SpirantEmitter emitter;
} SpirantValue;

// Of a sound or a command. For a sound, a `name` of NULL goes by its place.
typedef struct {
    const char *name;
    SpirantValue value;
} SpirantArgument;

// One running sound on one emitter. `serial` is its number in the event log.
typedef struct {
    uint32_t engine;
    uint32_t slot;
    uint64_t serial;
} SpirantVoice;

// Metres, right-handed, with y up. A direction of all zeros stays as it was, which at first is facing -z.
typedef struct {
    float position[3];
    // In metres a second. It only sets the doppler shift.
    float velocity[3];
    float forward[3];
    float up[3];
} SpirantPose;

// A bus of the mix.
typedef struct {
    uint32_t engine;
    uint32_t slot;
} SpirantBus;

// Its strings and arguments last until the engine's next event is asked for. No string is NULL.
typedef struct {
    uint32_t size;
    SpirantEventKind kind;
    uint64_t frame;
    // When it was polled. Delay an animation by this, or start it that far in if it is below 0.
    double seconds_until_heard;
    // The voice behind it, or null handles.
    SpirantEmitter emitter;
    SpirantVoice voice;
    const char *emitter_name;
    const char *sound;
    const char *name;
    // A library's command without its module, such as "face", unless the project has that name. Otherwise as `name`.
    const char *short_name;
    const char *text;
    const char *file;
    const SpirantArgument *arguments;
    size_t argument_count;
    uint64_t id;
    uint64_t due;
    uint64_t frames;
    uint64_t count;
    uint32_t line;
    bool flag;
} SpirantEvent;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The cause of this thread's latest error, or "". It lasts until its next.
const char *spirant_last_error(void);

// The library's version, such as "0.1.0".
const char *spirant_version(void);

// Compiles a .scr file or a project folder. The message of an error has every diagnostic.
SpirantResult spirant_bank_compile(const char *path, SpirantBank *bank);

// Opens a file that `spirant build` wrote.
SpirantResult spirant_bank_load(const char *path, SpirantBank *bank);

// The same from memory, which is copied. `name` stands for it in messages.
SpirantResult spirant_bank_load_from_memory(const char *name, const void *bytes, size_t count, SpirantBank *bank);

// Engines that have the bank keep it for as long as they need it.
SpirantResult spirant_bank_release(SpirantBank bank);

// Makes an engine that plays on a sound device. Its world begins with the first update. `settings` may be NULL.
// While there is no device, scripts still run in real time, and sound comes when the device does.
SpirantResult spirant_engine_open(SpirantBank bank, const SpirantSettings *settings, SpirantEngine *engine);

// Makes an engine whose audio you pull with spirant_render.
SpirantResult spirant_engine_detached(SpirantBank bank,
                                      const SpirantSettings *settings,
                                      SpirantEngine *engine,
                                      SpirantRenderer *renderer);

// Closes its device and finishes its capture. All its handles go stale, but for its renderer.
SpirantResult spirant_engine_destroy(SpirantEngine engine);

// Sends the calls since the last update, to land together. Call it once a game frame.
SpirantResult spirant_update(SpirantEngine engine);

// The same, but they land on exactly this frame, or at once if it has passed.
SpirantResult spirant_update_at(SpirantEngine engine, uint64_t frame);

// The earliest frame on which a call can still land.
SpirantResult spirant_frame(SpirantEngine engine, uint64_t *frame);

// How long until a frame reaches the speakers: below 0 once it has.
SpirantResult spirant_seconds_until_heard(SpirantEngine engine, uint64_t frame, double *seconds);

// A count, by name. What is running: "voices", "takes", "mixed_takes" and "virtual_takes". What has overflowed so far:
// "refused_emitters", "refused_voices", "refused_takes", "unmixed_takes", "starved_frames", "skipped_glides",
// "lost_cues", "forgotten_history", "overloaded_quanta", "lost_events", "merged_updates", "late_updates",
// "late_buffers" and "device_errors".
SpirantResult spirant_status(SpirantEngine engine,
                             const char *name,
                             uint64_t *count);

// Reloads whatever is saved from now on, in banks that were compiled. Each save gives a reload event.
SpirantResult spirant_watch(SpirantEngine engine);

// Puts another version of the bank that the engine began with in its place.
// Variables, voices and handles carry on.
SpirantResult spirant_reload(SpirantEngine engine, SpirantBank bank);

// Adds a level's bank to those that are playing.
SpirantResult spirant_add_bank(SpirantEngine engine, SpirantBank bank, SpirantLevel *level);

// Fades its voices, and frees its audio.
SpirantResult spirant_drop_bank(SpirantEngine engine, SpirantLevel level);

// Finishes the capture, and tells whether all of it was written.
SpirantResult spirant_end_capture(SpirantEngine engine);

// The emitter of this name, made if need be; or with NULL, a new one. Its name is part of the seed of its chance.
SpirantResult spirant_emitter(SpirantEngine engine, const char *name, SpirantEmitter *emitter);

// Removes an emitter: cuts its voices short, each with its fade, and forgets its variables.
SpirantResult spirant_remove(SpirantEngine engine, SpirantEmitter emitter);

// Moves an emitter's voices and variables to another, without a break.
SpirantResult spirant_transfer(SpirantEngine engine, SpirantEmitter source, SpirantEmitter target);

// Looks up "velocity", "breathing.velocity" or "target[combat]". Do it once.
SpirantResult spirant_variable(SpirantEngine engine, const char *name, SpirantVariable *variable);

// Writes a variable, clamped to its range. For a global one, the emitter may be the null handle.
SpirantResult spirant_set(SpirantEngine engine,
                          SpirantEmitter emitter,
                          SpirantVariable variable,
                          const SpirantValue *value);

// The same for a number, an int that is whole, or a value with a unit. An enum goes by name.
SpirantResult spirant_set_number(SpirantEngine engine,
                                 SpirantEmitter emitter,
                                 SpirantVariable variable,
                                 double number);

// The same for a bool.
SpirantResult spirant_set_bool(SpirantEngine engine, SpirantEmitter emitter, SpirantVariable variable, bool truth);

// The same for an enum's member, or anything else that goes by name.
SpirantResult spirant_set_name(SpirantEngine engine,
                               SpirantEmitter emitter,
                               SpirantVariable variable,
                               const char *name);

// Reads a variable as of the latest update, or as you have written it since.
// A name in it lasts until this engine's next spirant_get or spirant_text.
SpirantResult spirant_get(SpirantEngine engine,
                          SpirantEmitter emitter,
                          SpirantVariable variable,
                          SpirantValue *value);

// Starts a sound. Parameters without an argument have their defaults. Exactly one end event follows.
SpirantResult spirant_start(SpirantEngine engine,
                            SpirantEmitter emitter,
                            const char *sound,
                            const SpirantArgument *arguments,
                            size_t count,
                            SpirantVoice *voice);

// Starts a scene, on the emitter "main".
SpirantResult spirant_start_scene(SpirantEngine engine, const char *scene, SpirantVoice *voice);

// Cuts a voice short over so many seconds, or below 0 with its own release. A stop is never lost.
// For a voice that you started and that has ended, it gives SPIRANT_BAD_HANDLE, which does no harm.
SpirantResult spirant_stop(SpirantEngine engine, SpirantVoice voice, double fade);

// The same for every voice of a sound on an emitter.
SpirantResult spirant_stop_sound(SpirantEngine engine, SpirantEmitter emitter, const char *sound, double fade);

// Starts a voice from the top, in its newest code.
SpirantResult spirant_restart(SpirantEngine engine, SpirantVoice voice);

// Whether a voice that you started was still running at the latest update.
SpirantResult spirant_is_running(SpirantEngine engine, SpirantVoice voice, bool *is_running);

// Chooses a column of the strings table, for the subtitles and takes that begin from now on.
SpirantResult spirant_set_language(SpirantEngine engine, const char *code);

// A key's text in that language. It lasts as a name from spirant_get does.
SpirantResult spirant_text(SpirantEngine engine, const char *key, const char **translated);

// Moves an emitter. Until its first placing it has no direction or falloff.
SpirantResult spirant_place(SpirantEngine engine, SpirantEmitter emitter, const SpirantPose *pose);

// Moves the listener.
SpirantResult spirant_place_listener(SpirantEngine engine, const SpirantPose *pose);

// Makes an emitter's voices outrank all others'. It is meant for the player.
SpirantResult spirant_favour(SpirantEngine engine, SpirantEmitter emitter, bool is_favoured);

// Looks up a bus. "master" is always there.
SpirantResult spirant_bus(SpirantEngine engine, const char *name, SpirantBus *bus);

// Pauses a bus and those below it, with their scripts' time.
SpirantResult spirant_pause(SpirantEngine engine, SpirantBus bus);

// Lets it go on.
SpirantResult spirant_resume(SpirantEngine engine, SpirantBus bus);

// A bus's level, with 1 for full scale.
SpirantResult spirant_meter(SpirantEngine engine, SpirantBus bus, float *peak, float *rms);

// The next event, in the order of their frames, or SPIRANT_NO_MORE. Set `event->size` first.
SpirantResult spirant_next_event(SpirantEngine engine, SpirantEvent *event);

// That event as a line of the event log. It lasts as long as the event does.
SpirantResult spirant_event_json(SpirantEngine engine, const char **line);

// One of the sound devices, counting from 0, or SPIRANT_NO_MORE. The strings last until this thread asks again.
SpirantResult spirant_device(uint32_t index, const char **name, const char **id);

// Moves the sound to a device as the settings name one, without waiting. One device event follows.
SpirantResult spirant_switch_device(SpirantEngine engine, const char *device);

// Lets Studio attach, to watch and edit. Leave it out of what players get. With NULL for both, it listens on loopback and
// Studio on this machine finds it. Otherwise give an address such as "0.0.0.0:7700", and a secret of 8 to 200 bytes.
SpirantResult spirant_link(SpirantEngine engine,
                           const char *address,
                           const char *secret);

// Turns the link off, if it is on.
SpirantResult spirant_unlink(SpirantEngine engine);

// Fills `frames` frames of interleaved samples, one for each channel of the layout. Any size gives the same audio.
// An error leaves the buffer as it was, and sets no message.
SpirantResult spirant_render(SpirantRenderer renderer, float *samples, uint32_t frames);

// How long after a call to spirant_render its first frame is heard. It makes `seconds_until_heard` follow the clock.
SpirantResult spirant_set_latency(SpirantRenderer renderer,
                                  double seconds);

// Not in the audio callback, since it frees memory. It waits for a render that is under way.
SpirantResult spirant_renderer_destroy(SpirantRenderer renderer);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPIRANT_H */
