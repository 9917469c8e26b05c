use spirant::tooling::{Interface, Signature, Type};

use super::{Case, Scope};

fn quoted(text: &str) -> String {
    super::quoted(text, |letter| {
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

fn class(name: &str, items: impl Iterator<Item = String>) -> String {
    let lines = String::from_iter(items)
        .lines()
        .map(|line| format!("        {line}\n"))
        .collect::<String>();
    format!("\n    public static class {name}\n    {{\n{lines}    }}\n")
}

fn constants(owner: &str, names: &[String]) -> String {
    let named = Scope::all_in(owner, names, Case::Pascal).into_iter().zip(names);
    class(
        owner,
        named.map(|(made, name)| format!("public const string {made} = {};\n", quoted(name))),
    )
}

/// Its type, and its field in a reading.
fn forms(ty: Type) -> [&'static str; 2] {
    match ty {
        Type::Bool => ["bool", "Truth"],
        Type::Int => ["long", "Integer"],
        Type::Number => ["double", "Number"],
        Type::Emitter => ["global::Spirant.Emitter", "Emitter"],
        Type::Enum(_) | Type::Name => ["string", "Name"],
    }
}

pub fn write(interface: &Interface, prefix: &str) -> String {
    let enums = Scope::all(interface.enums.iter().map(|(name, _)| name), Case::Pascal);
    let named = |all: &'_ [Signature]| Scope::all(all.iter().map(|one| &one.name), Case::Pascal);
    let variables =
        Scope::all(interface.variables.iter().map(|variable| &variable.name), Case::Pascal)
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
                    "public static global::Spirant.Variable {made}(global::Spirant.Engine engine) => engine.Variable({});\n",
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
        let (mark, unwrap) =
            if param.has_default && ty != "string" { ("?", ".Value") } else { ("", "") };
        let default = if sound.params[index..].iter().all(|param| param.has_default) {
            " = null"
        } else {
            ""
        };
        let test = if param.has_default {
            format!("{made} == null ? default(global::Spirant.Argument) : ")
        } else {
            String::new()
        };
        params += &format!(", {ty}{mark} {made}{default}");
        arguments.push(format!("{test}new global::Spirant.Argument({key}, {made}{unwrap})"));
    }
    let arguments = match arguments.len() {
        0..=4 => String::from_iter(arguments.iter().map(|argument| format!(", {argument}"))),
        _ => format!(", new[] {{ {} }}", arguments.join(", ")),
    };
    format!(
        "public static global::Spirant.Voice {name}(global::Spirant.Engine engine, global::Spirant.Emitter emitter{params}) =>\n    engine.Start(emitter, {}{arguments});\n",
        quoted(&sound.name)
    )
}

fn command(command: &Signature, name: &str) -> String {
    let (mut fields, mut reads) = (String::new(), String::new());
    let names = Scope::all_in(name, command.params.iter().map(|param| &param.name), Case::Pascal);
    for (param, made) in command.params.iter().zip(names) {
        let [ty, field] = forms(param.ty);
        fields += &format!("    public {ty} {made};\n");
        reads += &format!("        found.{made} = heard[{}].{field};\n", quoted(&param.name));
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
