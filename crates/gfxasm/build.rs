//! Links the command so that it starts soon on Linux, as far as the system can.
//!
//! It is linked statically, as loading the C library takes a third of a short run.
//! `-C target-feature=+crt-static` would do it, but a package cannot ask for that. So the linker is given a folder in
//! which each shared library that `std` names is a script that leads to the archive.
//!
//! `order.ld` keeps the code of usual jobs together. Linux maps 64 KiB at a time, so scattered code is slow to load.

use std::{env, fs, io, path::Path, process::Command};

const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rerun-if-changed=order.ld");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let is_native = setting("TARGET").ends_with("-linux-gnu") && setting("TARGET") == setting("HOST");
    let is_chosen = ["crt-static", "prefer-dynamic", "relocation-model", "sanitizer"]
        .iter()
        .any(|flag| setting("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    if !is_native || is_chosen || env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let folder = setting("OUT_DIR");
    for library in LIBRARIES {
        let archive = if library == "gcc_s" { "gcc_eh" } else { library };
        let script = format!("GROUP(-l:lib{archive}.a -l:libgcc_eh.a -l:libgcc.a -l:libc.a)");
        fs::write(Path::new(&folder).join(format!("lib{library}.so")), script)?;
    }
    let order = Path::new(&setting("CARGO_MANIFEST_DIR")).join("order.ld");
    let all = [format!("-L{folder}"), "-static-pie".into(), format!("-T{}", order.display())];
    // Not every linker takes the script, and matching it against an unoptimised program is slow.
    let choices = [&all[..], &all[..2]];
    for arguments in &choices[usize::from(setting("OPT_LEVEL") != "3")..] {
        if works(Path::new(&folder), arguments)? {
            arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
            break;
        }
    }
    Ok(())
}

/// Whether a program that is linked this way can start a thread and unwind.
fn works(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }")?;
    let mut build = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    build.arg(source).arg("-o").arg(&program).args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    build.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    build.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut build) && succeeds(&mut Command::new(program)))
}
