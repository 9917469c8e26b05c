//! Generates Rust modules. The parameter `enums` holds the identifier of each of the bank's enums.

use spirant::tooling::{Interface, Signature, Type};

use super::names::{Case, identifiers, indent, string_literal};

fn quoted(text: &str) -> String {
    string_literal(text, |letter| letter.escape_unicode().collect())
}

pub fn write(interface: &Interface) -> String {
    let enums = identifiers(interface.enums.iter().map(|(name, _)| name), Case::Pascal);
    let mut definitions = String::new();
    for ((_, members), name) in interface.enums.iter().zip(&enums) {
        definitions += &enum_definition(name, members);
    }

    let each_signature =
        |signatures: &[Signature], case, write: fn(&Signature, &str, &[String]) -> String| {
            let names = identifiers(signatures.iter().map(|signature| &signature.name), case);
            let pairs = signatures.iter().zip(names);
            pairs.map(|(signature, name)| write(signature, &name, &enums)).collect::<String>()
        };
    let modules = [
        module("enums", &definitions),
        module("variables", &variable_finders(interface, &enums)),
        module("sounds", &each_signature(&interface.sounds, Case::Snake, sound_starter)),
        module("commands", &each_signature(&interface.commands, Case::Pascal, command_struct)),
        module("buses", &constants(&interface.buses)),
        module("assets", &constants(&interface.assets)),
    ];
    modules.concat()
}

fn module(name: &str, items: &str) -> String {
    let attribute = "#[allow(dead_code, unused, nonstandard_style, clippy::all)]";
    format!("\n{attribute}\npub mod {name} {{\n{}}}\n", indent(items, "    "))
}

fn constants(names: &[String]) -> String {
    let mut code = String::new();
    for (name, identifier) in names.iter().zip(identifiers(names, Case::Upper)) {
        code += &format!("pub const {identifier}: &str = {};\n", quoted(name));
    }
    code
}

fn type_name(ty: Type, enums: &[String]) -> String {
    match ty {
        Type::Bool => "bool".into(),
        Type::Int => "i64".into(),
        Type::Number => "f64".into(),
        Type::Enum(index) => format!("super::enums::{}", enums[index]),
        Type::Emitter => "Option<spirant::Emitter>".into(),
        Type::Name => "Option<spirant::Name>".into(),
    }
}

fn enum_definition(name: &str, members: &[String]) -> String {
    let variants = identifiers(members, Case::Pascal);
    let mut from_text = String::new();
    let mut to_text = String::new();
    for (member, variant) in members.iter().zip(&variants) {
        from_text += &format!("{} => Some(Self::{variant}), ", quoted(member));
        to_text += &format!("{name}::{variant} => {}, ", quoted(member));
    }

    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum {name} {{ {} }}
impl {name} {{
    pub fn read(value: &spirant::Value) -> Option<Self> {{
        match value.as_name()? {{ {from_text}_ => None }}
    }}
}}
impl From<{name}> for spirant::Value {{
    fn from(member: {name}) -> Self {{
        match member {{ {to_text}}}.into()
    }}
}}\n",
        variants.join(", "),
    )
}

fn variable_finders(interface: &Interface, enums: &[String]) -> String {
    let functions = identifiers(interface.variables.iter().map(|one| &one.name), Case::Snake);
    let mut code = String::new();
    for (variable, function) in interface.variables.iter().zip(functions) {
        let ty = match variable.ty {
            Type::Bool | Type::Int | Type::Number => type_name(variable.ty, enums),
            _ => "spirant::Value".into(),
        };
        code += &format!(
            "pub fn {function}(engine: &spirant::Engine) -> \
             Result<spirant::Variable<{ty}>, spirant::Error> {{\n    engine.variable({})\n}}\n",
            quoted(&variable.name)
        );
    }
    code
}

fn sound_starter(sound: &Signature, function: &str, enums: &[String]) -> String {
    let mut params = String::new();
    let mut statements = String::new();
    let names = identifiers(sound.params.iter().map(|param| &param.name), Case::Snake);
    for (param, name) in sound.params.iter().zip(names) {
        let mut ty = match param.ty {
            Type::Emitter => "spirant::Emitter".into(),
            Type::Name => "&str".into(),
            other => type_name(other, enums),
        };
        if param.has_default {
            ty = format!("Option<{ty}>");
        }
        params += &format!(", {name}: {ty}");

        let option = if param.has_default { name } else { format!("Some({name})") };
        statements += &format!(
            "    arguments.extend({option}.map(|value| spirant::Argument::from(({}, value))));\n",
            quoted(&param.name)
        );
    }

    format!(
        "pub fn {function}(engine: &mut spirant::Engine, emitter: spirant::Emitter{params}) -> \
         Result<spirant::Voice, spirant::Error> {{
    let mut arguments = Vec::new();
{statements}    engine.start(emitter, {}, &arguments)
}}\n",
        quoted(&sound.name)
    )
}

fn command_struct(command: &Signature, name: &str, enums: &[String]) -> String {
    let mut fields = String::new();
    let mut reads = String::new();
    let names = identifiers(command.params.iter().map(|param| &param.name), Case::Snake);
    for (param, field) in command.params.iter().zip(names) {
        let ty = type_name(param.ty, enums);
        let value = format!("command.get({})?", quoted(&param.name));
        let read = match param.ty {
            Type::Bool => value + ".as_bool()?",
            Type::Int => value + ".as_int()?",
            Type::Number => value + ".as_number()?",
            Type::Enum(_) => format!("{ty}::read({value})?"),
            Type::Emitter => value + ".as_emitter()",
            Type::Name => value + ".as_name().map(Into::into)",
        };
        fields += &format!("    pub {field}: {ty},\n");
        reads += &format!("            {field}: {read},\n");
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
