//! Puts broken rules into words, with their cures.

use super::rule::{Hazard, Need, Remedy, Unit};
use crate::class::*;
use crate::code::{Use, how};
use crate::finding::{Cure, Kind, Processors, Source, counted};
use crate::insertion::DEPENDENCY_FIELDS;
use crate::registers::{Span, VGPR, bank};
use crate::{Context, Finding, Insertion, Rule, Severity};
use gfxasm_isa::Feature;
use std::cmp::Reverse;
use std::collections::HashSet;

pub(crate) static NEEDLESS_NOP: Rule = Rule {
    id: "needless-nop",
    kind: Kind::Needless,
    processors: Processors::ALL,
    source: Source::Format,
    explanation: "No rule needs all the wait states of this `s_nop`.",
};

pub(super) struct Violation {
    pub hazard: &'static Hazard,
    pub severity: Severity,
    pub first: u32,
    /// The first's registers.
    pub span: Span,
    /// Absent for a lingering rule.
    pub second: Option<u32>,
    /// For a lingering rule, the instruction that leaves the function, unless the first is in its block.
    pub exit: Option<u32>,
    pub shared: Use,
    pub need: Need,
    pub there: u8,
    /// Padding that other findings put before the same instruction, and that `there` includes.
    pub already_added: u8,
}

impl Violation {
    pub fn missing(&self) -> u8 {
        self.need.most() - self.there
    }

    /// Lower is worse.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.severity, Reverse(self.missing()), Reverse(self.first), self.need.doubt.is_none())
    }

    fn insertion(&self, context: &Context<'_>) -> Insertion {
        let padding = || self.missing() + self.already_added;
        match self.hazard.remedy {
            Remedy::Padding if self.hazard.unit == Unit::Valus => {
                Insertion { v_nops: padding(), ..Insertion::default() }
            }
            Remedy::Padding => Insertion::states(padding()),
            Remedy::Dependency(dependencies) => Insertion { dependencies, ..Insertion::default() },
            Remedy::Line(text, _) => Insertion::text(text),
            // `s_set_vgpr_msb` can make the two operands of a move different registers.
            Remedy::IdleValu if context.target.has(Feature::Gfx125) => Insertion::text("v_cmp_eq_u32_e64 null, 0, 0"),
            Remedy::IdleValu => {
                // The second instruction reads this register too, so no load to it is under way.
                let uses = context.code.uses(&context.code.ops[self.second.unwrap_or(self.first) as usize]);
                let read = uses.iter().find(|used| used.is(how::SOURCE) && used.bank == bank::VGPR);
                let register = Span::new(read.map_or(VGPR, |used| used.span.first), 1);
                Insertion::text(format!("v_mov_b32_e32 {register}, {register}"))
            }
        }
    }

    /// What must come between the two, if distance is not the cure.
    fn separator(&self) -> String {
        match self.hazard.remedy {
            Remedy::Dependency(fields) => {
                let names: Vec<_> =
                    DEPENDENCY_FIELDS.iter().filter(|field| field.0 & fields != 0).map(|field| field.1).collect();
                format!("a wait for {}", names.join(" and "))
            }
            Remedy::Line(text, _) => format!("`{text}`"),
            Remedy::IdleValu | Remedy::Padding => "a VALU other than v_nop".to_owned(),
        }
    }

    fn message(&self, context: &Context<'_>) -> String {
        let ops = &context.code.ops;
        let first = &ops[self.first as usize];
        let Some(second) = self.second.map(|index| &ops[index as usize]) else {
            let (name, span, wait) = (first.mnemonic, self.span, self.separator());
            return format!(
                "{name} overwrites {span}, which a VALU read as a lane mask, and {wait} does not follow; no later read was found"
            );
        };
        let first_verb = if self.hazard.first.how & (how::WRITE | how::ARMED_WRITE) != 0 { "writes" } else { "reads" };
        let registers = self.span.shared_with(self.shared.span);
        let (action, earlier) = match self.shared.how & self.hazard.second.how {
            0 => ("comes".to_owned(), first.mnemonic.to_owned()),
            ways => (
                format!("{} {registers}", verb(if self.shared.is(how::SOURCE) { how::SOURCE } else { ways })),
                format!("{} {first_verb} it", first.mnemonic),
            ),
        };
        let Need { llvm, others, .. } = self.need;
        let others_name =
            if self.hazard.rule.source == Source::Mesa || self.hazard.lingers { "Mesa's notes" } else { "the manuals" };
        if !matches!(self.hazard.remedy, Remedy::Padding) {
            let dispute = match (llvm, others) {
                (0, _) => format!("; {others_name} ask for it and LLVM does not"),
                (_, 0) => format!("; LLVM asks for it and {others_name} do not"),
                _ => String::new(),
            };
            return format!(
                "{} {action} after {earlier}, without {} between them{dispute}",
                second.mnemonic,
                self.separator()
            );
        }
        let unit = if self.hazard.unit == Unit::Valus { "VALU" } else { "wait state" };
        let needs = match llvm == others {
            true => format!("it needs {llvm}"),
            false => format!("LLVM and {others_name} disagree: LLVM asks for {llvm} and {others_name} for {others}"),
        };
        format!(
            "{} {action} {} after {earlier}; {needs}",
            second.mnemonic,
            counted(self.there - self.already_added.min(self.there), unit)
        )
    }
}

fn verb(ways: u16) -> &'static str {
    match () {
        () if ways & (how::OPERAND | how::FACTOR | how::ADDEND | how::LANE_SELECT | how::ZERO_FLAG) != 0 => "reads",
        () if ways & how::KEPT != 0 => "reads the old value of",
        () if ways & how::ACTIVE_LANES != 0 => "is masked by",
        () if ways & how::HANDED_OVER != 0 => "hands over",
        () => "overwrites",
    }
}

pub(super) fn violations(context: &Context<'_>, violations: Vec<Violation>, findings: &mut Vec<Finding>) {
    let offset = |index: u32| context.code.ops[index as usize].offset;
    let read: HashSet<u32> =
        violations.iter().filter(|v| v.hazard.lingers && v.second.is_some()).map(|v| v.first).collect();
    for violation in violations.iter().filter(|v| v.second.is_some() || !read.contains(&v.first)) {
        let at = offset(violation.second.unwrap_or(violation.first));
        findings.push(Finding {
            cause: violation.second.map(|_| offset(violation.first)),
            cure: Some(Cure {
                offset: violation.exit.map_or(at, offset),
                after: violation.second.or(violation.exit).is_none(),
                insertion: violation.insertion(context),
            }),
            ..Finding::new(
                &violation.hazard.rule,
                violation.severity,
                at,
                violation.need.doubt.iter().fold(violation.message(context), |text, why| format!("{text}, but {why}")),
            )
        });
    }
}

pub(super) fn needless_nops(context: &Context<'_>, demands: &[u8], findings: &mut Vec<Finding>) {
    if demands.is_empty() {
        return;
    }
    for block in context.graph.blocks.iter().filter(|block| block.reachable) {
        // What follows a call or the end of a snippet is not seen.
        let open_ended = block.exit != crate::graph::Exit::Ordinary;
        for index in block.ops.clone().filter(|index| !open_ended || block.ops.end - index > 20) {
            let (op, demand) = (&context.code.ops[index], demands[index]);
            if op.is(NOP) && demand < op.states {
                let message = match demand {
                    0 => "no rule needs this s_nop".to_owned(),
                    _ => format!("this gives {}; `s_nop {}` would do", counted(op.states, "wait state"), demand - 1),
                };
                findings.push(Finding::new(&NEEDLESS_NOP, Severity::Note, op.offset, message));
            }
        }
    }
}
