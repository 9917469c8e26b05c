//! The C header and C#'s declarations are generated from the sources of this crate, and these tests
//! fail when a committed file is stale. `WRITE_HEADER=1 ./run test header` writes both anew.

mod csharp;

fn parse_sources() -> cbindgen::Bindings {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap()
}

fn assert_is_current(path: &str, generated: &str) {
    if std::env::var_os("WRITE_HEADER").is_some() {
        std::fs::write(path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "{path} is stale; run `WRITE_HEADER=1 ./run test header`");
}

#[test]
fn the_header_is_the_one_that_the_sources_give() {
    let mut header = Vec::new();
    parse_sources().write(&mut header);
    // cbindgen also puts the prefix of types before enumerators, which have their own.
    let header = String::from_utf8(header).unwrap().replace("SpirantSPIRANT_", "SPIRANT_");
    assert_is_current("include/spirant.h", &header);
}

#[test]
fn the_c_sharp_declarations_match_the_header() {
    assert_is_current("../csharp/Runtime/Core/Native.cs", &csharp::generate(&parse_sources()));
}
