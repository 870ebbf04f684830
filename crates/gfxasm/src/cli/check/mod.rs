//! `gfxasm check`, and beside it `fix` and `cfg`.

pub mod cfg;
mod findings;
pub mod fix;
mod sarif;

use super::source::SourceOptions;
use super::{Failure, Outcome, TargetOptions, files};
use crate::check::{Checks, known_rule, rules_table, target_of};
use crate::disassemble::{Chosen, Error};
use crate::{Target, Toolchain};
use clap::Args;
use findings::{Findings, Format, Input, counted};
use gfxasm_asm::Diagnostic;
use std::path::{Path, PathBuf};

/// Find hazards, missing waits and wrong register counts
#[derive(Args)]
pub struct Check {
    /// Sources, code objects, or libraries and bundles that hold code objects
    #[arg(value_name = "FILE", required_unless_present = "rules")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    source: SourceOptions,
    /// The files are bare machine code
    #[arg(long)]
    raw: bool,
    /// Also note waits and nops that do more than is needed
    #[arg(long)]
    needless: bool,
    /// Leave out the findings of these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = known_rule)]
    allow: Vec<&'static str>,
    /// List the rules instead
    #[arg(long, exclusive = true)]
    rules: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Calls `visit` on each code object that a selection matches, with the target to read it as.
fn each_object(
    path: &Path,
    file: &[u8],
    options: &TargetOptions,
    kernel: Option<String>,
    mut visit: impl FnMut(&Chosen<'_>, Target) -> Outcome,
) -> Outcome {
    let selection = options.selection(kernel, None)?;
    let mut outcome = Ok(());
    let visited = selection.visit(file, |chosen| {
        let target = target_of(&chosen, &selection)?;
        if outcome.is_ok() {
            outcome = visit(&chosen, target);
        }
        Ok::<(), Error>(())
    });
    outcome.and(visited.map_err(|error| Failure::in_file(path, error)))
}

impl Check {
    pub fn run(self) -> Outcome {
        if self.rules {
            return files::write("-".as_ref(), rules_table().as_bytes());
        }
        self.target.target()?;
        let mut findings = Findings::new(self.format, true);
        for path in &self.files {
            match self.check(path, &mut findings) {
                Err(Failure::Error(message)) => findings.refuse(&[Diagnostic::error(message)]),
                other => other?,
            }
        }
        findings.finish(|instructions| format!("checked {}", counted(instructions, "instruction")))
    }

    fn check(&self, path: &Path, findings: &mut Findings) -> Outcome {
        let (bytes, file) = (files::read(path)?, &*files::name(path));
        let checks = Checks { needless: self.needless, allowed: &self.allow };
        if self.raw {
            self.target.required()?;
        }
        let toolchain = Toolchain { options: self.source.options(&self.target)?, raw: self.raw };
        let checked = toolchain.check_each(file, &bytes, checks, |object, report| {
            findings.add(&Input { file, object: object.map(|(index, target)| (index, target.to_string())) }, report);
        });
        checked.unwrap_or_else(|errors| findings.refuse(&errors.diagnostics));
        Ok(())
    }
}
