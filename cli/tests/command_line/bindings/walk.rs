// Written by `spirant bindings`. Run that again instead of editing this.

#[allow(dead_code, unused, nonstandard_style, clippy::all)]
pub mod enums {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Stance { Upright, U4f4eu3044 }
    impl Stance {
        pub fn read(value: &spirant::Value) -> Option<Self> {
            match value.as_name()? { "upright" => Some(Self::Upright), "\u{4f4e}\u{3044}" => Some(Self::U4f4eu3044), _ => None }
        }
    }
    impl From<Stance> for spirant::Value {
        fn from(member: Stance) -> Self {
            match member { Stance::Upright => "upright", Stance::U4f4eu3044 => "\u{4f4e}\u{3044}", }.into()
        }
    }
}

#[allow(dead_code, unused, nonstandard_style, clippy::all)]
pub mod variables {
    pub fn type_(engine: &spirant::Engine) -> Result<spirant::Variable<spirant::Value>, spirant::Error> {
        engine.variable("type")
    }
}

#[allow(dead_code, unused, nonstandard_style, clippy::all)]
pub mod sounds {
    pub fn walk(engine: &mut spirant::Engine, emitter: spirant::Emitter, pace: f64, friend_: Option<spirant::Emitter>) -> Result<spirant::Voice, spirant::Error> {
        let mut arguments = Vec::new();
        arguments.extend(Some(pace).map(|value| spirant::Argument::from(("pace", value))));
        arguments.extend(friend_.map(|value| spirant::Argument::from(("friend", value))));
        engine.start(emitter, "walk", &arguments)
    }
}

#[allow(dead_code, unused, nonstandard_style, clippy::all)]
pub mod commands {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Step {
        pub stance: super::enums::Stance,
        pub pace: f64,
        pub emitter_: Option<spirant::Emitter>,
    }
    impl Step {
        pub fn read(event: &spirant::Event) -> Option<Self> {
            let command = event.command("step")?;
            Some(Self {
                stance: super::enums::Stance::read(command.get("stance")?)?,
                pace: command.get("pace")?.as_number()?,
                emitter_: command.get("emitter")?.as_emitter(),
            })
        }
    }
}

#[allow(dead_code, unused, nonstandard_style, clippy::all)]
pub mod buses {
    pub const MASTER: &str = "master";
}

#[allow(dead_code, unused, nonstandard_style, clippy::all)]
pub mod assets {
}
