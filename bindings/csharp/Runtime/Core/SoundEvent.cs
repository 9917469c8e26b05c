using System;
using System.Runtime.InteropServices;

namespace Spirant
{
    /// <summary>spirant.h says which fields each kind fills.</summary>
    public enum EventKind
    {
        Other, Play, Command, Cue, CueCancel, Subtitle, SubtitleEnd, Interrupt, Resume, End, Fault, Reload, Lost, Device,
    }

    /// <summary>To read a command's arguments after the engine's next event, hold what Keep gives.</summary>
    public struct SoundEvent
    {
        public EventKind Kind;
        public ulong Frame;
        public double SecondsUntilHeard;
        public Emitter Emitter;
        public Voice Voice;
        public string EmitterName, Sound, Name, ShortName, Text, File;
        public ulong Id, Due, Frames, Count;
        public uint Line;
        public bool Flag;
        internal CommandArguments arguments;
        internal ulong turn;

        public bool IsCommand(string name) => Kind == EventKind.Command && (Name == name || ShortName == name);

        /// <summary>A command's argument.</summary>
        public Reading this[string parameter]
        {
            get
            {
                if (!Has(parameter)) throw new ArgumentException($"`{Name}` has no parameter `{parameter}`.");
                return arguments.Values[arguments.IndexOf(parameter)];
            }
        }

        public bool Has(string parameter) => Kind == EventKind.Command && Own().IndexOf(parameter) >= 0;

        /// <summary>A copy with arguments of its own. For a command it makes garbage.</summary>
        public SoundEvent Keep()
        {
            var kept = this;
            if (Kind == EventKind.Command) kept.arguments = Own().Copy();
            return kept;
        }

        CommandArguments Own()
        {
            if (arguments == null || arguments.Turn != turn)
                throw new InvalidOperationException("A later event has taken its arguments; hold what Keep gives.");
            return arguments;
        }
    }

    /// <summary>An engine fills the same one for each event.</summary>
    sealed class CommandArguments
    {
        public ulong Turn;
        public int Count;
        public string[] Names = new string[0];
        public Reading[] Values = new Reading[0];

        public int IndexOf(string parameter) => Array.IndexOf(Names, parameter, 0, Count);

        public CommandArguments Copy() =>
            new CommandArguments { Turn = Turn, Count = Count, Names = (string[])Names.Clone(), Values = (Reading[])Values.Clone() };

        public unsafe void Fill(NativeArgument* given, int count, Texts texts)
        {
            Turn++;
            Count = count;
            if (Names.Length < count)
            {
                Names = new string[count];
                Values = new Reading[count];
            }
            for (int index = 0; index < count; index++)
            {
                Names[index] = texts.Known(given[index].Name);
                Values[index] = given[index].Value.Read(texts);
            }
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    unsafe struct NativeEvent
    {
        public uint Size;
        public EventKind Kind;
        public ulong Frame;
        public double SecondsUntilHeard;
        public Emitter Emitter;
        public Voice Voice;
        public IntPtr EmitterName, Sound, Name, ShortName, Text, File, Arguments, ArgumentCount;
        public ulong Id, Due, Frames, Count;
        public uint Line;
        public byte Flag;

        public SoundEvent Read(Texts texts, CommandArguments arguments)
        {
            arguments.Fill((NativeArgument*)Arguments, (int)ArgumentCount, texts);
            return new SoundEvent
            {
                Kind = Kind, Frame = Frame, SecondsUntilHeard = SecondsUntilHeard, Emitter = Emitter, Voice = Voice,
                EmitterName = texts.Known(EmitterName), Sound = texts.Known(Sound), Name = texts.Known(Name),
                ShortName = texts.Known(ShortName), Text = texts.Known(Text), File = texts.Known(File),
                Id = Id, Due = Due, Frames = Frames, Count = Count, Line = Line, Flag = Flag != 0,
                arguments = arguments, turn = arguments.Turn,
            };
        }
    }
}
