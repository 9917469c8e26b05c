// The run that `same_run.rs` makes from Rust, and then a check that a frame makes no garbage.
using System;
using Spirant;

static class Run
{
    static int Main(string[] arguments)
    {
        Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        using (var bank = Bank.Compile(arguments[0]))
        using (var engine = Engine.Detached(bank, new Settings { Seed = 7, Rate = 44100 }))
        {
            Emitter ann = engine.Emitter("åse"), other = engine.Emitter();
            Variable speed = engine.Variable("speed"), hurt = engine.Variable("hurt"), storm = engine.Variable("storm");
            var world = engine.Bus("world");
            var voice = engine.Start(ann, "walk", "usual", new Argument("friend", other));
            var samples = new float[2 * 735];
            double power = 0;
            for (int frame = 0; frame < 90; frame++)
            {
                engine.Set(ann, speed, frame / 4.0);
                engine.Place(ann, new Placement { Position = new Vector(frame, 0, -2) });
                engine.Set(ann, hurt, frame > 20);
                engine.SetGlobal(storm, frame / 10);
                if (frame == 30) engine.Set(ann, engine.Variable("tension"), "combat");
                if (frame == 40) engine.Pause(world);
                if (frame == 50) engine.Resume(world);
                if (frame == 55) engine.Reload(bank);
                if (frame == 60) engine.Remove(other);
                if (frame == 70) engine.Restart(voice);
                if (frame == 80) engine.Stop(voice, 0.05);
                engine.Update();
                engine.Render(samples);
                foreach (float sample in samples) power += (double)sample * sample;
                SoundEvent next;
                while (engine.NextEvent(out next))
                {
                    Console.WriteLine(engine.EventJson());
                    if (next.IsCommand("step"))
                        Console.WriteLine($"{next.EmitterName} {next.Name} {next["mood"].Name} {next["gust"].Integer}");
                }
            }
            Console.WriteLine($"{engine.Get(ann, engine.Variable("steps")).Integer} steps, power {(int)(power * 1000)}");

            try
            {
                engine.Start(ann, "wlak");
                return 2;
            }
            catch (SpirantException error) when (error.Result == Result.UnknownName && error.Message.Contains("`walk`")) { }

            long garbage = 0, heard = 0;
            for (int frame = 0; frame < 300; frame++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                engine.StopSound(ann, "walk");
                engine.Start(ann, "walk", new Argument("gap", 0.01));
                engine.Set(ann, speed, frame);
                engine.Set(ann, engine.Variable("tension"), "calm");
                engine.Place(ann, new Placement { Position = new Vector(1, 0, 0) });
                engine.Update();
                engine.Render(samples);
                SoundEvent next;
                while (engine.NextEvent(out next))
                    if (next.IsCommand("step") && next["mood"].Name == "calm" && next.EmitterName == "åse") heard++;
                if (frame > 9) garbage += GC.GetAllocatedBytesForCurrentThread() - before;
            }
            if (garbage == 0 && heard >= 290) return Mistakes(engine, bank, ann, voice) ? 0 : 3;
            Console.Error.WriteLine($"{garbage} bytes of garbage in {heard} steps");
            return 1;
        }
    }

    static bool Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T) { return true; }
        return false;
    }

    static bool Mistakes(Engine engine, Bank bank, Emitter ann, Voice ended)
    {
        SoundEvent next, held = default(SoundEvent), kept = default(SoundEvent);
        engine.Render(new float[2 * 4410]);
        while (engine.NextEvent(out next))
            if (next.IsCommand("step") && held.Name == null) kept = (held = next).Keep();
        bool holds = !engine.Stop(ended) && !engine.Stop(default(Voice)) && !engine.IsRunning(default(Voice))
            && Throws<ArgumentException>(() => engine.Start(ann, "walk", second: 1.0))
            && Throws<ArgumentNullException>(() => engine.AddBank(null));
        engine.Dispose();
        bank.Dispose();
        return holds && held.EmitterName == "åse" && kept["mood"].Name == "calm" && !kept.Has("mod")
            && Throws<InvalidOperationException>(() => held.Has("mood"))
            && Throws<ArgumentException>(() => Console.Write(kept["mod"]))
            && Throws<ObjectDisposedException>(engine.Update)
            && Throws<ObjectDisposedException>(() => Engine.Detached(bank))
            && !engine.Render(new float[2]) && Engine.Version != "";
    }
}
