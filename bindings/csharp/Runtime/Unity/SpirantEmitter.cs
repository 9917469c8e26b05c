using System;
using UnityEngine;

namespace Spirant.Unity
{
    /// <summary>An emitter that follows its transform while it is enabled.</summary>
    [DefaultExecutionOrder(-999)]
    public sealed class SpirantEmitter : MonoBehaviour
    {
        [Tooltip("Started when it is enabled.")]
        public string sound = "";

        public Emitter Emitter { get; private set; }

        /// <summary>The events of its voices.</summary>
        public event Action<SoundEvent> Heard;

        Vector3 before;

        public Voice Play(string name, Argument first = default(Argument), Argument second = default(Argument)) =>
            SpirantListener.Engine.Start(Emitter, name, first, second);

        public void Set(Variable variable, Value value) => SpirantListener.Engine.Set(Emitter, variable, value);

        void OnEnable()
        {
            if (SpirantListener.Engine == null) throw new InvalidOperationException("The scene has no SpirantListener.");
            Emitter = SpirantListener.Engine.Emitter();
            SpirantListener.Emitters[Emitter] = this;
            before = transform.position;
            Follow();
            if (sound != "") Play(sound);
        }

        void OnDisable()
        {
            if (SpirantListener.Emitters.Remove(Emitter)) SpirantListener.Engine.Remove(Emitter);
        }

        internal void Follow() => SpirantListener.Engine.Place(Emitter, SpirantListener.PlacementOf(transform, ref before));

        internal void Tell(SoundEvent next) => Heard?.Invoke(next);
    }
}
