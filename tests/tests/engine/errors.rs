//! Each script in `errors/` has a snapshot of all that the compiler says about it. Review changes
//! with `cargo insta review`.

use spirant_tests::{compile, files_in};

#[test]
fn every_mistake_gets_its_message() {
    for (path, script) in files_in("tests/errors", "scr") {
        let diagnostics = compile(&script)
            .map_or_else(|error| error.diagnostics, |bank| bank.warnings().to_vec());
        let shown: Vec<String> = diagnostics.iter().map(ToString::to_string).collect();

        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("../../errors");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, shown.join("\n\n")));
    }
}
