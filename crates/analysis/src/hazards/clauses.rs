//! Soft clauses: with XNACK, an unbroken run of memory instructions may be replayed from its start.

use crate::class::*;
use crate::code::{Code, Op, how};
use crate::finding::{Kind, Processors, Source};
use crate::registers::{RegisterSet, Span};
use crate::{Context, Finding, Insertion, Rule, Severity};
use gfxasm_isa::{Feature, Setting};

const ON: Processors = Processors("gfx8 gfx9 gfx908 gfx90a gfx940 gfx950 gfx10 gfx125");

/// How many earlier members of a run LLVM always looks at.
const LLVM_REACH: usize = 5;

static REPLAY: Rule = Rule {
    id: "clause-replay",
    kind: Kind::Hazard,
    processors: ON,
    source: Source::Llvm,
    explanation: "With XNACK, no member of an unbroken run of scalar (before gfx10, also vector) memory instructions may write a register that one reads.",
};
static STORE_AFTER_LOAD: Rule = Rule {
    id: "clause-store",
    kind: Kind::Hazard,
    processors: ON,
    source: Source::Llvm,
    explanation: "With XNACK, LLVM also ends such a run before a store, which could change what a replayed load returns.",
};
pub(super) static RULES: [&Rule; 2] = [&REPLAY, &STORE_AFTER_LOAD];

#[derive(Default)]
struct Clause {
    start: usize,
    read: RegisterSet,
    written: RegisterSet,
    has_result: bool,
    /// Registers that it both reads and writes.
    clash: Option<Span>,
}

impl Clause {
    /// Adds the next instruction, and returns the rule that this breaks.
    fn add(&mut self, code: &Code, op: &Op) -> Option<&'static Rule> {
        let had_result = self.has_result;
        for used in code.uses(op) {
            if used.is(how::READ) {
                self.read.insert(used.span);
            }
            if used.is(how::WRITE) {
                self.written.insert(used.span);
                self.has_result = true;
            }
            if self.clash.is_none() && self.read.overlaps(used.span) && self.written.overlaps(used.span) {
                let mut registers = (used.span.first..used.span.end).map(|first| Span::new(first, 1));
                self.clash = registers.find(|one| self.read.overlaps(*one) && self.written.overlaps(*one));
            }
        }
        match () {
            () if had_result && self.clash.is_some() => Some(&REPLAY),
            () if had_result && op.is(STORE | ATOMIC) => Some(&STORE_AFTER_LOAD),
            () => None,
        }
    }
}

pub(super) fn check(context: &Context<'_>, demands: &mut [u8], findings: &mut Vec<Finding>) {
    let target = context.target;
    if !matches!(target.xnack, Setting::On | Setting::Any) || !ON.contains(target) {
        return;
    }
    let kinds = if target.has(Feature::Gfx10) { SMEM } else { SMEM | VMEM };
    let ops = &context.code.ops;
    let mut start = 0;
    for run in ops.chunk_by(|a, b| a.class & kinds == b.class & kinds) {
        let end = start + run.len();
        if run[0].is(kinds) && run.len() > 1 {
            check_run(context, start, end, findings);
        } else if !demands.is_empty() && start > 0 && end < ops.len() && run.iter().all(|op| op.is(NOP)) {
            let kind = ops[end].class & kinds;
            let before = ops[..start].iter().rev().take_while(|op| op.is(kind)).count();
            let mut joined = ops[start - before..start].iter().chain(ops[end..].iter().take_while(|op| op.is(kind)));
            let mut clause = Clause::default();
            if before > 0 && joined.any(|op| clause.add(context.code, op).is_some()) {
                demands[start] = demands[start].max(1);
            }
        }
        start = end;
    }
}

fn check_run(context: &Context<'_>, start: usize, end: usize, findings: &mut Vec<Finding>) {
    let (code, ops) = (context.code, &context.code.ops);
    let mut clause = Clause { start, ..Clause::default() };
    let is_on = context.target.xnack == Setting::On;
    for (index, op) in ops.iter().enumerate().take(end).skip(start) {
        let Some(rule) = clause.add(code, op) else { continue };
        let clashes = |member: &&Op| {
            clause.clash.is_some_and(|clash| code.uses(member).iter().any(|used| used.span.overlaps(clash)))
        };
        let cause = ops[clause.start..index].iter().find(clashes).unwrap_or(&ops[index - 1]);
        let mut message = match clause.clash {
            Some(clash) => format!(
                "{} joins a run of memory instructions that both reads and writes {clash}, so a replay would see a changed value",
                op.mnemonic
            ),
            None => format!(
                "{} joins a run of loads, whose replay could see what it stores; LLVM ends the run here and the manuals do not",
                op.mnemonic
            ),
        };
        if !is_on {
            message += "; this matters only with XNACK on, which a target with :xnack- rules out";
        }
        let is_near = ops[index.saturating_sub(LLVM_REACH).max(clause.start)..index]
            .iter()
            .any(|member| member.offset == cause.offset);
        if !is_near {
            message += "; LLVM 22 does not always look this far back";
        }
        let severity = if is_on && is_near && clause.clash.is_some() { Severity::Error } else { Severity::Warning };
        findings.push(
            Finding::new(rule, severity, op.offset, message).caused_by(cause.offset).cured_by(Insertion::states(1)),
        );
        clause = Clause { start: index, ..Clause::default() };
        clause.add(code, op);
    }
}
