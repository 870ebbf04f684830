//! Errors and findings as the editor shows them.

use super::text::range;
use super::workspace::View;
use crate::check::Finding;
use gfxasm_asm::{Diagnostic, Origin, Place, Severity};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::ops::Range;

/// Editors slow down with many more, and nobody reads them.
const MOST_SHOWN: usize = 500;

pub struct Problem {
    pub line: u32,
    pub shown: Value,
    pub remedy: Option<Remedy>,
}

pub enum Remedy {
    /// Text for the problem's range.
    Replace(String),
    /// Instructions to add beside its line.
    Insert(Vec<String>),
}

struct Collector<'a> {
    view: &'a View<'a>,
    problems: Vec<Problem>,
    /// A macro's line has the same problem in each of its expansions.
    seen: HashSet<(u32, &'a str)>,
}

/// The problems of one document. One in another file shows at the line that leads there.
pub fn find(view: &View<'_>) -> Vec<Problem> {
    let mut collector = Collector { view, problems: Vec::new(), seen: HashSet::new() };
    let assembly = &view.analysis.assembly;
    for diagnostic in &assembly.diagnostics {
        collector.add(diagnostic, diagnostic.severity, None);
    }
    // Another file may define these.
    for (_, diagnostic) in &assembly.undeclared {
        collector.add(diagnostic, Severity::Warning, None);
    }
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        for finding in view.analysis.findings.iter().filter(|finding| finding.diagnostic.severity == severity) {
            collector.add(&finding.diagnostic, severity, Some(finding));
        }
    }
    if let Some(Problem { shown, remedy, .. }) = collector.problems.get_mut(MOST_SHOWN) {
        let message = format!("only {MOST_SHOWN} problems are shown; `gfxasm check` lists them all");
        *shown = json!({ "range": shown["range"], "severity": level(Severity::Note), "source": "gfxasm", "message": message });
        *remedy = None;
    }
    collector.problems
}

fn level(severity: Severity) -> u8 {
    match severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    }
}

/// Where a place's span is in its line as written. In a macro, the arguments may have moved or made it.
fn written_span(line: &str, place: &Place) -> Option<Range<usize>> {
    let mark = if place.line == 1 && line.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let span = place.span.start + mark..place.span.end + mark;
    (line.get(span.clone()) == place.text.get(place.span.clone())).then_some(span)
}

fn whole(line: &str) -> Range<usize> {
    line.len() - line.trim_start().len()..line.len()
}

impl<'a> Collector<'a> {
    fn add(&mut self, diagnostic: &'a Diagnostic, severity: Severity, finding: Option<&Finding>) {
        let view = self.view;
        let calls = finding.map_or(&diagnostic.chain[..], Finding::calls).iter().map(|origin| &origin.place);
        let mut here =
            diagnostic.place.iter().chain(calls).filter(|place| view.file_named(&place.file) == Some(view.file));
        match here.next() {
            None if diagnostic.place.is_none() && view.file == 0 => self.show(None, diagnostic, severity, finding),
            None => {}
            Some(inner) => {
                self.show(Some(inner), diagnostic, severity, finding);
                // The mistake may be in the arguments.
                let has_arguments = finding.is_none() && view.document.text.line(inner.line).contains('\\');
                if let Some(outer) = here.next_back().filter(|_| has_arguments) {
                    self.show(Some(outer), diagnostic, severity, finding);
                }
            }
        }
    }

    fn show(&mut self, at: Option<&Place>, diagnostic: &'a Diagnostic, severity: Severity, finding: Option<&Finding>) {
        let line = at.map_or(1, |place| place.line);
        if self.problems.len() > MOST_SHOWN || !self.seen.insert((line, &diagnostic.message)) {
            return;
        }
        let text = self.view.document.text.line(line);
        let span = at.and_then(|place| written_span(text, place));
        let is_own = at == diagnostic.place.as_ref();
        let remedy = match (finding, &diagnostic.replacement) {
            (Some(finding), _) if !finding.cure.is_empty() && self.view.file == 0 => {
                Some(Remedy::Insert(finding.cure.clone()))
            }
            (_, Some(replacement)) if is_own && span.is_some() => Some(Remedy::Replace(replacement.clone())),
            _ => None,
        };
        let own = diagnostic.place.iter().filter(|_| !is_own).map(|place| ("it is here", place));
        let others = own.chain(diagnostic.chain.iter().map(|Origin { message, place }| (&**message, place)));
        let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!("\n{help}"));
        let mut shown = json!({
            "severity": level(severity),
            "source": "gfxasm",
            "message": format!("{}{help}", diagnostic.message),
        });
        shown["range"] = range(line, text, span.unwrap_or_else(|| whole(text)));
        shown["relatedInformation"] = others.filter_map(|(message, place)| self.related(message, place)).collect();
        if let Some(finding) = finding {
            shown["code"] = finding.rule.id.into();
        }
        self.problems.push(Problem { line, shown, remedy });
    }

    fn related(&self, message: &str, place: &Place) -> Option<Value> {
        let file = self.view.file_named(&place.file)?;
        let line = String::from_utf8_lossy(self.view.analysis.assembly.map.files[file as usize].line(place.line));
        let mut related = json!({ "message": message, "location": { "uri": self.view.uri(file) } });
        related["location"]["range"] =
            range(place.line, &line, written_span(&line, place).unwrap_or_else(|| whole(&line)));
        Some(related)
    }
}
