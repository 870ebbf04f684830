//! `gfxasm fix`

use super::each_object;
use super::findings::{Findings, Format, Input, counted};
use crate::check::{Fixed, fix_object, fix_source};
use crate::cli::source::SourceOptions;
use crate::cli::{Failure, Outcome, TargetOptions, files, report};
use crate::disassemble::container;
use clap::Args;
use gfxasm_asm::Diagnostic;
use std::path::PathBuf;

/// Insert the waits and nops that `check` finds missing
#[derive(Args)]
pub struct Fix {
    /// A source or a code object
    file: PathBuf,
    /// Where to write it, which may be the same file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    source: SourceOptions,
    /// Insert nothing for these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = super::known_rule)]
    allow: Vec<&'static str>,
    /// How to print what is left
    #[arg(long, value_enum, default_value_t)]
    format: report::Format,
}

impl Fix {
    pub fn run(self) -> Outcome {
        let (bytes, file) = (files::read(&self.file)?, &*files::name(&self.file));
        let fixed = match container::is_binary(&bytes) {
            true => self.binary(&bytes)?,
            false => fix_source(file, &bytes, &self.source.options(&self.target)?, &self.allow),
        };
        drop(bytes);
        let is_json = self.format == report::Format::Json;
        let mut findings = Findings::new(
            if is_json { Format::Json } else { Format::Text },
            is_json && !files::is_standard(&self.output),
        );
        let mut inserted = 0;
        match fixed {
            Ok(mut fixed) => {
                files::write(&self.output, &fixed.bytes)?;
                // What is left has the lines and addresses of the output.
                let output =
                    if files::is_standard(&self.output) { "<stdout>".into() } else { files::name(&self.output) };
                for diagnostic in fixed.left.findings.iter_mut().map(|finding| &mut finding.diagnostic) {
                    let places =
                        diagnostic.place.iter_mut().chain(diagnostic.chain.iter_mut().map(|origin| &mut origin.place));
                    places.filter(|place| *place.file == *file).for_each(|place| place.file = (*output).into());
                }
                findings.add(&Input { file: &output, object: None }, fixed.left);
                inserted = fixed.inserted;
            }
            Err(diagnostics) => findings.refuse(&diagnostics),
        }
        findings.finish(|_| format!("inserted {}; left", counted(inserted, "instruction")))
    }

    fn binary(&self, bytes: &[u8]) -> Outcome<Result<Fixed, Vec<Diagnostic>>> {
        let mut fixed = Err(Vec::new());
        each_object(&self.file, bytes, &self.target, None, |chosen, target| {
            if chosen.found.origin.offset != 0 || chosen.found.origin.compressed {
                let advice = "fix changes one code object, not a file that holds some; get them with `gfxasm extract`";
                return Err(Failure::in_file(&self.file, advice));
            }
            fixed = fix_object(bytes, target, &self.allow);
            Ok(())
        })?;
        Ok(fixed)
    }
}
