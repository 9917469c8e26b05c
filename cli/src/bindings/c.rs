use spirant::tooling::{Interface, Signature, Type};

use super::{Case, Scope};

const HELPER: &str = "
#include <spirant.h>
#include <string.h>

#ifndef SPIRANT_ARGUMENT_HELPERS
#define SPIRANT_ARGUMENT_HELPERS
static inline SpirantValue *spirant_add_argument(SpirantArgument *arguments, size_t *count, const char *name, uint32_t kind) {
    SpirantArgument *added = &arguments[(*count)++];
    memset(added, 0, sizeof *added);
    added->name = name;
    added->value.kind = kind;
    return &added->value;
}

static inline SpirantValue spirant_find_argument(const SpirantEvent *event, const char *name) {
    SpirantValue none = {0, 0, 0, \"\", {0, 0, 0}};
    for (size_t index = 0; index < event->argument_count; index++)
        if (!strcmp(event->arguments[index].name, name)) return event->arguments[index].value;
    return none;
}
#endif

";

fn quoted(text: &str) -> String {
    super::quoted(text, |letter| {
        letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect()
    })
}

/// Its type, its kind of value, and that value's field.
fn forms(ty: Type) -> [&'static str; 3] {
    match ty {
        Type::Bool => ["bool ", "BOOL", "integer"],
        Type::Int => ["int64_t ", "INT", "integer"],
        Type::Number => ["double ", "NUMBER", "number"],
        Type::Emitter => ["SpirantEmitter ", "EMITTER", "emitter"],
        Type::Enum(_) | Type::Name => ["const char *", "NAME", "name"],
    }
}

pub fn write(interface: &Interface, prefix: &str) -> String {
    Scope::of("", |scope| header(interface, prefix, scope))
}

fn header(interface: &Interface, prefix: &str, scope: &mut Scope) -> String {
    let mut name =
        |kind: &str, name: &str, case| scope.name(&format!("{prefix} {kind} {name}"), case);
    let guard = name("bindings", "h", Case::Upper);
    let mut code = format!("#ifndef {guard}\n#define {guard}\n{HELPER}");
    let members = interface
        .enums
        .iter()
        .flat_map(|(owner, members)| members.iter().map(move |member| (owner.as_str(), member)));
    let others = [("bus", &interface.buses), ("asset", &interface.assets)]
        .into_iter()
        .flat_map(|(kind, all)| all.iter().map(move |one| (kind, one)));
    for (kind, one) in members.chain(others) {
        code += &format!("#define {} {}\n", name(kind, one, Case::Upper), quoted(one));
    }
    for variable in &interface.variables {
        let head = format!(
            "static inline SpirantResult {}(SpirantEngine engine, SpirantVariable *found)",
            name("find", &variable.name, Case::Snake)
        );
        code += &format!(
            "\n{head} {{\n    return spirant_variable(engine, {}, found);\n}}\n",
            quoted(&variable.name)
        );
    }
    interface
        .sounds
        .iter()
        .for_each(|one| code += &sound(one, &name("start", &one.name, Case::Snake)));
    interface.commands.iter().for_each(|one| {
        code +=
            &command(one, &name("", &one.name, Case::Pascal), &name("read", &one.name, Case::Snake))
    });
    code + "\n#endif\n"
}

fn sound(sound: &Signature, name: &str) -> String {
    let (mut params, mut adds) = (String::new(), String::new());
    for (param, made) in sound
        .params
        .iter()
        .zip(Scope::all(sound.params.iter().map(|param| &param.name), Case::Snake))
    {
        let [ty, kind, field] = forms(param.ty);
        let (ty, star) = if param.has_default && kind != "NAME" {
            (format!("const {ty}*"), "*")
        } else {
            (ty.into(), "")
        };
        let test = if param.has_default { format!("if ({made}) ") } else { String::new() };
        params += &format!("{ty}{made}, ");
        adds += &format!(
            "    {test}spirant_add_argument(arguments, &count, {}, SPIRANT_VALUE_{kind})->{field} = {star}{made};\n",
            quoted(&param.name)
        );
    }
    format!(
        "\nstatic inline SpirantResult {name}(SpirantEngine engine, SpirantEmitter emitter, {params}SpirantVoice *voice) {{
    SpirantArgument arguments[{}];
    size_t count = 0;
{adds}    return spirant_start(engine, emitter, {}, count ? arguments : NULL, count, voice);
}}\n",
        sound.params.len().max(1),
        quoted(&sound.name)
    )
}

fn command(command: &Signature, name: &str, reader: &str) -> String {
    let (mut fields, mut reads) = (String::new(), String::new());
    for (param, made) in command
        .params
        .iter()
        .zip(Scope::all(command.params.iter().map(|param| &param.name), Case::Snake))
    {
        let [ty, _, field] = forms(param.ty);
        fields += &format!("    {ty}{made};\n");
        reads += &format!(
            "    found->{made} = spirant_find_argument(event, {}).{field};\n",
            quoted(&param.name)
        );
    }
    format!(
        "\ntypedef struct {{
    SpirantEmitter emitter;
{fields}}} {name};

static inline bool {reader}(const SpirantEvent *event, {name} *found) {{
    if (event->kind != SPIRANT_EVENT_COMMAND || strcmp(event->name, {})) return false;
    found->emitter = event->emitter;
{reads}    return true;
}}\n",
        quoted(&command.name)
    )
}
