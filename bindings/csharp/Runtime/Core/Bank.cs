using System;
using static Spirant.Native;
using static Spirant.SpirantException;

namespace Spirant
{
    /// <summary>
    /// Compiled scripts and their audio. Engines that use a bank keep it after it is disposed.
    /// </summary>
    public sealed unsafe class Bank : IDisposable
    {
        uint id;

        Bank(uint id) { this.id = id; }

        internal static uint IdOf(Bank bank)
        {
            if (bank == null) throw new ArgumentNullException(nameof(bank));
            if (bank.id == 0) throw new ObjectDisposedException(nameof(Bank));
            return bank.id;
        }

        /// <summary>Compiles a .scr file or a project folder.</summary>
        public static Bank Compile(string path)
        {
            uint id;
            Check(spirant_bank_compile(Utf8Buffer.First(path), &id));
            return new Bank(id);
        }

        /// <summary>Loads a file that `spirant build` wrote.</summary>
        public static Bank Load(string path)
        {
            uint id;
            Check(spirant_bank_load(Utf8Buffer.First(path), &id));
            return new Bank(id);
        }

        /// <summary>Loads a built bank from memory. Error messages call it `name`.</summary>
        public static Bank Load(string name, byte[] bytes)
        {
            if (bytes == null) throw new ArgumentNullException(nameof(bytes));
            uint id;
            var count = (UIntPtr)bytes.Length;
            fixed (byte* first = bytes)
                Check(spirant_bank_load_from_memory(Utf8Buffer.First(name), first, count, &id));
            return new Bank(id);
        }

        /// <summary>
        /// Opens a bank by its index, without reading its streamed audio. spirant.h describes the
        /// options, under SpirantOpenOptions.
        /// </summary>
        public static Bank Open(
            BankSource source,
            string language = null,
            bool oneLanguage = false,
            bool checkStreams = false)
        {
            var native = BankSource.Lend(source);
            var options = new NativeOpenOptions
            {
                Size = (uint)sizeof(NativeOpenOptions),
                OneLanguage = oneLanguage ? 1u : 0u,
                CheckStreams = checkStreams ? 1u : 0u,
                Language = Utf8Buffer.Next(language),
            };
            uint id;
            Check(spirant_bank_open(&native, &options, &id));
            return new Bank(id);
        }

        public void Dispose()
        {
            spirant_bank_release(id);
            id = 0;
        }
    }
}
