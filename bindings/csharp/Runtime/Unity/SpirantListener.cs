using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;

namespace Spirant.Unity
{
    /// <summary>
    /// Owns the engine, and is where the world is heard from. Put one on the camera.
    /// </summary>
    [DefaultExecutionOrder(-1000)]
    public sealed class SpirantListener : MonoBehaviour
    {
        [Tooltip("A .bank, or a project folder, below StreamingAssets. "
            + "A folder is reloaded when it is saved.")]
        public string path = "audio";

        public static Engine Engine { get; private set; }

        /// <summary>Raised for every event, including those that an emitter raises too.</summary>
        public static event Action<SoundEvent> Heard;

        internal static readonly Dictionary<Emitter, SpirantEmitter> Emitters =
            new Dictionary<Emitter, SpirantEmitter>();
        Vector3 lastPosition;

        void Awake()
        {
            string full = Path.Combine(Application.streamingAssetsPath, path);
            bool isProject = Directory.Exists(full);
            using (var bank = isProject ? Bank.Compile(full) : Bank.Load(full))
                Engine = Engine.Open(bank);
            if (isProject) Engine.Watch();
            if (Application.isEditor) Engine.Link();
            lastPosition = transform.position;
        }

        void LateUpdate()
        {
            if (Engine == null) return;
            Engine.PlaceListener(PlacementOf(transform, ref lastPosition));
            foreach (var emitter in Emitters.Values) emitter.Follow();
            Engine.Update();
            SoundEvent next;
            while (Engine != null && Engine.NextEvent(out next))
            {
                if (next.Kind == EventKind.Fault)
                    Debug.LogError($"{next.File}:{next.Line}: {next.Text}");
                if (next.Kind == EventKind.Reload && !next.Flag) Debug.LogError(next.Text);
                SpirantEmitter emitter;
                if (Emitters.TryGetValue(next.Emitter, out emitter)) emitter.Raise(next);
                Heard?.Invoke(next);
            }
        }

        void OnDestroy()
        {
            Engine?.Dispose();
            Engine = null;
            Emitters.Clear();
        }

        internal static Placement PlacementOf(Transform source, ref Vector3 lastPosition)
        {
            Vector3 moved = source.position - lastPosition;
            Vector3 velocity = Time.deltaTime > 0 ? moved / Time.deltaTime : Vector3.zero;
            lastPosition = source.position;
            return new Placement
            {
                Position = Mirrored(source.position),
                Velocity = Mirrored(velocity),
                Forward = Mirrored(source.forward),
                Up = Mirrored(source.up),
            };
        }

        // Unity's axes are left-handed, and Spirant's are right-handed.
        static Vector Mirrored(Vector3 vector) => new Vector(vector.x, vector.y, -vector.z);
    }
}
