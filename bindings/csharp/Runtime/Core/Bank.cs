using System;
using static Spirant.Native;
using static Spirant.SpirantException;

namespace Spirant
{
    /// <summary>Compiled scripts and their audio. Engines that have it keep it after it is disposed.</summary>
    public sealed class Bank : IDisposable
    {
        internal uint id;

        Bank() { }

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
            var bank = new Bank();
            Check(spirant_bank_load_from_memory(Scratch.Only(name), bytes, (IntPtr)bytes.Length, out bank.id));
            return bank;
        }

        public void Dispose() => spirant_bank_release(id);
    }
}
