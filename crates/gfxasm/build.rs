//! Puts the unwinder in the program. Loading `libgcc_s` for it takes a tenth of a short run.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let is_native = setting("TARGET").ends_with("-linux-gnu") && setting("TARGET") == setting("HOST");
    if !is_native || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let Ok(answer) = Command::new(linker).arg("-print-file-name=libgcc_eh.a").output() else { return };
    let archive = String::from_utf8_lossy(answer.stdout.trim_ascii());
    if Path::new(&*archive).is_absolute() {
        for argument in ["-Wl,--whole-archive", &archive, "-Wl,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}
