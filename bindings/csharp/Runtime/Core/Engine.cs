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
        // What the library lends is read under its lock, before another thread's call can take that back.
        readonly Texts texts = new Texts();
        readonly CommandArguments commandArguments = new CommandArguments();

        Engine() { }

        uint Id
        {
            get
            {
                if (id == 0) throw new ObjectDisposedException(nameof(Engine));
                return id;
            }
        }

        public static string Version => Texts.Read(spirant_version());

        /// <summary>It plays on a sound device.</summary>
        public static Engine Open(Bank bank, Settings settings = null)
        {
            var engine = new Engine();
            var native = (settings ?? new Settings()).ToNative();
            Check(spirant_engine_open(Bank.IdOf(bank), ref native, out engine.id));
            return engine;
        }

        /// <summary>Its audio is pulled with Render.</summary>
        public static Engine Detached(Bank bank, Settings settings = null)
        {
            var engine = new Engine();
            var native = (settings ?? new Settings()).ToNative();
            Check(spirant_engine_detached(Bank.IdOf(bank), ref native, out engine.id, out engine.renderer));
            engine.channels = new[] { 2, 1, 6, 8 }[(int)native.Layout];
            return engine;
        }

        /// <summary>Each sound device's name and id.</summary>
        public static List<KeyValuePair<string, string>> Devices()
        {
            var devices = new List<KeyValuePair<string, string>>();
            IntPtr name, id;
            while (spirant_device((uint)devices.Count, out name, out id) == Result.Ok)
                devices.Add(new KeyValuePair<string, string>(Texts.Read(name), Texts.Read(id)));
            return devices;
        }

        public void Dispose()
        {
            lock (texts) spirant_engine_destroy(id);
            id = 0;
            spirant_renderer_destroy(renderer);
        }

        /// <summary>For the audio callback, so it never throws. False, with silence, unless it is detached and not disposed.</summary>
        public bool Render(float[] samples)
        {
            if (samples == null) return false;
            fixed (float* first = samples)
                if (spirant_render(renderer, first, (uint)(samples.Length / channels)) == Result.Ok) return true;
            Array.Clear(samples, 0, samples.Length);
            return false;
        }

        public bool SetLatency(double seconds) => spirant_set_latency(renderer, seconds) == Result.Ok;

        public void Update() => Check(spirant_update(Id));
        public void UpdateAt(ulong frame) => Check(spirant_update_at(Id, frame));
        public void Watch() => Check(spirant_watch(Id));

        /// <summary>Lets Studio attach. Leave it out of what players get.</summary>
        public void Link(string address = null, string secret = null) =>
            Check(spirant_link(Id, Scratch.Only(address), Scratch.Also(secret)));

        public void Unlink() => Check(spirant_unlink(Id));

        /// <summary>One device event follows.</summary>
        public void SwitchDevice(string device) => Check(spirant_switch_device(Id, Scratch.Only(device)));
        public void Reload(Bank bank) => Check(spirant_reload(Id, Bank.IdOf(bank)));
        public void DropBank(Level level) => Check(spirant_drop_bank(Id, level));
        public void EndCapture() => Check(spirant_end_capture(Id));
        public void Remove(Emitter emitter) => Check(spirant_remove(Id, emitter));
        public void Transfer(Emitter source, Emitter target) => Check(spirant_transfer(Id, source, target));
        public void SetGlobal(Variable variable, Value value) => Set(default(Emitter), variable, value);
        public Reading GetGlobal(Variable variable) => Get(default(Emitter), variable);
        public void StopSound(Emitter emitter, string sound, double fade = -1) =>
            Check(spirant_stop_sound(Id, emitter, Scratch.Only(sound), fade));
        public void Restart(Voice voice) => Check(spirant_restart(Id, voice));
        public void SetLanguage(string code) => Check(spirant_set_language(Id, Scratch.Only(code)));
        public void Place(Emitter emitter, Placement placement) => Check(spirant_place(Id, emitter, ref placement));
        public void PlaceListener(Placement placement) => Check(spirant_place_listener(Id, ref placement));
        public void Favour(Emitter emitter, bool isFavoured) => Check(spirant_favour(Id, emitter, (byte)(isFavoured ? 1 : 0)));
        public void Pause(Bus bus) => Check(spirant_pause(Id, bus));
        public void Resume(Bus bus) => Check(spirant_resume(Id, bus));
        public void Meter(Bus bus, out float peak, out float rms) => Check(spirant_meter(Id, bus, out peak, out rms));

        /// <summary>False for a voice that is known to have ended, and for the default.</summary>
        public bool Stop(Voice voice, double fade = -1)
        {
            var result = spirant_stop(Id, voice, fade);
            if (result == Result.BadHandle && (voice.engine == id || voice == default(Voice))) return false;
            Check(result);
            return true;
        }

        public void Set(Emitter emitter, Variable variable, Value value)
        {
            Scratch.Only(null);
            var native = value.ToNative();
            Check(spirant_set(Id, emitter, variable, &native));
        }

        public Voice Start(Emitter emitter, string sound, Argument first = default(Argument),
            Argument second = default(Argument), Argument third = default(Argument), Argument fourth = default(Argument))
        {
            var native = stackalloc NativeArgument[4];
            IntPtr name = Scratch.Only(sound);
            int count = Add(native, Add(native, Add(native, Add(native, 0, 0, first), 1, second), 2, third), 3, fourth);
            Voice voice;
            Check(spirant_start(Id, emitter, name, native, (IntPtr)count, out voice));
            return voice;
        }

        /// <summary>For more than four arguments.</summary>
        public Voice Start(Emitter emitter, string sound, Argument[] arguments)
        {
            if (arguments == null) throw new ArgumentNullException(nameof(arguments));
            if (arguments.Length > MostArguments) throw new ArgumentException("There are too many arguments.");
            var native = stackalloc NativeArgument[MostArguments];
            IntPtr name = Scratch.Only(sound);
            int count = 0;
            for (int place = 0; place < arguments.Length; place++) count = Add(native, count, place, arguments[place]);
            Voice voice;
            Check(spirant_start(Id, emitter, name, native, (IntPtr)count, out voice));
            return voice;
        }

        static int Add(NativeArgument* native, int count, int place, Argument argument)
        {
            if (!argument.IsGiven) return count;
            if (argument.Name == null && count != place)
                throw new ArgumentException("An argument that follows a gap needs its parameter's name.");
            native[count] = new NativeArgument { Name = Scratch.Also(argument.Name), Value = argument.Value.ToNative() };
            return count + 1;
        }

        public bool NextEvent(out SoundEvent next)
        {
            var polled = new NativeEvent { Size = (uint)sizeof(NativeEvent) };
            lock (texts)
            {
                var result = spirant_next_event(Id, &polled);
                Check(result);
                next = result == Result.Ok ? polled.Read(texts, commandArguments) : default(SoundEvent);
                return result == Result.Ok;
            }
        }

        public string EventJson()
        {
            IntPtr found;
            lock (texts)
            {
                Check(spirant_event_json(Id, out found));
                return Texts.Read(found);
            }
        }

        public Emitter Emitter(string name = null)
        {
            Emitter found;
            Check(spirant_emitter(Id, Scratch.Only(name), out found));
            return found;
        }

        public Variable Variable(string name)
        {
            Variable found;
            Check(spirant_variable(Id, Scratch.Only(name), out found));
            return found;
        }

        public Reading Get(Emitter emitter, Variable variable)
        {
            NativeValue found;
            lock (texts)
            {
                Check(spirant_get(Id, emitter, variable, &found));
                return found.Read(texts);
            }
        }

        public Bus Bus(string name)
        {
            Bus found;
            Check(spirant_bus(Id, Scratch.Only(name), out found));
            return found;
        }

        public Voice StartScene(string scene)
        {
            Voice found;
            Check(spirant_start_scene(Id, Scratch.Only(scene), out found));
            return found;
        }

        public bool IsRunning(Voice voice)
        {
            byte found;
            if (voice == default(Voice)) return false;
            Check(spirant_is_running(Id, voice, out found));
            return found != 0;
        }

        public Level AddBank(Bank bank)
        {
            Level found;
            Check(spirant_add_bank(Id, Bank.IdOf(bank), out found));
            return found;
        }

        public string Text(string key)
        {
            IntPtr found;
            lock (texts)
            {
                Check(spirant_text(Id, Scratch.Only(key), out found));
                return texts.Known(found);
            }
        }

        public ulong Frame()
        {
            ulong found;
            Check(spirant_frame(Id, out found));
            return found;
        }

        public double SecondsUntilHeard(ulong frame)
        {
            double found;
            Check(spirant_seconds_until_heard(Id, frame, out found));
            return found;
        }

        public ulong Status(string name)
        {
            ulong found;
            Check(spirant_status(Id, Scratch.Only(name), out found));
            return found;
        }
    }
}
