//! Rules about one instruction and those directly beside it.

use crate::class::*;
use crate::code::{Op, how};
use crate::finding::{Cure, Kind, Processors, Source};
use crate::registers::{RegisterSet, Span, VGPR, bank};
use crate::{Context, Finding, Insertion, Rule, Severity};
use gfxasm_isa::Feature;

const fn rule(id: &'static str, on: &'static str, source: Source, explanation: &'static str) -> Rule {
    Rule { id, kind: Kind::Hazard, processors: Processors(on), source, explanation }
}

static SHIFT_COUNT: Rule = rule(
    "shift-count",
    "gfx90a",
    Source::Llvm,
    "The count of a 64-bit shift must not be in the last VGPR of a group of eight if the next group is not allocated.",
);
static BRANCH_OFFSET: Rule =
    rule("branch-offset", "gfx10", Source::Mesa, "A branch whose offset field is 0x3f misbehaves.");
static IMAGE_IN_CLAUSE: Rule = rule(
    "image-in-clause",
    "gfx10",
    Source::Mesa,
    "An image instruction with separate address registers must stay out of `s_clause`.",
);
static INSTRUCTION_PREFETCH: Rule = rule("instruction-prefetch", "gfx10", Source::Mesa, "`s_inst_prefetch` can hang.");
static EXPORT_PRIORITY: Rule = rule(
    "export-priority",
    "gfx115",
    Source::Llvm,
    "The last export of a run must be followed by `s_setprio 0` and two `s_nop`.",
);
static MODE_WRITE: Rule =
    rule("mode-write", "gfx125", Source::Llvm, "`s_setreg` of MODE needs two `v_nop` directly before it.");
static STATUS_READ: Rule = rule(
    "status-read",
    "gfx125",
    Source::Both,
    "`s_getreg` of a status or exception register needs `s_wait_alu 0` directly before it.",
);
static ASYNC_ARRIVE: Rule = rule(
    "async-barrier",
    "gfx125",
    Source::Llvm,
    "`ds_atomic_async_barrier_arrive_b64` needs a wait for `vm_vsrc` directly before and after it.",
);
static XNACK_STATE: Rule = rule(
    "xnack-state",
    "gfx125",
    Source::Manuals,
    "An access to the XNACK state or mask needs `s_wait_idle` directly before it.",
);

pub(super) static RULES: [&Rule; 9] = [
    &SHIFT_COUNT,
    &BRANCH_OFFSET,
    &IMAGE_IN_CLAUSE,
    &INSTRUCTION_PREFETCH,
    &EXPORT_PRIORITY,
    &MODE_WRITE,
    &STATUS_READ,
    &ASYNC_ARRIVE,
    &XNACK_STATE,
];

/// The ids of XNACK_STATE_PRIV and XNACK_MASK on gfx1250.
const XNACK_REGISTERS: [u16; 2] = [33, 34];

fn finding(rule: &'static Rule, op: &Op) -> Finding {
    let mut message = rule.explanation.trim_end_matches('.').replace('`', "");
    message[..1].make_ascii_lowercase();
    match rule.source {
        Source::Both | Source::Llvm => Finding::new(rule, Severity::Error, op.offset, message),
        source => Finding::new(
            rule,
            Severity::Warning,
            op.offset,
            format!("{message} (source: {source}); LLVM does not always avoid this"),
        ),
    }
}

fn cured_after(finding: Finding, insertion: Insertion) -> Finding {
    Finding { cure: Some(Cure { offset: finding.offset, after: true, insertion }), ..finding }
}

pub(super) fn check(context: &Context<'_>, demands: &mut [u8], findings: &mut Vec<Finding>) {
    let applies =
        |rule: &Rule, class: Class| context.code.classes & class != 0 && rule.processors.contains(context.target);
    if applies(&SHIFT_COUNT, SHIFT_64) {
        shift_counts(context, findings);
    }
    if applies(&BRANCH_OFFSET, ANY) {
        gfx10(&context.code.ops, findings);
    }
    if applies(&EXPORT_PRIORITY, EXPORT) {
        export_priority(&context.code.ops, findings);
    }
    if applies(&MODE_WRITE, SETREG | GETREG | ASYNC_BARRIER) {
        gfx1250(&context.code.ops, findings);
    }
    if !demands.is_empty() && context.target.has(Feature::Gfx10) {
        // LLVM has reasons for these that no rule here restates: freeing VGPRs, priorities and branch offsets.
        for (index, pair) in context.code.ops.windows(2).enumerate() {
            if pair[1].is(MESSAGE) {
                demands[index] = u8::MAX;
            }
            if pair[0].is(BRANCH) && pair[0].value == 0x40 || context.code.classes & EXPORT != 0 {
                demands[index + 1] = u8::MAX;
            }
        }
    }
}

fn shift_counts(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let code = context.code;
    let mut named = RegisterSet::default();
    code.uses.iter().for_each(|used| named.insert(used.span));
    for op in code.ops.iter().filter(|op| op.is(SHIFT_64)) {
        let is_count =
            |used: &&crate::code::Use| used.is(how::SOURCE) && used.bank == bank::VGPR && used.span.count() == 1;
        let Some(count) = code.uses(op).iter().find(is_count).map(|used| used.span) else { continue };
        let next = count.end - VGPR;
        let allocated = context.function.allocation.map(|allocation| next < allocation.vector_registers);
        if next.is_multiple_of(8) && !named.overlaps(Span::new(count.end, 1)) && allocated != Some(true) {
            let message = format!(
                "{} takes its count from {count}, and v{next} is not allocated; move the count to another register",
                op.mnemonic
            );
            let severity = if allocated.is_some() { Severity::Error } else { Severity::Warning };
            findings.push(Finding::new(&SHIFT_COUNT, severity, op.offset, message));
        }
    }
}

fn gfx10(ops: &[Op], findings: &mut Vec<Finding>) {
    for op in ops {
        if op.is(BRANCH) && op.is(SOPP) && op.value == 0x3f {
            findings.push(cured_after(finding(&BRANCH_OFFSET, op), Insertion::states(1)));
        } else if op.is(VMEM) && op.length > 8 && op.is(IN_CLAUSE) {
            findings.push(finding(&IMAGE_IN_CLAUSE, op));
        } else if op.is(PREFETCH) && op.is(SOPP) {
            findings.push(finding(&INSTRUCTION_PREFETCH, op));
        }
    }
}

fn export_priority(ops: &[Op], findings: &mut Vec<Finding>) {
    for (index, op) in ops.iter().enumerate().filter(|(_, op)| op.is(EXPORT)) {
        let next = ops.get(index + 1);
        if next.is_some_and(|next| next.is(EXPORT)) {
            continue;
        }
        if next.is_some_and(|next| next.mnemonic == "s_setprio" && next.value == 0) {
            let pause = ops[index + 2..].iter().take_while(|op| op.is(NOP | WAITCNT));
            let states = pause.clone().filter(|op| op.is(NOP)).fold(0u8, |sum, op| sum.saturating_add(op.states));
            let last = pause.last().unwrap_or(&ops[index + 1]);
            let cure =
                Cure { offset: last.offset, after: true, insertion: Insertion::states(2u8.saturating_sub(states)) };
            findings.extend((states < 2).then(|| Finding { cure: Some(cure), ..finding(&EXPORT_PRIORITY, op) }));
            continue;
        }
        let lines: &[&str] = match next.is_none_or(|next| next.is(END)) {
            true => &["s_setprio 0", "s_nop 1"],
            false => &["s_setprio 0", "s_waitcnt_expcnt null, 0", "s_nop 1", "s_setprio 2"],
        };
        let others = lines.iter().map(|&line| line.to_owned()).collect();
        findings.push(cured_after(finding(&EXPORT_PRIORITY, op), Insertion { others, ..Insertion::default() }));
    }
}

/// LLVM 22 guards a write to MODE only where the operand names just its first bit.
fn is_first_bit(op: &Op) -> bool {
    op.value < 64
}

fn in_doubt_unless(sure: bool, finding: Finding) -> Finding {
    let message = format!("{}; LLVM 22 asks for this only when just bit 0 is named", finding.message);
    if sure { finding } else { Finding { severity: Severity::Warning, message, ..finding } }
}

fn gfx1250(ops: &[Op], findings: &mut Vec<Finding>) {
    let first_valu = ops.iter().position(|op| op.is(VALU));
    for (index, op) in ops.iter().enumerate().filter(|(_, op)| op.is(SETREG | GETREG | ASYNC_BARRIER)) {
        // Waits and `s_set_vgpr_msb` may come between an instruction and what guards it.
        let mut before =
            ops[..index].iter().rev().take(8).filter(|op| op.is(WAITS_FOR_ALL) || !op.is(WAITCNT | SET_VGPR_MSB));
        let previous = before.clone().next();
        let is_idle = previous.is_some_and(|op| op.is(WAITS_FOR_ALL));
        let source_wait = || Insertion { dependencies: VM_VSRC, ..Insertion::default() };
        if op.is(ASYNC_BARRIER) {
            if !previous.is_some_and(|op| op.is(VM_VSRC)) {
                findings.push(finding(&ASYNC_ARRIVE, op).cured_by(source_wait()));
            } else if !ops.get(index + 1).is_some_and(|op| op.is(VM_VSRC)) {
                findings.push(cured_after(finding(&ASYNC_ARRIVE, op), source_wait()));
            }
        } else if op.is(SETS_MODE) {
            let v_nops =
                2 - before.by_ref().filter(|op| !op.is(DEPCTR)).take(2).take_while(|op| op.is(V_NOP)).count() as u8;
            if v_nops > 0 && (is_first_bit(op) || first_valu.is_some_and(|first| first < index)) {
                findings.push(
                    in_doubt_unless(is_first_bit(op), finding(&MODE_WRITE, op))
                        .cured_by(Insertion { v_nops, ..Insertion::default() }),
                );
            }
        } else if op.is(GETS_STATUS)
            && !is_idle
            && !previous.is_some_and(|op| op.is(SCALAR_WRITES_DONE) && op.is(VA_VDST))
        {
            findings.push(finding(&STATUS_READ, op).cured_by(Insertion::text("s_wait_alu 0")));
        } else if XNACK_REGISTERS.contains(&(op.value & 63)) && !is_idle {
            findings.push(finding(&XNACK_STATE, op).cured_by(Insertion::text("s_wait_idle")));
        }
    }
}
