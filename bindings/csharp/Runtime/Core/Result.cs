using System;

namespace Spirant
{
    /// <summary>
    /// A call was refused. It did nothing, and everything that is playing goes on.
    /// </summary>
    public sealed class SpirantException : Exception
    {
        public readonly Result Result;

        SpirantException(Result result, string message) : base(message)
        {
            Result = result;
        }

        internal static void Check(Result result)
        {
            if (result < 0)
                throw new SpirantException(result, StringCache.Read(Native.spirant_last_error()));
        }
    }
}
