//! Generates a C# namespace.

use spirant::tooling::{Interface, Signature, Type};

use super::names::{Case, Scope, identifiers, indent, member_identifiers, string_literal};

/// `Engine.Start` has overloads for up to this many arguments, and takes an array beyond that.
const INLINE_ARGUMENTS: usize = 4;

fn quoted(text: &str) -> String {
    string_literal(text, |letter| {
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int => "long",
        Type::Number => "double",
        Type::Emitter => "global::Spirant.Emitter",
        Type::Enum(_) | Type::Name => "string",
    }
}

/// Returns the field of a `Reading` that holds a value of this type.
fn reading_field(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "Truth",
        Type::Int => "Integer",
        Type::Number => "Number",
        Type::Emitter => "Emitter",
        Type::Enum(_) | Type::Name => "Name",
    }
}

pub fn write(interface: &Interface, prefix: &str) -> String {
    let mut code = String::new();
    let enum_names = identifiers(interface.enums.iter().map(|(name, _)| name), Case::Pascal);
    for ((_, members), name) in interface.enums.iter().zip(&enum_names) {
        code += &constants(name, members);
    }

    code += &class("Variables", &variable_finders(interface));
    code += &class("Sounds", &each_signature(&interface.sounds, sound_starter));
    code += &class("Commands", &each_signature(&interface.commands, command_struct));
    code += &constants("Buses", &interface.buses);
    code += &constants("Assets", &interface.assets);

    let namespace = Scope::default().identifier(prefix, Case::Pascal);
    format!("namespace {namespace}\n{{{code}}}\n")
}

fn class(name: &str, members: &str) -> String {
    format!("\n    public static class {name}\n    {{\n{}    }}\n", indent(members, "        "))
}

fn constants(class_name: &str, names: &[String]) -> String {
    let mut members = String::new();
    for (name, identifier) in names.iter().zip(member_identifiers(class_name, names, Case::Pascal))
    {
        members += &format!("public const string {identifier} = {};\n", quoted(name));
    }
    class(class_name, &members)
}

fn variable_finders(interface: &Interface) -> String {
    let names = interface.variables.iter().map(|variable| &variable.name);
    let mut code = String::new();
    for (name, method) in names.clone().zip(identifiers(names, Case::Pascal)) {
        code += &format!(
            "public static global::Spirant.Variable {method}(global::Spirant.Engine engine) => \
             engine.Variable({});\n",
            quoted(name)
        );
    }
    code
}

fn each_signature(signatures: &[Signature], write: fn(&Signature, &str) -> String) -> String {
    let names = identifiers(signatures.iter().map(|signature| &signature.name), Case::Pascal);
    signatures.iter().zip(names).map(|(signature, name)| write(signature, &name)).collect()
}

fn sound_starter(sound: &Signature, method: &str) -> String {
    let mut params = String::new();
    let mut arguments = Vec::new();
    let names = identifiers(sound.params.iter().map(|param| &param.name), Case::Camel);
    for (index, (param, name)) in sound.params.iter().zip(names).enumerate() {
        // A parameter with a default may be null. A string can be without a wrapper.
        let ty = type_name(param.ty);
        let is_wrapped = param.has_default && ty != "string";
        let nullable = if is_wrapped { "?" } else { "" };

        // C# allows an optional parameter only if all after it are optional too.
        let is_optional = sound.params[index..].iter().all(|param| param.has_default);
        let default = if is_optional { " = null" } else { "" };
        params += &format!(", {ty}{nullable} {name}{default}");

        let value = if is_wrapped { format!("{name}.Value") } else { name.clone() };
        let mut argument =
            format!("new global::Spirant.Argument({}, {value})", quoted(&param.name));
        if param.has_default {
            argument = format!("{name} == null ? default(global::Spirant.Argument) : {argument}");
        }
        arguments.push(argument);
    }

    let arguments = match arguments.len() {
        0 => String::new(),
        1..=INLINE_ARGUMENTS => format!(", {}", arguments.join(", ")),
        _ => format!(", new[] {{ {} }}", arguments.join(", ")),
    };
    format!(
        "public static global::Spirant.Voice {method}(global::Spirant.Engine engine, \
         global::Spirant.Emitter emitter{params}) =>\n    engine.Start(emitter, {}{arguments});\n",
        quoted(&sound.name)
    )
}

fn command_struct(command: &Signature, name: &str) -> String {
    let mut fields = String::new();
    let mut reads = String::new();
    let params = command.params.iter().map(|param| &param.name);
    for (param, field) in command.params.iter().zip(member_identifiers(name, params, Case::Pascal))
    {
        let value = format!("heard[{}].{}", quoted(&param.name), reading_field(param.ty));
        fields += &format!("    public {} {field};\n", type_name(param.ty));
        reads += &format!("        found.{field} = {value};\n");
    }

    format!(
        "public struct {name}
{{
{fields}    public static bool Read(global::Spirant.SoundEvent heard, out {name} found)
    {{
        found = default({name});
        if (!heard.IsCommand({})) return false;
{reads}        return true;
    }}
}}\n",
        quoted(&command.name)
    )
}
