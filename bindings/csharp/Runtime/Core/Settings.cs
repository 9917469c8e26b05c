using System;
using System.Runtime.InteropServices;

namespace Spirant
{
    public enum Quality : uint { High, Fast }

    public enum Layout : uint { Stereo, Mono, Surround51, Surround71 }

    /// <summary>Whatever is left at 0 or null has the default that spirant.h gives.</summary>
    public sealed class Settings
    {
        public uint Rate, BufferFrames;
        public ulong Seed;
        public string Device, Capture;
        public Quality Quality;
        public Layout Layout;
        public bool Offline;
        public uint Emitters, Voices, AudibleTakes, Streams, Events, StartsPerUpdate, TimedUpdates, Instructions;

        internal unsafe NativeSettings ToNative() => new NativeSettings
        {
            Size = (uint)sizeof(NativeSettings), Rate = Rate, Seed = Seed, Device = Scratch.Only(Device),
            Capture = Scratch.Also(Capture), Quality = Quality, Layout = Layout, BufferFrames = BufferFrames,
            Offline = Offline ? 1u : 0u, Emitters = Emitters, Voices = Voices, AudibleTakes = AudibleTakes,
            Streams = Streams, Events = Events, StartsPerUpdate = StartsPerUpdate, TimedUpdates = TimedUpdates,
            Instructions = Instructions,
        };
    }

    [StructLayout(LayoutKind.Sequential)]
    struct NativeSettings
    {
        public uint Size, Rate;
        public ulong Seed;
        public IntPtr Device, Capture;
        public Quality Quality;
        public Layout Layout;
        public uint BufferFrames, Offline;
        public uint Emitters, Voices, AudibleTakes, Streams, Events, StartsPerUpdate, TimedUpdates, Instructions;
    }
}
