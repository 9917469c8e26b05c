using System;
using System.Runtime.InteropServices;

namespace Spirant
{
    public enum ValueKind : uint { None, Bool, Int, Number, Name, Emitter }

    /// <summary>What the engine gives. Times are in seconds, gains in decibels and pitches in semitones.</summary>
    public struct Reading
    {
        public ValueKind Kind;
        public long Integer;
        public double Number;
        public string Name;
        public Emitter Emitter;

        public bool Truth => Integer != 0;
    }

    /// <summary>What the engine is given: a bool, a number, a name or an emitter. The default is none.</summary>
    public struct Value
    {
        NativeValue plain;
        string name;

        static Value Of(NativeValue plain) => new Value { plain = plain };

        public static implicit operator Value(bool truth) => Of(new NativeValue { Kind = ValueKind.Bool, Integer = truth ? 1 : 0 });
        public static implicit operator Value(long whole) => Of(new NativeValue { Kind = ValueKind.Int, Integer = whole });
        public static implicit operator Value(double number) => Of(new NativeValue { Kind = ValueKind.Number, Number = number });
        public static implicit operator Value(Emitter emitter) => Of(new NativeValue { Kind = ValueKind.Emitter, Emitter = emitter });
        public static implicit operator Value(string name) => new Value { name = name };

        internal NativeValue ToNative() =>
            name == null ? plain : new NativeValue { Kind = ValueKind.Name, Name = Scratch.Also(name) };
    }

    /// <summary>Of a sound: a plain value goes by its place. The default is left out.</summary>
    public struct Argument
    {
        internal readonly string Name;
        internal readonly Value Value;
        internal readonly bool IsGiven;

        public Argument(string name, Value value) { Name = name; Value = value; IsGiven = true; }

        public static implicit operator Argument(bool truth) => new Argument(null, truth);
        public static implicit operator Argument(long whole) => new Argument(null, whole);
        public static implicit operator Argument(double number) => new Argument(null, number);
        public static implicit operator Argument(Emitter emitter) => new Argument(null, emitter);
        public static implicit operator Argument(string name) => new Argument(null, name);
    }

    [StructLayout(LayoutKind.Sequential)]
    struct NativeValue
    {
        public ValueKind Kind;
        public long Integer;
        public double Number;
        public IntPtr Name;
        public Emitter Emitter;

        public Reading Read(Texts texts) =>
            new Reading { Kind = Kind, Integer = Integer, Number = Number, Name = texts.Known(Name), Emitter = Emitter };
    }

    [StructLayout(LayoutKind.Sequential)]
    struct NativeArgument
    {
        public IntPtr Name;
        public NativeValue Value;
    }
}
