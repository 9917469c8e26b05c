using System;
using System.Runtime.InteropServices;

namespace Spirant
{
    /// <summary>spirant.h says which fields each kind fills.</summary>
    public enum EventKind
    {
        Other, Play, Command, Cue, CueCancel, Subtitle, SubtitleEnd, Interrupt, Resume, End, Fault, Reload, Lost, Device,
    }

    /// <summary>Its texts and arguments last until the engine's next event is asked for.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Event
    {
        internal uint size;
        public EventKind Kind;
        public ulong Frame;
        public double SecondsUntilHeard;
        public Emitter Emitter;
        public Voice Voice;
        public Text EmitterName, Sound, Name, ShortName, Text, File;
        internal IntPtr arguments, argumentCount;
        public ulong Id, Due, Frames, Count;
        public uint Line;
        internal byte flag;

        public bool Flag => flag != 0;

        public bool IsCommand(string name) => Kind == EventKind.Command && (Name.Is(name) || ShortName.Is(name));

        /// <summary>A command's argument, or none.</summary>
        public Reading this[string parameter]
        {
            get
            {
                var all = (NativeArgument*)arguments;
                for (int index = 0; index < (int)argumentCount; index++)
                    if (all[index].Name.Is(parameter)) return all[index].Value;
                return default(Reading);
            }
        }
    }
}
