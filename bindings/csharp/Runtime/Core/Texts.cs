using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Spirant
{
    /// <summary>Text that the engine lends until its next event or Get. Only ToString makes garbage.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Text
    {
        readonly IntPtr bytes;

        internal Text(IntPtr bytes) { this.bytes = bytes; }

        public bool Is(string text)
        {
            byte* own = (byte*)bytes, other = (byte*)Scratch.Only(text);
            if (own == null || other == null) return own == other;
            for (; *own == *other; own++, other++)
                if (*own == 0) return true;
            return false;
        }

        public override string ToString()
        {
            int length = 0;
            while (bytes != IntPtr.Zero && ((byte*)bytes)[length] != 0) length++;
            return length == 0 ? "" : Encoding.UTF8.GetString((byte*)bytes, length);
        }
    }

    /// <summary>This thread's strings on their way to the library.</summary>
    sealed unsafe class Scratch
    {
        const int Room = 1 << 16;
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
