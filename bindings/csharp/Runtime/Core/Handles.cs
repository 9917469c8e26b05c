using System;
using System.Runtime.InteropServices;

namespace Spirant
{
    /// <summary>A thing in the game that makes sound. The default is none.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Emitter : IEquatable<Emitter>
    {
        internal uint engine;
        internal uint slot;
        internal ulong serial;

        public bool Equals(Emitter other) => engine == other.engine && slot == other.slot && serial == other.serial;
        public override bool Equals(object other) => other is Emitter && Equals((Emitter)other);
        public override int GetHashCode() => (int)(slot * 31 + serial);
        public static bool operator ==(Emitter a, Emitter b) => a.Equals(b);
        public static bool operator !=(Emitter a, Emitter b) => !a.Equals(b);
    }

    /// <summary>One running sound on one emitter.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Voice : IEquatable<Voice>
    {
        internal uint engine;
        internal uint slot;
        internal ulong serial;

        public bool Equals(Voice other) => engine == other.engine && slot == other.slot && serial == other.serial;
        public override bool Equals(object other) => other is Voice && Equals((Voice)other);
        public override int GetHashCode() => (int)(slot * 31 + serial);
        public static bool operator ==(Voice a, Voice b) => a.Equals(b);
        public static bool operator !=(Voice a, Voice b) => !a.Equals(b);
    }

    /// <summary>An input or state. It outlasts reloads.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Variable
    {
        internal uint engine;
        internal uint slot;
    }

    /// <summary>A bus of the mix.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Bus
    {
        internal uint engine;
        internal uint slot;
    }

    /// <summary>A level's bank, while it is in an engine.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Level
    {
        internal uint engine;
        internal uint slot;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Vector
    {
        public float X, Y, Z;

        public Vector(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    /// <summary>Metres, right-handed, with y up. A direction of all zeros stays as it was.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Placement
    {
        public Vector Position, Velocity, Forward, Up;
    }
}
