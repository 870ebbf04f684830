//! Assembles, disassembles or checks one file: `tool as|dis|check FILE [TARGET] > OUT`

use gfxasm::assemble::{Input, Output};
use gfxasm::{Severity, Toolchain};
use std::io::{Write, stdout};
use std::{error::Error, process::ExitCode};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

fn run(arguments: &[String]) -> Result<bool, Box<dyn Error>> {
    const USAGE: &str = "usage: tool as|dis|check FILE [TARGET]";
    let [command, name, target @ ..] = arguments else { return Err(USAGE.into()) };
    let (toolchain, bytes) = (Toolchain::new(target.first().map(String::as_str), "")?, &std::fs::read(name)?);
    match command.as_str() {
        "as" => stdout().write_all(&toolchain.assemble(&[Input { name, bytes }], Output::Loadable)?.bytes)?,
        "dis" => toolchain.write_listing(bytes, None, None, Default::default(), &mut stdout())?,
        "check" => {
            let findings = toolchain.check(name, bytes, Default::default())?;
            findings.iter().for_each(|(_, finding)| println!("{finding}"));
            return Ok(findings.iter().all(|(_, finding)| finding.diagnostic.severity != Severity::Error));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(stdout().flush().map(|()| true)?)
}

fn main() -> ExitCode {
    let is_clean = run(&Vec::from_iter(std::env::args().skip(1))).inspect_err(|error| eprintln!("{error}"));
    if is_clean.unwrap_or(false) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
