//! Generates a C header.

use spirant::tooling::{Interface, Signature, Type};

use super::names::{Case, Scope, identifiers, string_literal};

const HELPERS: &str = "
#include <spirant.h>
#include <string.h>

#ifndef SPIRANT_ARGUMENT_HELPERS
#define SPIRANT_ARGUMENT_HELPERS
static inline SpirantValue *spirant_add_argument(SpirantArgument *arguments, size_t *count, \
const char *name, uint32_t kind) {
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
    string_literal(text, |letter| {
        letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect()
    })
}

/// How a value of one type is held in C.
struct CType {
    /// What stands before a name in a declaration.
    declarator: &'static str,
    /// The end of the name of its `SPIRANT_VALUE_` constant.
    kind: &'static str,
    /// Its field in a `SpirantValue`.
    field: &'static str,
}

fn c_type(ty: Type) -> CType {
    match ty {
        Type::Bool => CType { declarator: "bool ", kind: "BOOL", field: "integer" },
        Type::Int => CType { declarator: "int64_t ", kind: "INT", field: "integer" },
        Type::Number => CType { declarator: "double ", kind: "NUMBER", field: "number" },
        Type::Emitter => CType { declarator: "SpirantEmitter ", kind: "EMITTER", field: "emitter" },
        Type::Enum(_) | Type::Name => {
            CType { declarator: "const char *", kind: "NAME", field: "name" }
        }
    }
}

pub fn write(interface: &Interface, prefix: &str) -> String {
    Scope::with("", |scope| header(interface, prefix, scope))
}

fn header(interface: &Interface, prefix: &str, scope: &mut Scope) -> String {
    let mut identifier =
        |kind: &str, name: &str, case| scope.identifier(&format!("{prefix} {kind} {name}"), case);
    let guard = identifier("bindings", "h", Case::Upper);
    let mut code = format!("#ifndef {guard}\n#define {guard}\n{HELPERS}");

    let enums = interface.enums.iter().map(|(name, members)| (name.as_str(), members));
    for (kind, names) in enums.chain([("bus", &interface.buses), ("asset", &interface.assets)]) {
        for name in names {
            code += &format!("#define {} {}\n", identifier(kind, name, Case::Upper), quoted(name));
        }
    }

    for variable in &interface.variables {
        code += &variable_finder(&variable.name, &identifier("find", &variable.name, Case::Snake));
    }
    for sound in &interface.sounds {
        code += &sound_starter(sound, &identifier("start", &sound.name, Case::Snake));
    }
    for command in &interface.commands {
        let struct_name = identifier("", &command.name, Case::Pascal);
        let function = identifier("read", &command.name, Case::Snake);
        code += &command_reader(command, &struct_name, &function);
    }
    code + "\n#endif\n"
}

fn variable_finder(variable: &str, function: &str) -> String {
    format!(
        "\nstatic inline SpirantResult {function}(SpirantEngine engine, SpirantVariable *found) {{
    return spirant_variable(engine, {}, found);
}}\n",
        quoted(variable)
    )
}

fn sound_starter(sound: &Signature, function: &str) -> String {
    let mut params = String::new();
    let mut statements = String::new();
    let names = identifiers(sound.params.iter().map(|param| &param.name), Case::Snake);
    for (param, name) in sound.params.iter().zip(names) {
        // A parameter with a default is a pointer, which may be null. A name is one already.
        let CType { declarator, kind, field } = c_type(param.ty);
        let is_wrapped = param.has_default && kind != "NAME";
        let value = if is_wrapped { format!("*{name}") } else { name.clone() };
        let qualifier = if is_wrapped { "const " } else { "" };
        params += &format!("{qualifier}{declarator}{value}, ");

        let condition = if param.has_default { format!("if ({name}) ") } else { String::new() };
        let key = quoted(&param.name);
        let slot = format!("spirant_add_argument(arguments, &count, {key}, SPIRANT_VALUE_{kind})");
        statements += &format!("    {condition}{slot}->{field} = {value};\n");
    }

    format!(
        "\nstatic inline SpirantResult {function}(SpirantEngine engine, SpirantEmitter emitter, \
         {params}SpirantVoice *voice) {{
    SpirantArgument arguments[{}];
    size_t count = 0;
{statements}    return spirant_start(engine, emitter, {}, count ? arguments : NULL, count, voice);
}}\n",
        sound.params.len().max(1),
        quoted(&sound.name)
    )
}

fn command_reader(command: &Signature, struct_name: &str, function: &str) -> String {
    let mut fields = String::new();
    let mut reads = String::new();
    let names = identifiers(command.params.iter().map(|param| &param.name), Case::Snake);
    for (param, name) in command.params.iter().zip(names) {
        let CType { declarator, field, .. } = c_type(param.ty);
        let key = quoted(&param.name);
        fields += &format!("    {declarator}{name};\n");
        reads += &format!("    found->{name} = spirant_find_argument(event, {key}).{field};\n");
    }

    format!(
        "\ntypedef struct {{
    SpirantEmitter emitter;
{fields}}} {struct_name};

static inline bool {function}(const SpirantEvent *event, {struct_name} *found) {{
    if (event->kind != SPIRANT_EVENT_COMMAND || strcmp(event->name, {})) return false;
    found->emitter = event->emitter;
{reads}    return true;
}}\n",
        quoted(&command.name)
    )
}
