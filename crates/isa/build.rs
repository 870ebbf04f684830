//! Generates the instruction tables. The build fails if the description is ambiguous.

use std::{env, error::Error, fs, path::Path, process::ExitCode};

fn generate() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=spec");
    let tables = gfxasm_isa_gen::generate(&gfxasm_isa_gen::read_folder(Path::new("spec"))?)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tables.rs"), tables)?)
}

fn main() -> ExitCode {
    generate().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
