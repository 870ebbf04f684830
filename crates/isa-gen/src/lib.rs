//! Reads the instruction description, proves it unambiguous and writes the tables that `gfxasm-isa` includes.

mod processors;
mod source;

pub use source::{Error, Line, read_folder};
use std::fmt::Write;

/// Turns the description into Rust source.
pub fn generate(lines: &[Line]) -> Result<String, Error> {
    let table = processors::Processors::read(&lines.iter().collect::<Vec<_>>())?;
    let features = table.feature_names();
    let mut out = String::from(
        "/// Something that a processor has. Each generation is a feature of its descendants.\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum Feature {\n",
    );
    for name in &features {
        let camel: String = name.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect();
        writeln!(out, "/// `{name}` in the processor table.\n{camel},").ok();
    }
    writeln!(out, "}}\npub(crate) static PROCESSORS: &[ProcessorRecord] = &[").ok();
    for p in &table.all {
        let mask: u128 =
            features.iter().enumerate().filter(|(_, f)| p.features.contains(**f)).map(|(i, _)| 1 << i).sum();
        writeln!(out, "ProcessorRecord {{ name: {:?}, older_names: &{:?}, generation: {:?}, version: {:?}, elf_machine: {}, features: {mask} }},", p.name, p.older_names, p.ancestry[0], p.version, p.elf_machine).ok();
    }
    Ok(out + "];\n")
}
