//! Each script in `errors/` has a snapshot of all that the compiler says about it. Review changes
//! with `cargo insta review`.

use spirant_tests::{compile, compile_with, files_in};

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

#[test]
fn a_flood_of_one_kind_of_warning_hides_no_other() {
    let rows: String = (0..2500).map(|row| format!("L{row},Hi\n")).collect();
    let table = format!("key,en\n{rows}LAST,");
    let bank = compile_with("strings \"lines.csv\"", &[("lines.csv", table.as_bytes())]).unwrap();

    let [unused @ .., untranslated, unlisted] = bank.warnings() else { panic!("too few warnings") };
    let lines: Vec<u32> = unused.iter().map(|found| found.place.as_ref().unwrap().line).collect();
    assert_eq!(lines, (2..2002).collect::<Vec<_>>());
    assert_eq!(untranslated.message, "`LAST` is untranslated in `en`");
    assert!(unlisted.message.starts_with("not listed: 501 more"), "{}", unlisted.message);
}
