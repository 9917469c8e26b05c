using System;
using System.Collections.Generic;
using static Spirant.Native;
using static Spirant.SpirantException;

namespace Spirant
{
    /// <summary>The game's side of a running world. Each call is the one of that name in spirant.h.</summary>
    public sealed unsafe class Engine : IDisposable
    {
        const int MostArguments = 64;
        uint id, renderer;
        int channels = 1;

        Engine() { }

        /// <summary>It plays on a sound device.</summary>
        public static Engine Open(Bank bank, Settings settings = null)
        {
            var engine = new Engine();
            var native = (settings ?? new Settings()).ToNative();
            Check(spirant_engine_open(bank.id, ref native, out engine.id));
            return engine;
        }

        /// <summary>Its audio is pulled with Render.</summary>
        public static Engine Detached(Bank bank, Settings settings = null)
        {
            var engine = new Engine();
            var native = (settings ?? new Settings()).ToNative();
            Check(spirant_engine_detached(bank.id, ref native, out engine.id, out engine.renderer));
            engine.channels = new[] { 2, 1, 6, 8 }[(int)native.Layout];
            return engine;
        }

        /// <summary>Each sound device's name and id.</summary>
        public static List<KeyValuePair<string, string>> Devices()
        {
            var devices = new List<KeyValuePair<string, string>>();
            Text name, id;
            while (spirant_device((uint)devices.Count, out name, out id) == Result.Ok)
                devices.Add(new KeyValuePair<string, string>(name.ToString(), id.ToString()));
            return devices;
        }

        public void Dispose()
        {
            spirant_engine_destroy(id);
            spirant_renderer_destroy(renderer);
        }

        /// <summary>For the audio callback, so it never throws. False, with silence, once it is disposed.</summary>
        public bool Render(float[] samples)
        {
            fixed (float* first = samples)
                if (spirant_render(renderer, first, (uint)(samples.Length / channels)) == Result.Ok) return true;
            Array.Clear(samples, 0, samples.Length);
            return false;
        }

        public bool SetLatency(double seconds) => spirant_set_latency(renderer, seconds) == Result.Ok;

        public void Update() => Check(spirant_update(id));
        public void UpdateAt(ulong frame) => Check(spirant_update_at(id, frame));
        public void Watch() => Check(spirant_watch(id));

        /// <summary>Lets Studio attach. Leave it out of what players get.</summary>
        public void Link(string address = null, string secret = null) =>
            Check(spirant_link(id, Scratch.Only(address), Scratch.Also(secret)));

        public void Unlink() => Check(spirant_unlink(id));

        /// <summary>One device event follows.</summary>
        public void SwitchDevice(string device) => Check(spirant_switch_device(id, Scratch.Only(device)));
        public void Reload(Bank bank) => Check(spirant_reload(id, bank.id));
        public void DropBank(Level level) => Check(spirant_drop_bank(id, level));
        public void EndCapture() => Check(spirant_end_capture(id));
        public void Remove(Emitter emitter) => Check(spirant_remove(id, emitter));
        public void Transfer(Emitter source, Emitter target) => Check(spirant_transfer(id, source, target));
        public void SetGlobal(Variable variable, Value value) => Set(default(Emitter), variable, value);
        public Reading GetGlobal(Variable variable) => Get(default(Emitter), variable);
        public void Stop(Voice voice, double fade = -1) => Check(spirant_stop(id, voice, fade));
        public void StopSound(Emitter emitter, string sound, double fade = -1) =>
            Check(spirant_stop_sound(id, emitter, Scratch.Only(sound), fade));
        public void Restart(Voice voice) => Check(spirant_restart(id, voice));
        public void SetLanguage(string code) => Check(spirant_set_language(id, Scratch.Only(code)));
        public void Place(Emitter emitter, Pose pose) => Check(spirant_place(id, emitter, ref pose));
        public void PlaceListener(Pose pose) => Check(spirant_place_listener(id, ref pose));
        public void Favour(Emitter emitter, bool isFavoured) => Check(spirant_favour(id, emitter, (byte)(isFavoured ? 1 : 0)));
        public void Pause(Bus bus) => Check(spirant_pause(id, bus));
        public void Resume(Bus bus) => Check(spirant_resume(id, bus));
        public void Meter(Bus bus, out float peak, out float rms) => Check(spirant_meter(id, bus, out peak, out rms));

        public void Set(Emitter emitter, Variable variable, Value value)
        {
            Scratch.Only(null);
            var native = value.ToNative();
            Check(spirant_set(id, emitter, variable, &native));
        }

        public Voice Start(Emitter emitter, string sound, Argument first = default(Argument),
            Argument second = default(Argument), Argument third = default(Argument), Argument fourth = default(Argument))
        {
            var native = stackalloc NativeArgument[4];
            IntPtr name = Scratch.Only(sound);
            int count = Add(native, Add(native, Add(native, Add(native, 0, first), second), third), fourth);
            Voice voice;
            Check(spirant_start(id, emitter, name, native, (IntPtr)count, out voice));
            return voice;
        }

        /// <summary>For more than four arguments.</summary>
        public Voice Start(Emitter emitter, string sound, Argument[] arguments)
        {
            if (arguments.Length > MostArguments) throw new ArgumentException("There are too many arguments.");
            var native = stackalloc NativeArgument[MostArguments];
            IntPtr name = Scratch.Only(sound);
            int count = 0;
            foreach (var argument in arguments) count = Add(native, count, argument);
            Voice voice;
            Check(spirant_start(id, emitter, name, native, (IntPtr)count, out voice));
            return voice;
        }

        static int Add(NativeArgument* native, int count, Argument argument)
        {
            if (!argument.IsGiven) return count;
            native[count] = new NativeArgument { Name = new Text(Scratch.Also(argument.Name)), Value = argument.Value.ToNative() };
            return count + 1;
        }

        public bool NextEvent(out Event next)
        {
            var polled = new Event { size = (uint)sizeof(Event) };
            var result = spirant_next_event(id, &polled);
            Check(result);
            next = polled;
            return result == Result.Ok;
        }

        public string EventJson()
        {
            Text found;
            Check(spirant_event_json(id, out found));
            return found.ToString();
        }

        public Emitter Emitter(string name = null)
        {
            Emitter found;
            Check(spirant_emitter(id, Scratch.Only(name), out found));
            return found;
        }

        public Variable Variable(string name)
        {
            Variable found;
            Check(spirant_variable(id, Scratch.Only(name), out found));
            return found;
        }

        public Reading Get(Emitter emitter, Variable variable)
        {
            Reading found;
            Check(spirant_get(id, emitter, variable, &found));
            return found;
        }

        public Bus Bus(string name)
        {
            Bus found;
            Check(spirant_bus(id, Scratch.Only(name), out found));
            return found;
        }

        public Voice StartScene(string scene)
        {
            Voice found;
            Check(spirant_start_scene(id, Scratch.Only(scene), out found));
            return found;
        }

        public bool IsRunning(Voice voice)
        {
            byte found;
            Check(spirant_is_running(id, voice, out found));
            return found != 0;
        }

        public Level AddBank(Bank bank)
        {
            Level found;
            Check(spirant_add_bank(id, bank.id, out found));
            return found;
        }

        public string Translate(string key)
        {
            Text found;
            Check(spirant_text(id, Scratch.Only(key), out found));
            return found.ToString();
        }

        public ulong Frame()
        {
            ulong found;
            Check(spirant_frame(id, out found));
            return found;
        }

        public double SecondsUntilHeard(ulong frame)
        {
            double found;
            Check(spirant_seconds_until_heard(id, frame, out found));
            return found;
        }

        public ulong Status(string name)
        {
            ulong found;
            Check(spirant_status(id, Scratch.Only(name), out found));
            return found;
        }
    }
}
