//! `check`, `fix` and `cfg`, through the library and the command line.

mod commands;
mod compiled;
mod effects;
mod fixing;
mod resources;
mod rules;

use gfxasm::Target;
use gfxasm::assemble::{Options, Severity};
use gfxasm::check::{Checks, Report, check_source, fix_source};

/// `gfx1100` or `gfx1100,+wavefrontsize64`.
fn target(name: &str) -> Target {
    let (id, attributes) = name.split_once(',').unwrap_or((name, ""));
    Target::from_id(id).unwrap().with_attributes(attributes).unwrap()
}

fn options(name: &str) -> Options {
    Options { target: Some(target(name)), ..Options::default() }
}

fn check_with(target: &str, text: &str, checks: Checks<'_>) -> Report {
    check_source("test.s", text.as_bytes(), &options(target), checks)
        .unwrap_or_else(|errors| panic!("{}\n{text}", errors[0]))
}

/// Each finding as `rule@line`, with `?` after a rule that is not an error.
fn summary(report: &Report) -> Vec<String> {
    let brief = |finding: &gfxasm::check::Finding| {
        let doubt = if finding.diagnostic.severity == Severity::Error { "" } else { "?" };
        format!("{}{doubt}@{}", finding.rule.id, finding.diagnostic.place.as_ref().map_or(0, |place| place.line))
    };
    report.findings.iter().map(brief).collect()
}

fn check(target: &str, text: &str) -> Vec<String> {
    summary(&check_with(target, text, Checks::default()))
}

fn fix(target: &str, text: &str) -> String {
    String::from_utf8(fix_source("test.s", text.as_bytes(), &options(target), &[]).unwrap().bytes).unwrap()
}

/// A kernel with this body, which starts on line 2, and these lines in its descriptor.
fn kernel(body: &str, descriptor: &str) -> String {
    format!("k: .p2align 8\n{body}\n.rodata\n.p2align 6\n.amdhsa_kernel k\n{descriptor}\n.end_amdhsa_kernel\n")
}
