//! Each script in `errors/` beside all that the compiler says of it. `cargo insta review` shows changes.

use spirant_tests::{compile, files_in};

#[test]
fn every_mistake_gets_its_message() {
    for (path, script) in files_in("tests/errors", "scr") {
        let diagnostics = compile(&script)
            .map_or_else(|error| error.diagnostics, |bank| bank.warnings().to_vec());
        let shown: Vec<String> = diagnostics.iter().map(ToString::to_string).collect();
        insta::with_settings!({ snapshot_path => "../../errors", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), shown.join("\n\n"));
        });
    }
}
