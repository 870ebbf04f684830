//! `gfxasm check`, and beside it `fix` and `cfg`.

pub mod cfg;
mod findings;
pub mod fix;
mod sarif;

use super::source::SourceOptions;
use super::{Failure, Outcome, TargetOptions, files};
use crate::Target;
use crate::check::{Checks, check_code, check_object, check_source, rules_table};
use crate::disassemble::{Chosen, Error, Selection, container};
use clap::Args;
use findings::{Findings, Format, Input, counted};
use gfxasm_asm::Diagnostic;
use gfxasm_isa::Setting;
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

fn known_rule(name: &str) -> Result<&'static str, String> {
    let ids = || crate::check::rules().map(|rule| rule.id);
    ids().find(|&id| id == name).ok_or_else(|| match gfxasm_object::nearest(name, ids()) {
        Some(nearest) => format!("there is no such rule; did you mean {nearest}?"),
        None => "there is no such rule; `gfxasm check --rules` lists them".to_owned(),
    })
}

/// Calls `visit` on each code object that a selection matches, with the target to read it as.
fn each_object(
    path: &Path,
    file: &[u8],
    options: &TargetOptions,
    kernel: Option<String>,
    mut visit: impl FnMut(&Chosen<'_>, Target) -> Outcome,
) -> Outcome {
    let selection = Selection { target: options.target()?, kernel, index: None };
    let mut outcome = Ok(());
    let visited = selection.visit(file, |chosen| {
        let mut target = chosen.known_target()?;
        // Code that runs either way is checked for the setting that was asked for.
        if let Some(asked) = selection.target.filter(|_| target.xnack == Setting::Any) {
            target.xnack = asked.xnack;
        }
        if outcome.is_ok() {
            outcome = options.adjust(target).and_then(|target| visit(&chosen, target));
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
            findings.add(&Input { file, object: None }, check_code(&bytes, self.target.required()?, checks));
        } else if container::is_binary(&bytes) {
            each_object(path, &bytes, &self.target, None, |chosen, target| {
                let object = (chosen.found.bytes().len() != bytes.len())
                    .then(|| (chosen.found.origin.index, target.to_string()));
                findings.add(&Input { file, object }, check_object(&chosen.object, target, checks));
                Ok(())
            })?;
        } else {
            match check_source(file, &bytes, &self.source.options(&self.target)?, checks) {
                Ok(report) => findings.add(&Input { file, object: None }, report),
                Err(diagnostics) => findings.refuse(&diagnostics),
            }
        }
        Ok(())
    }
}
