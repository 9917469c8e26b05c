using System;
using UnityEngine;

namespace Spirant.Unity
{
    /// <summary>An emitter that follows its transform while it is enabled.</summary>
    [DefaultExecutionOrder(-999)]
    public sealed class SpirantEmitter : MonoBehaviour
    {
        [Tooltip("A sound that is started whenever this component is enabled.")]
        public string sound = "";

        public Emitter Emitter { get; private set; }

        /// <summary>Raised for each event of this emitter's voices.</summary>
        public event Action<SoundEvent> Heard;

        Vector3 lastPosition;

        public Voice Play(
            string name,
            Argument first = default(Argument),
            Argument second = default(Argument)) =>
            SpirantListener.Engine.Start(Emitter, name, first, second);

        public void Set(Variable variable, Value value) =>
            SpirantListener.Engine.Set(Emitter, variable, value);

        void OnEnable()
        {
            if (SpirantListener.Engine == null)
                throw new InvalidOperationException("The scene has no SpirantListener.");
            Emitter = SpirantListener.Engine.Emitter();
            SpirantListener.Emitters[Emitter] = this;
            lastPosition = transform.position;
            Follow();
            if (sound != "") Play(sound);
        }

        void OnDisable()
        {
            bool wasRegistered = SpirantListener.Emitters.Remove(Emitter);
            if (wasRegistered) SpirantListener.Engine.Remove(Emitter);
        }

        internal void Follow()
        {
            var placement = SpirantListener.PlacementOf(transform, ref lastPosition);
            SpirantListener.Engine.Place(Emitter, placement);
        }

        internal void Raise(SoundEvent next) => Heard?.Invoke(next);
    }
}
