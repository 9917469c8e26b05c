using System;

namespace Spirant
{
    public enum Result
    {
        Ok = 0, NoMore = 1, BadArgument = -1, BadHandle = -2, UnknownName = -3, WrongValue = -4, Full = -5,
        BadBank = -6, NoDevice = -7, BadCapture = -8, Unsupported = -9, Busy = -10, Internal = -11, BadLink = -12,
    }

    /// <summary>The call did nothing, and all that is playing goes on.</summary>
    public sealed class SpirantException : Exception
    {
        public readonly Result Result;

        SpirantException(Result result, string message) : base(message) { Result = result; }

        internal static void Check(Result result)
        {
            if (result < 0) throw new SpirantException(result, Texts.Read(Native.spirant_last_error()));
        }
    }
}
