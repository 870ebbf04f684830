//! Finds hazards, missing waits and wrong register counts, cures what it can, and draws control flow.
//!
//! ```
//! use gfxasm::check::{Checks, check_source, fix_source};
//!
//! let options = gfxasm::assemble::Options { target: gfxasm::Target::from_id("gfx942").ok(), ..Default::default() };
//! let text = b"v_rcp_f32 v0, v1\nv_mul_f32 v2, v0, v0\n";
//! let report = check_source("example.s", text, &options, Checks::default()).unwrap();
//! assert_eq!(report.findings[0].rule.id, "trans-valu");
//! let fixed = fix_source("example.s", text, &options, &[]).unwrap();
//! assert_eq!(fixed.bytes, b"v_rcp_f32 v0, v1\ns_nop 0\nv_mul_f32 v2, v0, v0\n");
//! ```

mod callees;
mod edit;
mod fix;
mod flow;
mod picture;
mod source;
mod unit;

pub use fix::{Fixed, fix_line, fix_object, fix_source};
pub use flow::{FlowError, draw_object, draw_source};
pub use gfxasm_analysis::{Cure, Insertion, Kind, Rule, rules};

use crate::Target;
use crate::disassemble::{self, Chosen, Selection};
use gfxasm_analysis::{self as analysis, Analyser};
use gfxasm_asm::{Assembly, Diagnostic, Options, Severity};
use gfxasm_container::CodeObject;
use rayon::prelude::*;
use source::Source;
use unit::Unit;

/// What to look for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checks<'a> {
    /// Note waits and nops that do more than is needed.
    pub needless: bool,
    /// The ids of rules to leave out.
    pub allowed: &'a [&'a str],
}

/// An instruction in a binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// Its address, or in a relocatable object its offset in its section.
    pub address: u64,
    /// Its text.
    pub instruction: String,
}

/// One problem.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule that is broken.
    pub rule: &'static Rule,
    /// The message. For source its place is the instruction that comes too early, and its chain holds that one's macro
    /// calls, then the earlier instruction and its calls.
    pub diagnostic: Diagnostic,
    /// The kernel or function, if it has a name.
    pub function: String,
    /// The instruction that comes too early.
    pub site: Site,
    /// The earlier instruction that it conflicts with.
    pub cause: Option<Site>,
    /// The source line of that one.
    pub cause_line: Option<u32>,
    /// The instructions that cure it.
    pub cure: Vec<String>,
}

impl Finding {
    /// The macro calls and includes that led to the instruction that comes too early, innermost first.
    pub fn calls(&self) -> &[gfxasm_asm::Origin] {
        self.diagnostic.chain.split(|origin| origin.message == source::EARLIER).next().unwrap_or_default()
    }
}

/// One line, which starts with the place in the source or else the address.
impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.diagnostic.place.is_none() {
            let joint = if self.function.is_empty() { "" } else { " " };
            write!(f, "{}{joint}at {:#x}: ", self.function.escape_debug(), self.site.address)?;
        }
        write!(f, "{} [{}]", self.diagnostic, self.rule.id)
    }
}

/// The result of a check.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The findings, in the order of the code.
    pub findings: Vec<Finding>,
    /// How many instructions were read.
    pub instructions: usize,
}

impl Report {
    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

/// Assembles and checks source text. Fails with the assembler's messages if the text has errors.
pub fn check_source(name: &str, text: &[u8], options: &Options, checks: Checks<'_>) -> Result<Report, Vec<Diagnostic>> {
    check_assembly(&source::assemble(name, text, options)?, checks).map_err(|error| vec![*error])
}

/// Checks what the assembler made. Findings have places only if it was asked for a source map.
pub fn check_assembly(assembly: &Assembly, checks: Checks<'_>) -> Result<Report, Box<Diagnostic>> {
    source::with_units(assembly, |source, units| report(units, Some(source), checks))
}

/// Checks a code object as `target`, which is normally [`CodeObject::target`].
pub fn check_object(object: &CodeObject<'_>, target: Target, checks: Checks<'_>) -> Report {
    report(&unit::units(object, target), None, checks)
}

/// Checks bare machine code as the start of a kernel.
pub fn check_code(code: &[u8], target: Target, checks: Checks<'_>) -> Report {
    report(&[Unit::bare(code, target)], None, checks)
}

/// An error for each kernel whose reachable code names a vector register that its descriptor does not allocate.
pub(crate) fn overruns(name: &str, text: &[u8], options: &Options) -> Vec<Diagnostic> {
    let find = |source: &Source<'_>, units: &[Unit<'_>]| {
        let kernels = units.iter().filter(|unit| unit.allocation.is_some());
        let found = kernels.flat_map(|unit| {
            Analyser::new(unit.target).check_registers(&unit.function()).into_iter().map(move |found| (unit, found))
        });
        let overruns = found.filter(|(_, found)| *found.rule == analysis::VECTOR_OVERRUN);
        overruns.map(|(unit, found)| describe(unit, Some(source), found).diagnostic).collect()
    };
    source::assemble(name, text, options)
        .ok()
        .and_then(|assembly| source::with_units(&assembly, find).ok())
        .unwrap_or_default()
}

/// The id of a rule, or what was probably meant.
pub(crate) fn known_rule(name: &str) -> Result<&'static str, String> {
    let ids = || rules().map(|rule| rule.id);
    ids().find(|&id| id == name).ok_or_else(|| match gfxasm_object::nearest(name, ids()) {
        Some(nearest) => format!("there is no such rule; did you mean {nearest}?"),
        None => "there is no such rule; `gfxasm check --rules` lists them".to_owned(),
    })
}

/// The target to check a code object as. Code that runs with or without `xnack` gets the setting that was asked for.
pub(crate) fn target_of(chosen: &Chosen<'_>, selection: &Selection) -> Result<Target, disassemble::Error> {
    let target = chosen.known_target()?;
    let asked = selection.target.filter(|_| target.xnack == gfxasm_isa::Setting::Any);
    Ok(Target { xnack: asked.unwrap_or(target).xnack, ..target })
}

/// The rules as a Markdown table.
pub fn rules_table() -> String {
    let row = |rule: &Rule| {
        format!(
            "| `{}` | {} | {} | {} | {} |\n",
            rule.id,
            rule.kind.name(),
            rule.processors,
            rule.source,
            rule.explanation
        )
    };
    "| Rule | Kind | Generations | Source | Explanation |\n|---|---|---|---|---|\n".to_owned()
        + &rules().map(row).collect::<String>()
}

/// Does some work on each unit, on all cores, and returns the results in order.
fn for_each_unit<T: Send>(units: &[Unit<'_>], work: impl Fn(&mut Analyser, &Unit<'_>) -> T + Sync) -> Vec<T> {
    let each = |kept: &mut Option<Analyser>, unit: &Unit<'_>| {
        kept.take_if(|analyser| *analyser.target() != unit.target);
        work(kept.get_or_insert_with(|| Analyser::new(unit.target)), unit)
    };
    match units {
        // Starting threads takes longer than checking a typical kernel.
        [only] => vec![each(&mut None, only)],
        _ => units.par_iter().map_init(|| None, each).collect(),
    }
}

fn analyse(
    analyser: &mut Analyser,
    unit: &Unit<'_>,
    source: Option<&Source<'_>>,
    checks: Checks<'_>,
    curing: bool,
) -> Vec<analysis::Finding> {
    let allowed = |offset: u32, rule: &Rule| {
        checks.allowed.contains(&rule.id) || source.is_some_and(|source| source.allows(unit, offset, rule))
    };
    let mut found: Vec<_> = unit.disagreements.iter().filter(|found| !allowed(0, found.rule)).cloned().collect();
    found.extend(
        analyser
            .check(&unit.function(), &analysis::Options { allowed: Some(&allowed), needless: checks.needless, curing }),
    );
    found
}

fn report(units: &[Unit<'_>], source: Option<&Source<'_>>, checks: Checks<'_>) -> Report {
    let parts = for_each_unit(units, |analyser, unit| {
        let found = analyse(analyser, unit, source, checks, false);
        (found.into_iter().map(|found| describe(unit, source, found)).collect::<Vec<_>>(), analyser.instruction_count())
    });
    Report {
        instructions: parts.iter().map(|part| part.1).sum(),
        findings: parts.into_iter().flat_map(|part| part.0).collect(),
    }
}

fn describe(unit: &Unit<'_>, source: Option<&Source<'_>>, found: analysis::Finding) -> Finding {
    let severity = match found.severity {
        analysis::Severity::Error => Severity::Error,
        analysis::Severity::Warning => Severity::Warning,
        analysis::Severity::Note => Severity::Note,
    };
    let cure = found.cure.as_ref().map(|cure| cure.insertion.lines(&unit.target)).unwrap_or_default();
    let side = match &found.cure {
        Some(cure) if cure.after || cure.offset != found.offset => "after",
        _ => "before",
    };
    let help = (!cure.is_empty()).then(|| format!("insert `{}` {side} it", cure.join("`, `")));
    let mut diagnostic = Diagnostic { help, ..Diagnostic::new(severity, found.message) };
    let cause_line =
        source.and_then(|source| source.locate(unit, found.rule, found.offset, found.cause, &mut diagnostic));
    let site = |offset| Site { address: unit.address + u64::from(offset), instruction: unit.text_at(offset, None) };
    let function = String::from_utf8_lossy(unit.name).into_owned();
    Finding {
        rule: found.rule,
        diagnostic,
        function,
        site: site(found.offset),
        cause: found.cause.map(site),
        cause_line,
        cure,
    }
}
