using System;
using System.Runtime.InteropServices;

// Native.cs declares the fields of the handles.
namespace Spirant
{
    public partial struct Emitter : IEquatable<Emitter>
    {
        public bool Equals(Emitter other) =>
            engine == other.engine && slot == other.slot && serial == other.serial;

        public override bool Equals(object other) => other is Emitter && Equals((Emitter)other);
        public override int GetHashCode() => (int)(slot * 31 + serial);
        public static bool operator ==(Emitter a, Emitter b) => a.Equals(b);
        public static bool operator !=(Emitter a, Emitter b) => !a.Equals(b);
    }

    public partial struct Voice : IEquatable<Voice>
    {
        public bool Equals(Voice other) =>
            engine == other.engine && slot == other.slot && serial == other.serial;

        public override bool Equals(object other) => other is Voice && Equals((Voice)other);
        public override int GetHashCode() => (int)(slot * 31 + serial);
        public static bool operator ==(Voice a, Voice b) => a.Equals(b);
        public static bool operator !=(Voice a, Voice b) => !a.Equals(b);
    }

    public partial struct Level : IEquatable<Level>
    {
        public bool Equals(Level other) => engine == other.engine && slot == other.slot;
        public override bool Equals(object other) => other is Level && Equals((Level)other);
        public override int GetHashCode() => (int)slot;
        public static bool operator ==(Level a, Level b) => a.Equals(b);
        public static bool operator !=(Level a, Level b) => !a.Equals(b);
    }

    /// <summary>A position, a velocity or a direction: right-handed, with y up.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vector
    {
        public float X, Y, Z;

        public Vector(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }
    }
}
