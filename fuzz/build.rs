fn main() {
    println!("cargo::rerun-if-changed=src/calls.c");
    cc::Build::new()
        .file("src/calls.c")
        .include("../bindings/c/include")
        .warnings_into_errors(true)
        .compile("calls");
}
