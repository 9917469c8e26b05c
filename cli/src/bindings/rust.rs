use spirant::tooling::{Interface, Item, Signature, Type};

use super::{Case, Scope};

fn quoted(text: &str) -> String {
    super::quoted(text, |letter| letter.escape_unicode().collect())
}

fn module(name: &str, items: impl Iterator<Item = String>) -> String {
    let lines =
        String::from_iter(items).lines().map(|line| format!("    {line}\n")).collect::<String>();
    format!(
        "\n#[allow(dead_code, unused, nonstandard_style, clippy::all)]\npub mod {name} {{\n{lines}}}\n"
    )
}

fn constants(names: &[String]) -> impl Iterator<Item = String> {
    Scope::all(names, Case::Upper)
        .into_iter()
        .zip(names)
        .map(|(made, name)| format!("pub const {made}: &str = {};\n", quoted(name)))
}

pub fn write(interface: &Interface) -> String {
    let enums = Scope::all(interface.enums.iter().map(|(name, _)| name), Case::Pascal);
    let variables =
        Scope::all(interface.variables.iter().map(|variable| &variable.name), Case::Snake);
    let variable = |(Item { name, ty, .. }, made): (&Item, String)| {
        let held = if matches!(ty, Type::Bool | Type::Int | Type::Number) {
            spelled(*ty, &enums)
        } else {
            "spirant::Value".into()
        };
        let head = format!("pub fn {made}(engine: &spirant::Engine)");
        format!(
            "{head} -> Result<spirant::Variable<{held}>, spirant::Error> {{\n    engine.variable({})\n}}\n",
            quoted(name)
        )
    };
    let named = |all: &'_ [Signature], case| Scope::all(all.iter().map(|one| &one.name), case);
    [
        module(
            "enums",
            interface
                .enums
                .iter()
                .zip(&enums)
                .map(|((_, members), name)| enumeration(name, members)),
        ),
        module("variables", interface.variables.iter().zip(variables).map(variable)),
        module(
            "sounds",
            interface
                .sounds
                .iter()
                .zip(named(&interface.sounds, Case::Snake))
                .map(|(one, name)| sound(one, &name, &enums)),
        ),
        module(
            "commands",
            interface
                .commands
                .iter()
                .zip(named(&interface.commands, Case::Pascal))
                .map(|(one, name)| command(one, &name, &enums)),
        ),
        module("buses", constants(&interface.buses)),
        module("assets", constants(&interface.assets)),
    ]
    .concat()
}

fn spelled(ty: Type, enums: &[String]) -> String {
    match ty {
        Type::Bool => "bool".into(),
        Type::Int => "i64".into(),
        Type::Number => "f64".into(),
        Type::Enum(index) => format!("super::enums::{}", enums[index]),
        Type::Emitter => "Option<spirant::Emitter>".into(),
        Type::Name => "Option<spirant::Name>".into(),
    }
}

fn enumeration(name: &str, members: &[String]) -> String {
    let made = Scope::all(members, Case::Pascal);
    let arms = |arm: &dyn Fn(&str, String) -> String| {
        String::from_iter(made.iter().zip(members).map(|(made, member)| arm(made, quoted(member))))
    };
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum {name} {{ {} }}
impl {name} {{
    pub fn read(value: &spirant::Value) -> Option<Self> {{
        match value.as_name()? {{ {}_ => None }}
    }}
}}
impl From<{name}> for spirant::Value {{
    fn from(member: {name}) -> Self {{
        match member {{ {}}}.into()
    }}
}}\n",
        made.join(", "),
        arms(&|made, member| format!("{member} => Some(Self::{made}), ")),
        arms(&|made, member| format!("{name}::{made} => {member}, ")),
    )
}

fn sound(sound: &Signature, name: &str, enums: &[String]) -> String {
    let (mut params, mut pushes) = (String::new(), String::new());
    for (param, made) in sound
        .params
        .iter()
        .zip(Scope::all(sound.params.iter().map(|param| &param.name), Case::Snake))
    {
        let ty = match param.ty {
            Type::Emitter => "spirant::Emitter".into(),
            Type::Name => "&str".into(),
            ty => spelled(ty, enums),
        };
        let (ty, given) = if param.has_default {
            (format!("Option<{ty}>"), made.clone())
        } else {
            (ty, format!("Some({made})"))
        };
        params += &format!(", {made}: {ty}");
        pushes += &format!(
            "    arguments.extend({given}.map(|value| spirant::Argument::from(({}, value))));\n",
            quoted(&param.name)
        );
    }
    format!(
        "pub fn {name}(engine: &mut spirant::Engine, emitter: spirant::Emitter{params}) -> Result<spirant::Voice, spirant::Error> {{
    let mut arguments = Vec::new();
{pushes}    engine.start(emitter, {}, &arguments)
}}\n",
        quoted(&sound.name)
    )
}

fn command(command: &Signature, name: &str, enums: &[String]) -> String {
    let (mut fields, mut reads) = (String::new(), String::new());
    for (param, made) in command
        .params
        .iter()
        .zip(Scope::all(command.params.iter().map(|param| &param.name), Case::Snake))
    {
        let value = format!("command.get({})?", quoted(&param.name));
        let read = match param.ty {
            Type::Bool => value + ".as_bool()?",
            Type::Int => value + ".as_int()?",
            Type::Number => value + ".as_number()?",
            Type::Enum(_) => format!("{}::read({value})?", spelled(param.ty, enums)),
            Type::Emitter => value + ".as_emitter()",
            Type::Name => value + ".as_name().map(Into::into)",
        };
        fields += &format!("    pub {made}: {},\n", spelled(param.ty, enums));
        reads += &format!("            {made}: {read},\n");
    }
    format!(
        "#[derive(Clone, Debug, PartialEq)]
pub struct {name} {{
{fields}}}
impl {name} {{
    pub fn read(event: &spirant::Event) -> Option<Self> {{
        let command = event.command({})?;
        Some(Self {{
{reads}        }})
    }}
}}\n",
        quoted(&command.name)
    )
}
