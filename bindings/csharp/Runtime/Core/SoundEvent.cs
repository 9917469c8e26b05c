using System;

namespace Spirant
{
    /// <summary>
    /// Something that happened in the engine. spirant.h says which fields each kind fills. A
    /// command's arguments are only valid until the engine's next event; to read them later, hold
    /// the copy that Keep returns.
    /// </summary>
    public struct SoundEvent
    {
        public EventKind Kind;
        public ulong Frame;
        public double SecondsUntilHeard;
        public Emitter Emitter;
        public Voice Voice;
        public Level Level;
        public string EmitterName, Sound, Name, ShortName, Text, File;
        public ulong Id, Due, Frames, Count;
        public ulong EmitterUserData, VoiceUserData;
        public uint Line;
        public bool Flag;
        internal CommandArguments arguments;
        internal ulong serial;

        /// <summary>Tells whether the event is the command of this name or short name.</summary>
        public bool IsCommand(string name) =>
            Kind == EventKind.Command && (Name == name || ShortName == name);

        /// <summary>Returns a command's argument by its parameter's name.</summary>
        public Reading this[string parameter]
        {
            get
            {
                if (!Has(parameter))
                    throw new ArgumentException($"`{Name}` has no parameter `{parameter}`.");
                return arguments.Values[arguments.IndexOf(parameter)];
            }
        }

        public bool Has(string parameter) =>
            Kind == EventKind.Command && ValidArguments().IndexOf(parameter) >= 0;

        /// <summary>
        /// Returns a copy that owns its arguments. For a command, this makes garbage.
        /// </summary>
        public SoundEvent Keep()
        {
            var kept = this;
            if (Kind == EventKind.Command) kept.arguments = ValidArguments().Copy();
            return kept;
        }

        CommandArguments ValidArguments()
        {
            if (arguments == null || arguments.Serial != serial)
                throw new InvalidOperationException(
                    "A later event has taken its arguments; hold what Keep gives.");
            return arguments;
        }
    }

    /// <summary>
    /// A command's arguments. An engine refills one of these for every event, to make no garbage.
    /// </summary>
    sealed class CommandArguments
    {
        /// <summary>Counts the refills, so that an older event can tell that it is stale.</summary>
        public ulong Serial;
        public int Count;
        public string[] Names = new string[0];
        public Reading[] Values = new Reading[0];

        public int IndexOf(string parameter) => Array.IndexOf(Names, parameter, 0, Count);

        public CommandArguments Copy() => new CommandArguments
        {
            Serial = Serial,
            Count = Count,
            Names = (string[])Names.Clone(),
            Values = (Reading[])Values.Clone(),
        };

        public unsafe void Fill(NativeArgument* given, int count, StringCache strings)
        {
            Serial++;
            Count = count;
            if (Names.Length < count)
            {
                Names = new string[count];
                Values = new Reading[count];
            }
            for (int index = 0; index < count; index++)
            {
                Names[index] = strings.Intern(given[index].Name);
                Values[index] = given[index].Value.Read(strings);
            }
        }
    }

    unsafe partial struct NativeEvent
    {
        public SoundEvent Read(StringCache strings, CommandArguments arguments)
        {
            arguments.Fill(Arguments, (int)ArgumentCount, strings);
            return new SoundEvent
            {
                Kind = Kind,
                Frame = Frame,
                SecondsUntilHeard = SecondsUntilHeard,
                Emitter = Emitter,
                Voice = Voice,
                Level = Level,
                EmitterUserData = EmitterUserData,
                VoiceUserData = VoiceUserData,
                EmitterName = strings.Intern(EmitterName),
                Sound = strings.Intern(Sound),
                Name = strings.Intern(Name),
                ShortName = strings.Intern(ShortName),
                Text = strings.Intern(Text),
                File = strings.Intern(File),
                Id = Id,
                Due = Due,
                Frames = Frames,
                Count = Count,
                Line = Line,
                Flag = Flag != 0,
                arguments = arguments,
                serial = arguments.Serial,
            };
        }
    }
}
