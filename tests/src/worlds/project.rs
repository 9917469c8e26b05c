//! A generated project, and the edits that a designer makes to it during play.

use super::grammar::Expander;
use super::random::Random;
use super::recordings;

/// The paths and contents of a project's files.
pub type Files = Vec<(String, Vec<u8>)>;

/// What the main bank and the level both declare. They must agree on it, so no edit touches it.
const SHARED: &str = r#"strings "lines.csv"
input effort: number = 0.3 in 0..1
input alarm: bool = false
input friend: emitter = none
global input storm: number = 0 in 0..1
global input night: bool = true
state level: number = 0 in -1..2
state position: time = 0s
state grudge: number[emitter; 2] = [_: 0.1] in 0..1
state tally: number[int; 3] = [_: 0] in -9..9
global state tide: number = 0 in 0..1
command mark(value: number)
command done(outcome: bool)
command picked(chosen: take, length: time, tag: int)
command seen(who: emitter, is_wild: bool, choice: bucket)
channel mouth
channel hands
bus world { volume: storm * -6dB }
"#;

/// The scope and the template of each declaration other than the sounds. An edit expands one anew.
const DECLARATIONS: &[(&str, &str)] = &[
    ("", "?comment"),
    ("", "enum $Mood { @members }"),
    ("", "input $mood: $Mood = @mood"),
    ("", "input $count: @count_type"),
    ("", "state $pain: number[$Mood] = [_: @fraction] in 0..1; state $choice: bucket = $taps"),
    ("", "const $scale = @fraction * 1.0"),
    ("", "const $gap = @time"),
    ("", "curve $shape { 0: @fraction ?bend; 0.4: @fraction ?bend; 1: 0.5 }"),
    ("", "curve $swell { 0: @gain ?equal_power; 1: @gain }"),
    ("", "curve $away { 1: 0dB ?bend; 60: @gain }"),
    ("", "curve $brightness { 0: 300Hz ?bend; 1: 9kHz }"),
    ("", "bucket $taps { ?order ?spread @taps }"),
    ("", "bucket $phrases { ?spread ?lead @phrases }"),
    ("", r#"bucket $hum { ?lead "hum.wav" }"#),
    ("", r#"bucket $speech { ?lead "speech/{language}.wav" }"#),
    ("bus", "bus $near { @near_parent @bus_settings }"),
    ("bus", "bus $far { @far_parent @bus_settings }"),
    ("bus", "bus $inner { @inner_parent @bus_settings }"),
    ("formula", "fn $blend(amount: number) -> number { let who = self; return @number }"),
    ("routine", "fn $gesture(amount: number, who: emitter) { @locals @statements }"),
    ("top", "?spare_sound"),
];

/// The name of each tier of sounds, which is also its scope, and how many sounds it has.
const TIERS: [(&str, usize); 3] = [("leaf", 4), ("middle", 3), ("top", 2)];

/// A stretch of the script that an edit replaces as a whole.
struct Part {
    scope: &'static str,
    template: String,
    edits: u64,
}

#[derive(Clone, Copy)]
pub struct Features {
    pub may_stream: bool,
    pub has_effects: bool,
}

pub struct Project {
    random: Random,
    bias: Random,
    /// Stands for the `$` in front of a name.
    prefix: &'static str,
    parts: Vec<Part>,
    recording_edits: u64,
    has_additions: bool,
}

impl Project {
    /// Generates the game's main project.
    pub fn main(world: &Random, features: Features) -> Self {
        let mut project = Self::new(world, "", features);
        project.add("bus", "bus master { ?decay ?bus_volume }");
        project.add("scene", "scene director { @scene }");
        project.add("", "@stress");
        project
    }

    /// Generates a level, whose own names begin with `cave_`.
    pub fn level(world: &Random, features: Features) -> Self {
        Self::new(world, "cave_", features)
    }

    fn new(world: &Random, prefix: &'static str, features: Features) -> Self {
        let Features { may_stream, has_effects } = features;
        let mut project = Self {
            random: world.fork_by_name("project").fork_by_name(prefix),
            bias: world.fork_by_name("bias"),
            prefix,
            parts: Vec::new(),
            recording_edits: 0,
            has_additions: has_effects,
        };
        for (scope, template) in DECLARATIONS {
            let settings = if has_effects { "@bus_settings @bus_patch" } else { "@bus_settings" };
            project.add(scope, &template.replace("@bus_settings", settings));
        }
        if has_effects {
            project.add("bus", "bus $hall { @room_effect ?room_effect ?keyed ?bus_volume }");
            project.add("", "const $notes = [@pitch, @pitch, @pitch]");
            project.add("", "@choices");
            project.add("formula", "preset $shared { @preset_settings }");
        }
        let patch = if has_effects { "@patch" } else { "" };

        let scope = if may_stream { "" } else { "unstreamed" };
        project.add(scope, r#"bucket $bed { @streamed ?lead "beds/*.wav" }"#);

        // Settings and statements are parts of their own, since a reload treats them differently.
        for (tier, count) in TIERS {
            for index in 0..count {
                project.add(
                    "settings",
                    &format!("sound ${tier}{index}(@parameters) {{ {patch}@settings"),
                );
                project.add(tier, "@body }");
            }
        }
        project
    }

    fn add(&mut self, scope: &'static str, template: &str) {
        self.parts.push(Part { scope, template: template.into(), edits: 0 });
    }

    /// Changes a few declarations, and sometimes a recording.
    pub fn edit(&mut self, random: &mut Random) {
        for _ in 0..random.pick(&[1, 2, 4, 12, 40]) {
            let index = random.below(self.parts.len());
            self.parts[index].edits += 1;
        }
        if random.one_in(4) {
            self.recording_edits += 1;
        }
    }

    pub fn files(&self) -> Files {
        let script = self.script();
        let mut files = recordings::files(self.recording_edits);
        files.push(("main.scr".into(), script.into_bytes()));
        files
    }

    fn script(&self) -> String {
        let mut script = String::from(SHARED);
        for (index, part) in self.parts.iter().enumerate() {
            let random = self.random.fork(index as u64).fork(part.edits);
            let mut expander = Expander {
                bias: &self.bias,
                random,
                scope: part.scope,
                has_additions: self.has_additions,
            };
            script += &expander.expand(&part.template).replace('$', self.prefix);
            script += "\n";
        }
        script
    }
}
