use spirant::tooling::{Interface, Signature, Type};

use super::{Case, Scope};

fn quoted(text: &str) -> String {
    super::quoted(text, |letter| {
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

fn class(name: &str, items: impl Iterator<Item = String>) -> String {
    let lines = String::from_iter(items).lines().map(|line| format!("        {line}\n")).collect::<String>();
    format!("\n    public static class {name}\n    {{\n{lines}    }}\n")
}

/// No member may be called as its class is.
fn constants(owner: &str, names: &[String]) -> String {
    let mut scope = Scope([owner.into()].into());
    class(
        owner,
        names.iter().map(|name| {
            format!("public const string {} = {};\n", scope.name(name, Case::Pascal), quoted(name))
        }),
    )
}

/// As a parameter, as a field, and in a reading.
fn forms(ty: Type) -> [&'static str; 3] {
    match ty {
        Type::Bool => ["bool", "bool", "Truth"],
        Type::Int => ["long", "long", "Integer"],
        Type::Number => ["double", "double", "Number"],
        Type::Emitter => ["Spirant.Emitter", "Spirant.Emitter", "Emitter"],
        Type::Enum(_) | Type::Name => ["string", "Spirant.Text", "Name"],
    }
}

pub fn write(interface: &Interface, prefix: &str) -> String {
    let enums = Scope::all(interface.enums.iter().map(|(name, _)| name), Case::Pascal);
    let named = |all: &'_ [Signature]| Scope::all(all.iter().map(|one| &one.name), Case::Pascal);
    let variables = Scope::all(interface.variables.iter().map(|variable| &variable.name), Case::Pascal)
        .into_iter()
        .zip(&interface.variables);
    let classes = [
        String::from_iter(
            interface.enums.iter().zip(&enums).map(|((_, members), name)| constants(name, members)),
        ),
        class(
            "Variables",
            variables.map(|(made, variable)| {
                format!(
                    "public static Spirant.Variable {made}(Spirant.Engine engine) => engine.Variable({});\n",
                    quoted(&variable.name)
                )
            }),
        ),
        class(
            "Sounds",
            interface.sounds.iter().zip(named(&interface.sounds)).map(|(one, name)| sound(one, &name)),
        ),
        class(
            "Commands",
            interface.commands.iter().zip(named(&interface.commands)).map(|(one, name)| command(one, &name)),
        ),
        constants("Buses", &interface.buses),
        constants("Assets", &interface.assets),
    ];
    format!("namespace {}\n{{{}}}\n", Scope::default().name(prefix, Case::Pascal), classes.concat())
}

fn sound(sound: &Signature, name: &str) -> String {
    let (mut params, mut arguments) = (String::new(), Vec::new());
    for (index, (param, made)) in sound
        .params
        .iter()
        .zip(Scope::all(sound.params.iter().map(|param| &param.name), Case::Camel))
        .enumerate()
    {
        let (ty, key) = (forms(param.ty)[0], quoted(&param.name));
        let (mark, unwrap) = if param.has_default && ty != "string" { ("?", ".Value") } else { ("", "") };
        let default =
            if sound.params[index..].iter().all(|param| param.has_default) { " = null" } else { "" };
        let test = if param.has_default {
            format!("{made} == null ? default(Spirant.Argument) : ")
        } else {
            String::new()
        };
        params += &format!(", {ty}{mark} {made}{default}");
        arguments.push(format!("{test}new Spirant.Argument({key}, {made}{unwrap})"));
    }
    let arguments = match arguments.len() {
        0..=4 => String::from_iter(arguments.iter().map(|argument| format!(", {argument}"))),
        _ => format!(", new[] {{ {} }}", arguments.join(", ")),
    };
    format!(
        "public static Spirant.Voice {name}(Spirant.Engine engine, Spirant.Emitter emitter{params}) =>\n    engine.Start(emitter, {}{arguments});\n",
        quoted(&sound.name)
    )
}

fn command(command: &Signature, name: &str) -> String {
    let (mut fields, mut reads, mut scope) = (String::new(), String::new(), Scope([name.into()].into()));
    for param in &command.params {
        let ([_, ty, field], made) = (forms(param.ty), scope.name(&param.name, Case::Pascal));
        fields += &format!("    public {ty} {made};\n");
        reads += &format!("        found.{made} = heard[{}].{field};\n", quoted(&param.name));
    }
    format!(
        "public struct {name}
{{
{fields}    public static bool Read(Spirant.Event heard, out {name} found)
    {{
        found = default({name});
        if (!heard.IsCommand({})) return false;
{reads}        return true;
    }}
}}\n",
        quoted(&command.name)
    )
}
