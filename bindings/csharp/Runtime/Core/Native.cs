using System;
using System.Runtime.InteropServices;

namespace Spirant
{
    /// <summary>spirant.h. A handle of one number crosses as that number.</summary>
    static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "spirant_c";
#endif

        [DllImport(Library)] public static extern IntPtr spirant_last_error();
        [DllImport(Library)] public static extern IntPtr spirant_version();
        [DllImport(Library)] public static extern Result spirant_bank_compile(IntPtr path, out uint bank);
        [DllImport(Library)] public static extern Result spirant_bank_load(IntPtr path, out uint bank);
        [DllImport(Library)] public static extern Result spirant_bank_load_from_memory(IntPtr name, byte[] bytes, IntPtr count, out uint bank);
        [DllImport(Library)] public static extern Result spirant_bank_release(uint bank);
        [DllImport(Library)] public static extern Result spirant_engine_open(uint bank, ref NativeSettings settings, out uint engine);
        [DllImport(Library)] public static extern Result spirant_engine_detached(uint bank, ref NativeSettings settings, out uint engine, out uint renderer);
        [DllImport(Library)] public static extern Result spirant_engine_destroy(uint engine);
        [DllImport(Library)] public static extern Result spirant_update(uint engine);
        [DllImport(Library)] public static extern Result spirant_update_at(uint engine, ulong frame);
        [DllImport(Library)] public static extern Result spirant_frame(uint engine, out ulong frame);
        [DllImport(Library)] public static extern Result spirant_seconds_until_heard(uint engine, ulong frame, out double seconds);
        [DllImport(Library)] public static extern Result spirant_status(uint engine, IntPtr name, out ulong count);
        [DllImport(Library)] public static extern Result spirant_watch(uint engine);
        [DllImport(Library)] public static extern Result spirant_reload(uint engine, uint bank);
        [DllImport(Library)] public static extern Result spirant_add_bank(uint engine, uint bank, out Level level);
        [DllImport(Library)] public static extern Result spirant_drop_bank(uint engine, Level level);
        [DllImport(Library)] public static extern Result spirant_end_capture(uint engine);
        [DllImport(Library)] public static extern Result spirant_device(uint index, out IntPtr name, out IntPtr id);
        [DllImport(Library)] public static extern Result spirant_switch_device(uint engine, IntPtr device);
        [DllImport(Library)] public static extern Result spirant_link(uint engine, IntPtr address, IntPtr secret);
        [DllImport(Library)] public static extern Result spirant_unlink(uint engine);
        [DllImport(Library)] public static extern Result spirant_emitter(uint engine, IntPtr name, out Emitter emitter);
        [DllImport(Library)] public static extern Result spirant_remove(uint engine, Emitter emitter);
        [DllImport(Library)] public static extern Result spirant_transfer(uint engine, Emitter source, Emitter target);
        [DllImport(Library)] public static extern Result spirant_variable(uint engine, IntPtr name, out Variable variable);
        [DllImport(Library)] public static extern Result spirant_set(uint engine, Emitter emitter, Variable variable, NativeValue* value);
        [DllImport(Library)] public static extern Result spirant_get(uint engine, Emitter emitter, Variable variable, NativeValue* value);
        [DllImport(Library)] public static extern Result spirant_start(uint engine, Emitter emitter, IntPtr sound, NativeArgument* arguments, IntPtr count, out Voice voice);
        [DllImport(Library)] public static extern Result spirant_start_scene(uint engine, IntPtr scene, out Voice voice);
        [DllImport(Library)] public static extern Result spirant_stop(uint engine, Voice voice, double fade);
        [DllImport(Library)] public static extern Result spirant_stop_sound(uint engine, Emitter emitter, IntPtr sound, double fade);
        [DllImport(Library)] public static extern Result spirant_restart(uint engine, Voice voice);
        [DllImport(Library)] public static extern Result spirant_is_running(uint engine, Voice voice, out byte isRunning);
        [DllImport(Library)] public static extern Result spirant_set_language(uint engine, IntPtr code);
        [DllImport(Library)] public static extern Result spirant_text(uint engine, IntPtr key, out IntPtr translated);
        [DllImport(Library)] public static extern Result spirant_place(uint engine, Emitter emitter, ref Placement pose);
        [DllImport(Library)] public static extern Result spirant_place_listener(uint engine, ref Placement pose);
        [DllImport(Library)] public static extern Result spirant_favour(uint engine, Emitter emitter, byte isFavoured);
        [DllImport(Library)] public static extern Result spirant_bus(uint engine, IntPtr name, out Bus bus);
        [DllImport(Library)] public static extern Result spirant_pause(uint engine, Bus bus);
        [DllImport(Library)] public static extern Result spirant_resume(uint engine, Bus bus);
        [DllImport(Library)] public static extern Result spirant_meter(uint engine, Bus bus, out float peak, out float rms);
        [DllImport(Library)] public static extern Result spirant_next_event(uint engine, NativeEvent* next);
        [DllImport(Library)] public static extern Result spirant_event_json(uint engine, out IntPtr line);
        [DllImport(Library)] public static extern Result spirant_render(uint renderer, float* samples, uint frames);
        [DllImport(Library)] public static extern Result spirant_set_latency(uint renderer, double seconds);
        [DllImport(Library)] public static extern Result spirant_renderer_destroy(uint renderer);
    }
}
