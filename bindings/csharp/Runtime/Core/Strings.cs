using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Spirant
{
    /// <summary>
    /// Reads the library's strings. Each distinct string is made only once, so that a tick of the
    /// game makes no garbage.
    /// </summary>
    sealed unsafe class StringCache
    {
        const int MaxEntries = 1 << 15;
        // These are the constants of the 64-bit FNV-1a hash.
        const ulong HashBasis = 14695981039346656037, HashPrime = 1099511628211;

        readonly Dictionary<ulong, string> byHash = new Dictionary<ulong, string>();

        /// <summary>Makes a new string, without the cache.</summary>
        public static string Read(IntPtr text)
        {
            if (text == IntPtr.Zero) return "";
            var bytes = (byte*)text;
            int length = 0;
            while (bytes[length] != 0) length++;
            return length == 0 ? "" : Encoding.UTF8.GetString(bytes, length);
        }

        public string Intern(IntPtr text)
        {
            var bytes = (byte*)text;
            if (bytes == null || *bytes == 0) return "";
            ulong hash = HashBasis;
            int length = 0;
            for (; bytes[length] != 0; length++)
                hash = unchecked((hash ^ bytes[length]) * HashPrime);

            // A cached string is encoded again to be compared, so it must fit in the buffer.
            if (length > Utf8Buffer.Capacity / 4) return Read(text);
            string known;
            byHash.TryGetValue(hash, out known);
            if (known != null && AreEqual(bytes, (byte*)Utf8Buffer.First(known))) return known;

            if (byHash.Count == MaxEntries) byHash.Clear();
            string made = Read(text);
            byHash[hash] = made;
            return made;
        }

        static bool AreEqual(byte* one, byte* other)
        {
            for (int index = 0; one[index] == other[index]; index++)
                if (one[index] == 0) return true;
            return false;
        }
    }

    /// <summary>Holds the strings of one call to the library. Each thread has its own.</summary>
    sealed unsafe class Utf8Buffer
    {
        public const int Capacity = 1 << 16;

        [ThreadStatic] static Utf8Buffer own;
        readonly IntPtr bytes = Marshal.AllocHGlobal(Capacity);
        int used;

        ~Utf8Buffer() { Marshal.FreeHGlobal(bytes); }

        /// <summary>Begins a call, and overwrites the strings of the previous one.</summary>
        public static void Clear()
        {
            own = own ?? new Utf8Buffer();
            own.used = 0;
        }

        /// <summary>Begins a call, and encodes its first string.</summary>
        public static IntPtr First(string text)
        {
            Clear();
            return Next(text);
        }

        /// <summary>Encodes a further string of the call. Null becomes a null pointer.</summary>
        public static IntPtr Next(string text)
        {
            if (text == null) return IntPtr.Zero;
            int room = Capacity - own.used;
            if (text.IndexOf('\0') >= 0 || Encoding.UTF8.GetByteCount(text) >= room)
                throw new ArgumentException("A name holds a zero, or is too long.");

            byte* start = (byte*)own.bytes + own.used;
            int length;
            fixed (char* letters = text)
                length = Encoding.UTF8.GetBytes(letters, text.Length, start, room);
            start[length] = 0;
            own.used += length + 1;
            return (IntPtr)start;
        }
    }
}
