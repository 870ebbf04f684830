//! Registers past a kernel's allocation, code without an end, and code that cannot be followed.

use crate::class::*;
use crate::code::Op;
use crate::finding::{Kind, Processors, Source};
use crate::graph::{Block, Exit, Unfollowed};
use crate::registers::{AGPR, Span, VGPR, bank};
use crate::{Context, Entry, Finding, Rule, Severity};
use gfxasm_isa::Feature;

/// What a kernel's descriptor gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// Its vector registers. Where VGPRs and AGPRs share a file, that is both; on gfx908 it has as many of each.
    pub vector_registers: u16,
    /// Where its AGPRs start in a shared file.
    pub accumulator_offset: Option<u16>,
    /// Its SGPRs, where the descriptor counts them.
    pub scalar_registers: Option<u16>,
    /// The vector registers that the source or metadata declares, before rounding up.
    pub declared_vector_registers: Option<u16>,
    /// The SGPRs that the source or metadata declares, before rounding up.
    pub declared_scalar_registers: Option<u16>,
    /// Samples and loads finish in one order.
    pub memory_ordered: bool,
}

const fn rule(id: &'static str, kind: Kind, explanation: &'static str) -> Rule {
    Rule { id, kind, processors: Processors::ALL, source: Source::Format, explanation }
}

/// Reachable code names a vector register that the kernel does not have.
pub static VECTOR_OVERRUN: Rule =
    rule("vector-registers", Kind::Resource, "Reachable code names a VGPR or AGPR past the descriptor's allocation.");
static SCALAR_OVERRUN: Rule =
    rule("scalar-registers", Kind::Resource, "Reachable code names an SGPR past the descriptor's allocation.");
static PAST_OFFSET: Rule =
    rule("accum-offset", Kind::Resource, "A VGPR at or past `accum_offset` is another name for an AGPR.");
static UNDECLARED: Rule = rule(
    "declared-registers",
    Kind::Resource,
    "The code names more registers than are declared, though rounding up leaves room for them.",
);
/// The descriptor and the metadata of a kernel disagree.
pub static METADATA: Rule = rule(
    "metadata",
    Kind::Resource,
    "The descriptor and the metadata disagree about registers, memory sizes or the wave size.",
);
static NO_END: Rule = rule("no-end", Kind::Resource, "A path runs past a kernel's last instruction.");
static UNKNOWN_INSTRUCTION: Rule = rule(
    "unknown-instruction",
    Kind::Unchecked,
    "The bytes are no instruction of this processor, so what they do is not checked.",
);
static UNFOLLOWED: Rule = rule(
    "unfollowed-jump",
    Kind::Unchecked,
    "The target of a jump, branch or call is not known, or is outside the function.",
);
static INDEXING: Rule = rule(
    "indexed-registers",
    Kind::Unchecked,
    "Registers that are chosen at run time are checked only as the register that is written.",
);
static EXPERT_MODE: Rule = rule(
    "expert-mode",
    Kind::Unchecked,
    "The waits for `va_vdst` and `vm_vsrc` that gfx12's expert scheduling mode leaves to software are not checked.",
);

pub(crate) static RULES: [&Rule; 10] = [
    &VECTOR_OVERRUN,
    &SCALAR_OVERRUN,
    &PAST_OFFSET,
    &UNDECLARED,
    &METADATA,
    &NO_END,
    &UNKNOWN_INSTRUCTION,
    &UNFOLLOWED,
    &INDEXING,
    &EXPERT_MODE,
];

/// The id of the hardware register SCHED_MODE.
const SCHEDULING_MODE: u16 = 26;

/// The highest register of a file that is named, as a count, and the first instruction that names it.
#[derive(Clone, Copy, Default)]
struct Highest {
    count: u16,
    offset: u32,
    span: Span,
}

fn reachable<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Op> {
    let ops = &context.code.ops;
    context.graph.blocks.iter().filter(|block| block.reachable).flat_map(|block| &ops[block.ops.clone()])
}

pub(crate) fn check_registers(context: &Context<'_>, findings: &mut Vec<Finding>) {
    // A kernel that allocates VGPRs as it runs is not bound by its descriptor.
    let Some(allocation) = context.function.allocation.filter(|_| context.code.classes & ALLOCATES == 0) else {
        return;
    };
    let descriptor =
        if context.function.entry == Entry::Kernel { "the descriptor" } else { "a kernel that calls this function" };
    // Before gfx10 the last few scalar codes are flat_scratch and xnack_mask.
    let last_sgpr = if context.target.has(Feature::Gfx8) && !context.target.has(Feature::Gfx10) { 102 } else { 104 };
    let mut highest = [Highest::default(); 3];
    for op in reachable(context) {
        for used in context.code.uses(op) {
            let (file, base) = match used.bank {
                bank::VGPR => (0, VGPR),
                bank::AGPR => (1, AGPR),
                bank::SGPR if used.span.end <= last_sgpr => (2, 0),
                _ => continue,
            };
            if used.span.end - base > highest[file].count {
                highest[file] = Highest { count: used.span.end - base, offset: op.offset, span: used.span };
            }
        }
    }
    let [vgprs, agprs, sgprs] = highest;
    let mut report = |rule, severity, at: Highest, problem: String| {
        findings.push(Finding::new(rule, severity, at.offset, format!("{} {problem}", at.span)));
    };
    let (total, first_agpr) = (allocation.vector_registers, allocation.accumulator_offset.unwrap_or(0));
    for (used, start) in [(vgprs, 0), (agprs, first_agpr)].into_iter().filter(|(used, _)| used.count > 0) {
        let needed = start + used.count;
        let counting = if start > 0 { format!(", counting from accum_offset {start}") } else { String::new() };
        if needed > total {
            report(
                &VECTOR_OVERRUN,
                Severity::Error,
                used,
                format!("needs {needed} vector registers{counting}, and {descriptor} allocates {total}"),
            );
        } else if used.span.bank() == bank::VGPR && allocation.accumulator_offset.is_some() && needed > first_agpr {
            report(
                &PAST_OFFSET,
                Severity::Warning,
                used,
                format!("reaches past accum_offset {first_agpr}, where the AGPRs start"),
            );
        } else if let Some(declared) = allocation.declared_vector_registers.filter(|&declared| needed > declared) {
            report(
                &UNDECLARED,
                Severity::Warning,
                used,
                format!("needs {needed} vector registers{counting}; {declared} are declared, rounded up to {total}"),
            );
        }
    }
    if let Some(total) = allocation.scalar_registers.filter(|&total| sgprs.count > total) {
        report(
            &SCALAR_OVERRUN,
            Severity::Error,
            sgprs,
            format!("needs {} SGPRs, and {descriptor} allocates {total}", sgprs.count),
        );
    } else if let Some(declared) = allocation.declared_scalar_registers.filter(|&declared| sgprs.count > declared) {
        report(
            &UNDECLARED,
            Severity::Warning,
            sgprs,
            format!("needs {} SGPRs, and {declared} are declared", sgprs.count),
        );
    }
}

pub(crate) fn check_paths(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let mut unknown = Vec::new();
    for block in context.graph.blocks.iter().filter(|block| block.reachable) {
        let op = &context.code.ops[block.ops.end - 1];
        let problem = match block.exit {
            Exit::OffTheEnd | Exit::ToTheEnd => {
                findings.extend(missing_end(context, block));
                continue;
            }
            Exit::Unfollowed(Unfollowed::UnknownInstruction) => {
                unknown.push(op.offset);
                continue;
            }
            Exit::Unfollowed(Unfollowed::IndirectJump) => "goes to an address that the code does not show",
            Exit::Unfollowed(Unfollowed::IndirectCall) => "calls an address that the code does not show",
            Exit::Unfollowed(Unfollowed::Outside) => "leaves the function",
            Exit::Unfollowed(Unfollowed::InsideInstruction) => "goes to the middle of an instruction",
            Exit::Unfollowed(Unfollowed::TooManyCalls) => "is one of too many or too deeply nested calls",
            Exit::Ordinary | Exit::Call | Exit::TailCall | Exit::Return => continue,
        };
        let message = format!("{} {problem}, so the path through it is unchecked", op.mnemonic);
        findings.push(Finding::new(&UNFOLLOWED, Severity::Warning, op.offset, message));
    }
    if let Some(&first) = unknown.iter().min() {
        let others = if unknown.len() > 1 {
            format!(", as are {} more in this function", unknown.len() - 1)
        } else {
            String::new()
        };
        let message = format!("this is no instruction of {}, so it is unchecked{others}", context.target.processor);
        findings.push(Finding::new(&UNKNOWN_INSTRUCTION, Severity::Warning, first, message));
    }
    if context.code.classes & (INDEXED | SETREG) == 0 {
        return;
    }
    if let Some(op) = reachable(context).find(|op| op.is(INDEXED)) {
        let message = format!(
            "{} chooses registers at run time; in this function only the written ones are checked",
            op.mnemonic
        );
        findings.push(Finding::new(&INDEXING, Severity::Note, op.offset, message));
    }
    let sets_scheduling = |op: &&Op| op.is(SETREG) && op.value & 63 == SCHEDULING_MODE;
    if let Some(op) = reachable(context).find(sets_scheduling).filter(|_| context.target.has(Feature::Gfx12)) {
        let message =
            "this sets the scheduling mode; waits for va_vdst and vm_vsrc that expert mode needs are unchecked"
                .to_owned();
        findings.push(Finding::new(&EXPERT_MODE, Severity::Note, op.offset, message));
    }
}

fn missing_end(context: &Context<'_>, block: &Block) -> Option<Finding> {
    let before = &context.code.ops[..block.ops.end];
    let padding = before.iter().rev().take_while(|op| op.is(NOP | CODE_END)).count();
    let last = before.iter().nth_back(padding).unwrap_or(&before[0]);
    let is_landing = padding >= block.ops.len() && last.is(END | JUMP | BRANCH) && !last.is(CONDITIONAL);
    // Compilers end code that cannot go on with a trap, a call or a label.
    let severity = if block.exit == Exit::ToTheEnd || is_landing { Severity::Warning } else { Severity::Error };
    let message = match severity {
        Severity::Error => {
            format!("execution runs past {}, the kernel's last instruction; end it with s_endpgm", last.mnemonic)
        }
        _ => "a branch leads past the kernel's last instruction".to_owned(),
    };
    (context.function.entry == Entry::Kernel && !last.is(TRAP | CALL))
        .then(|| Finding::new(&NO_END, severity, last.offset, message))
}
