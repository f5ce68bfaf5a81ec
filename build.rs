//! Gives the linker `layout.ld`.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=layout.ld");
    // A linker that the user chose, such as mold, may not read scripts.
    let linker_is_chosen = var("RUSTC_LINKER").is_ok()
        || var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("link"));
    let is = |name, value| var(name).is_ok_and(|set| set == value);
    if is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") && !linker_is_chosen {
        let folder = var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
        println!("cargo::rustc-link-arg-bins=-T{folder}/layout.ld");
    }
}
