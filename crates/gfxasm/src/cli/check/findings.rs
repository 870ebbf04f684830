//! Prints findings as text, JSON Lines or SARIF.

use super::sarif;
use crate::check::{Finding, Kind, Report};
use crate::cli::report::{Reporter, Style};
use crate::cli::{Failure, Outcome, files};
use clap::ValueEnum;
use gfxasm_asm::{Diagnostic, Severity};
use serde_json::{Value, json};

/// The value of `--format`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// JSON Lines
    Json,
    /// A SARIF 2.1.0 log
    Sarif,
}

/// Where findings come from.
pub struct Input<'a> {
    pub file: &'a str,
    /// The index and target of a code object in a larger file.
    pub object: Option<(usize, String)>,
}

pub struct Findings {
    format: Format,
    reporter: Reporter,
    sarif: Vec<Value>,
    instructions: usize,
    errors: usize,
    warnings: usize,
    unchecked: usize,
    unreadable: usize,
}

impl Findings {
    /// Findings go to standard output unless something else is written there.
    pub fn new(format: Format, on_stdout: bool) -> Self {
        let style = if format == Format::Json { Style::Json } else { Style::Rich };
        let reporter =
            if on_stdout && format != Format::Sarif { Reporter::on_stdout(style) } else { Reporter::on_stderr(style) };
        Self {
            format,
            reporter,
            sarif: Vec::new(),
            instructions: 0,
            errors: 0,
            warnings: 0,
            unchecked: 0,
            unreadable: 0,
        }
    }

    /// Shows why an input could not be checked.
    pub fn refuse(&mut self, diagnostics: &[Diagnostic]) {
        self.unreadable += 1;
        diagnostics.iter().for_each(|diagnostic| self.reporter.emit_with(diagnostic, [("kind", json!("input"))]));
    }

    pub fn add(&mut self, input: &Input<'_>, report: Report) {
        self.instructions += report.instructions;
        self.errors += report.count(Severity::Error);
        self.warnings += report.count(Severity::Warning);
        for finding in report.findings {
            self.unchecked += usize::from(finding.rule.kind == Kind::Unchecked);
            match self.format {
                Format::Text => self.text(input, finding),
                Format::Json => self.json(input, &finding),
                Format::Sarif => self.sarif.push(sarif::result(input.file, &finding)),
            }
        }
    }

    fn text(&mut self, input: &Input<'_>, finding: Finding) {
        let Finding { rule, mut diagnostic, function, site, cause, .. } = finding;
        diagnostic.message += &format!(" [{}]", rule.id);
        if diagnostic.place.is_none() {
            let object = input
                .object
                .as_ref()
                .map_or(String::new(), |(index, target)| format!(" (code object {index}, {target})"));
            let function = if function.is_empty() { function } else { format!(" in {function}") };
            let cause =
                cause.map_or(String::new(), |cause| format!(", after `{}` at {:#x}", cause.instruction, cause.address));
            let place =
                format!("{}{object}{function}: `{}` at {:#x}{cause}", input.file, site.instruction, site.address);
            diagnostic.message = format!("{place}: {}", diagnostic.message);
        }
        self.reporter.emit(&diagnostic);
    }

    fn json(&mut self, input: &Input<'_>, finding: &Finding) {
        let mut keys = vec![("kind", json!(finding.rule.kind.name())), ("rule", json!(finding.rule.id))];
        if finding.diagnostic.place.is_none() {
            keys.extend([
                ("file", json!(input.file)),
                ("address", json!(finding.site.address)),
                ("text", json!(finding.site.instruction)),
            ]);
            keys.extend(
                input.object.iter().flat_map(|(index, target)| [("object", json!(index)), ("target", json!(target))]),
            );
        }
        keys.extend((!finding.function.is_empty()).then(|| ("function", json!(finding.function))));
        keys.extend(finding.cause.iter().map(|cause| match finding.cause_line {
            Some(line) => ("cause", json!({ "line": line, "text": cause.instruction })),
            None => ("cause", json!({ "address": cause.address, "text": cause.instruction })),
        }));
        keys.extend((!finding.cure.is_empty()).then(|| ("insert", json!(finding.cure))));
        self.reporter.emit_with(&finding.diagnostic, keys);
    }

    /// Ends the report, with `done` and the counts on standard error for people. Fails if there was an error.
    pub fn finish(self, done: impl FnOnce(usize) -> String) -> Outcome {
        drop(self.reporter);
        let mut shown = Ok(());
        if self.format == Format::Sarif {
            shown =
                files::write("-".as_ref(), format!("{:#}\n", sarif::log(self.sarif, self.unreadable == 0)).as_bytes());
        } else if self.format == Format::Text && (self.instructions > 0 || self.unreadable == 0) {
            let mut parts = vec![counted(self.errors, "error"), counted(self.warnings, "warning")];
            parts.extend((self.unchecked > 0).then(|| format!("{} unchecked", counted(self.unchecked, "place"))));
            parts.extend((self.unreadable > 0).then(|| format!("{} not read", counted(self.unreadable, "input"))));
            let summary = format!("{}: {}", done(self.instructions), parts.join(", "));
            Reporter::new(Style::Plain).emit(&Diagnostic::new(Severity::Note, summary));
        }
        if self.errors + self.unreadable > 0 { Err(Failure::Reported) } else { shown }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
