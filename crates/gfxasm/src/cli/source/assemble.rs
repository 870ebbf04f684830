//! `gfxasm as`.

use super::job::{DependencyFile, Job};
use super::{SourceOptions, build_id};
use crate::assemble::{Assembler, DwarfOptions, LinkOptions, Options, Output};
use crate::cli::report::Format;
use crate::cli::{Failure, Outcome, TargetOptions};
use clap::{Args, value_parser};
use std::{ffi::OsString, path::PathBuf};

/// Assemble sources, and link them and any objects into a loadable code object
#[derive(Args)]
pub struct As {
    /// Sources and relocatable objects, or @FILE for the arguments in a file
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The file to write; with -c and several inputs, the folder
    #[arg(short, value_name = "OUT", required_unless_present = "relocatable")]
    output: Option<PathBuf>,
    /// Stop at a relocatable object for each source
    #[arg(short = 'c')]
    relocatable: bool,
    /// Write bare code, with no ELF around it
    #[arg(long, conflicts_with = "relocatable")]
    raw: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    source: SourceOptions,
    /// The code object version where the source names none [default: 6]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(4..=6))]
    code_object_version: Option<u8>,
    /// Describe the source's lines for debuggers and profilers
    #[arg(short = 'g')]
    debug_lines: bool,
    /// Write NEW for a path that starts with OLD in debug information
    #[arg(long, value_name = "OLD=NEW")]
    debug_prefix_map: Vec<String>,
    /// Add a note that identifies the contents: fast, md5, sha1 or 0xHEX
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "sha1")]
    build_id: Option<String>,
    /// Refuse undefined symbols even if they are declared external
    #[arg(long)]
    no_undefined: bool,
    /// Write a rule for Make beside the output (also -MD)
    #[arg(long = "MD")]
    dependencies: bool,
    /// Write that rule to this file (also -MF)
    #[arg(long = "MF", value_name = "FILE")]
    dependency_file: Option<PathBuf>,
    /// How to show messages
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Opens response files, and gives the compiler's `-MD` and `-MF` the second dash that clap needs.
pub fn prepare_arguments(arguments: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let long = |argument: OsString| {
        if argument == "-MD" || argument == "-MF" { format!("-{}", argument.display()).into() } else { argument }
    };
    Ok(super::flags::expand_response_files(arguments)?.into_iter().map(long).collect())
}

impl As {
    pub fn run(self) -> Outcome {
        let prefixes = self.debug_prefix_map.iter().map(|pair| super::prefix_map(pair)).collect::<Outcome<_>>()?;
        let options = Options {
            code_object_version: self.code_object_version,
            debug_lines: self.debug_lines,
            dwarf: DwarfOptions { prefixes, ..DwarfOptions::default() },
            ..self.source.options(&self.target)?
        };
        let build_id = self.build_id.as_deref().map_or(Ok(None), build_id).map_err(Failure::usage)?;
        let wants_rule = self.dependencies || self.dependency_file.is_some();
        Job {
            assembler: Assembler { options, link: LinkOptions { build_id, no_undefined: self.no_undefined } },
            inputs: self.inputs,
            kind: match (self.raw, self.relocatable) {
                (true, _) => Output::Raw,
                (_, true) => Output::Relocatable,
                _ => Output::Loadable,
            },
            output: self.output,
            dependencies: wants_rule.then_some(DependencyFile { path: self.dependency_file, target: None }),
            style: self.format.into(),
        }
        .run()
    }
}
