//! Gives the shared library its own name, so that a game does not record the path that it was
//! linked from.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default().as_str() {
        "linux" | "android" => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libspirant_c.so"),
        "macos" | "ios" => {
            println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libspirant_c.dylib");
        }
        _ => {}
    }
}
