// Declares as much of Unity's interface as the components use, so that they can be compiled without
// Unity. Nothing here runs.
using System;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public Transform transform;
        public T GetComponent<T>() => default(T);
    }

    public class Transform { public Vector3 position, forward, up; }

    public struct Vector3
    {
        public float x, y, z;
        public static Vector3 zero;
        public static Vector3 operator -(Vector3 left, Vector3 right) => zero;
        public static Vector3 operator /(Vector3 vector, float divisor) => zero;
    }

    public static class Application
    {
        public static string streamingAssetsPath;
        public static bool isEditor;
    }
    public static class Debug
    {
        public static void Log(object text) { }
        public static void LogError(object text) { }
    }
    public static class Input { public static bool GetKey(KeyCode key) => false; }
    public static class Time { public static float deltaTime; }
    public enum KeyCode { Space }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }

    // Spirant must not have these names too.
    public class Event { }
    public struct Pose { }
}
