using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Spirant
{
    /// <summary>The library's strings, each made once so that a frame makes no garbage.</summary>
    sealed unsafe class Texts
    {
        const int MostKnown = 1 << 15;
        readonly Dictionary<ulong, string> known = new Dictionary<ulong, string>();

        public static string Read(IntPtr text)
        {
            int length = 0;
            while (text != IntPtr.Zero && ((byte*)text)[length] != 0) length++;
            return length == 0 ? "" : Encoding.UTF8.GetString((byte*)text, length);
        }

        public string Known(IntPtr text)
        {
            if (text == IntPtr.Zero || *(byte*)text == 0) return "";
            ulong hash = 14695981039346656037;
            int length = 0;
            for (; ((byte*)text)[length] != 0; length++) hash = unchecked((hash ^ ((byte*)text)[length]) * 1099511628211);
            if (length > Scratch.Room / 4) return Read(text);
            string found;
            if (known.TryGetValue(hash, out found) && AreAlike((byte*)text, (byte*)Scratch.Only(found))) return found;
            if (known.Count == MostKnown) known.Clear();
            return known[hash] = Read(text);
        }

        static bool AreAlike(byte* one, byte* other)
        {
            for (; *one == *other; one++, other++)
                if (*one == 0) return true;
            return false;
        }
    }

    /// <summary>This thread's strings on their way to the library.</summary>
    sealed unsafe class Scratch
    {
        public const int Room = 1 << 16;
        [ThreadStatic] static Scratch own;
        readonly IntPtr bytes = Marshal.AllocHGlobal(Room);
        int used;

        ~Scratch() { Marshal.FreeHGlobal(bytes); }

        /// <summary>Forgets the earlier ones.</summary>
        public static IntPtr Only(string text)
        {
            own = own ?? new Scratch();
            own.used = 0;
            return Also(text);
        }

        public static IntPtr Also(string text)
        {
            if (text == null) return IntPtr.Zero;
            if (text.IndexOf('\0') >= 0 || Encoding.UTF8.GetByteCount(text) >= Room - own.used)
                throw new ArgumentException("A name holds a zero, or is too long.");
            byte* start = (byte*)own.bytes + own.used;
            fixed (char* letters = text)
                own.used += Encoding.UTF8.GetBytes(letters, text.Length, start, Room - own.used);
            ((byte*)own.bytes)[own.used++] = 0;
            return (IntPtr)start;
        }
    }
}
