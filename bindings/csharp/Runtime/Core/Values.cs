namespace Spirant
{
    /// <summary>
    /// A value that the engine returns. Times are in seconds, gains in decibels and pitches in
    /// semitones.
    /// </summary>
    public struct Reading
    {
        public ValueKind Kind;
        public long Integer;
        public double Number;
        public string Name;
        public Emitter Emitter;

        public bool Truth => Integer != 0;
    }

    /// <summary>
    /// A value to give the engine: a bool, a number, a name or an emitter. The default is `none`.
    /// </summary>
    public struct Value
    {
        NativeValue plain;
        string name;

        static Value Of(NativeValue plain) => new Value { plain = plain };

        public static implicit operator Value(bool truth) =>
            Of(new NativeValue { Kind = (uint)ValueKind.Bool, Integer = truth ? 1 : 0 });
        public static implicit operator Value(long whole) =>
            Of(new NativeValue { Kind = (uint)ValueKind.Int, Integer = whole });
        public static implicit operator Value(double number) =>
            Of(new NativeValue { Kind = (uint)ValueKind.Number, Number = number });
        public static implicit operator Value(Emitter emitter) =>
            Of(new NativeValue { Kind = (uint)ValueKind.Emitter, Emitter = emitter });
        public static implicit operator Value(string name) => new Value { name = name };

        internal NativeValue ToNative()
        {
            if (name == null) return plain;
            return new NativeValue { Kind = (uint)ValueKind.Name, Name = Utf8Buffer.Next(name) };
        }
    }

    /// <summary>
    /// An argument of a sound. A plain value converts to an argument that is passed by its
    /// position. The default stands for an argument that is left out.
    /// </summary>
    public struct Argument
    {
        internal readonly string Name;
        internal readonly Value Value;
        internal readonly bool IsGiven;

        public Argument(string name, Value value)
        {
            Name = name;
            Value = value;
            IsGiven = true;
        }

        public static implicit operator Argument(bool truth) => new Argument(null, truth);
        public static implicit operator Argument(long whole) => new Argument(null, whole);
        public static implicit operator Argument(double number) => new Argument(null, number);
        public static implicit operator Argument(Emitter emitter) => new Argument(null, emitter);
        public static implicit operator Argument(string name) => new Argument(null, name);
    }

    partial struct NativeValue
    {
        public Reading Read(StringCache strings) => new Reading
        {
            Kind = (ValueKind)Kind,
            Integer = Integer,
            Number = Number,
            Name = strings.Intern(Name),
            Emitter = Emitter,
        };
    }
}
