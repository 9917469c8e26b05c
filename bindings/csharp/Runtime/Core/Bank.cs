using System;
using static Spirant.Native;
using static Spirant.SpirantException;

namespace Spirant
{
    /// <summary>Compiled scripts and their audio. Engines that have it keep it after it is disposed.</summary>
    public sealed class Bank : IDisposable
    {
        uint id;

        Bank() { }

        internal static uint IdOf(Bank bank)
        {
            if (bank == null) throw new ArgumentNullException(nameof(bank));
            if (bank.id == 0) throw new ObjectDisposedException(nameof(Bank));
            return bank.id;
        }

        /// <summary>From a .scr file or a project folder.</summary>
        public static Bank Compile(string path)
        {
            var bank = new Bank();
            Check(spirant_bank_compile(Scratch.Only(path), out bank.id));
            return bank;
        }

        /// <summary>From a file that `spirant build` wrote.</summary>
        public static Bank Load(string path)
        {
            var bank = new Bank();
            Check(spirant_bank_load(Scratch.Only(path), out bank.id));
            return bank;
        }

        public static Bank Load(string name, byte[] bytes)
        {
            if (bytes == null) throw new ArgumentNullException(nameof(bytes));
            var bank = new Bank();
            Check(spirant_bank_load_from_memory(Scratch.Only(name), bytes, (IntPtr)bytes.Length, out bank.id));
            return bank;
        }

        public void Dispose()
        {
            spirant_bank_release(id);
            id = 0;
        }
    }
}
