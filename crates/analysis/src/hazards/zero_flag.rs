//! VCCZ, which does not always follow VCC before gfx10.

use crate::class::*;
use crate::code::how;
use crate::dataflow::{self, Pass};
use crate::finding::{Kind, Processors, Source};
use crate::graph::Block;
use crate::registers::bank;
use crate::{Context, Finding, Insertion, Rule, Severity};
use gfxasm_isa::{Counter, Feature};

pub(super) static RULE: Rule = Rule {
    id: "stale-vccz",
    kind: Kind::Hazard,
    processors: Processors(super::gcn::GCN),
    source: Source::Llvm,
    explanation: "A branch on VCCZ needs `s_mov_b64 vcc, vcc` after a write to half of VCC, or on gfx6 and gfx7 after a scalar load.",
};

#[derive(Clone, Copy, Default)]
struct State {
    /// The instruction after which VCCZ may be wrong.
    spoiled_by: Option<u32>,
    /// A scalar load that can still spoil it.
    loading: Option<u32>,
}

struct ZeroFlag<'a>(&'a Context<'a>);

pub(super) fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    if context.code.classes & BRANCHES_ON_VCCZ != 0 && RULE.processors.contains(context.target) {
        findings.extend(dataflow::solve(&mut ZeroFlag(context), context.graph, State::default()));
    }
}

impl Pass for ZeroFlag<'_> {
    type State = State;
    type Found = Finding;

    fn run(&mut self, block: &Block, state: &mut State, found: &mut Vec<Finding>) {
        let code = self.0.code;
        let loads_spoil = !self.0.target.has(Feature::Gfx8);
        for index in block.ops.clone() {
            let op = &code.ops[index];
            if let Some(cause) =
                state.spoiled_by.filter(|_| op.is(BRANCHES_ON_VCCZ) && !self.0.allows(op.offset, &RULE))
            {
                let cause = &code.ops[cause as usize];
                let mut insertion = Insertion::text("s_mov_b64 vcc, vcc");
                if state.loading.is_some() {
                    insertion.limits.set(Counter::Lds, 0);
                }
                let message = format!(
                    "{} reads VCCZ, which {} may have left stale; VCC must be written whole first",
                    op.mnemonic, cause.mnemonic
                );
                found.push(
                    Finding::new(&RULE, Severity::Error, op.offset, message)
                        .caused_by(cause.offset)
                        .cured_by(insertion),
                );
                *state = State::default();
            }
            if op.is(WAITS_FOR_SMEM) {
                state.loading = None;
            } else if op.is(SMEM) && loads_spoil {
                *state = State { spoiled_by: Some(index as u32), loading: Some(index as u32) };
            } else if op.is(WRITES_SGPR)
                && let Some(write) = code.uses(op).iter().find(|used| used.is(how::WRITE) && used.bank == bank::VCC)
            {
                state.spoiled_by = if write.span.count() == 1 { Some(index as u32) } else { state.loading };
            }
        }
        if block.calls_out() {
            *state = State::default();
        }
    }

    fn join(&mut self, state: &mut State, other: &State) -> bool {
        let before = (state.spoiled_by, state.loading);
        *state = State { spoiled_by: state.spoiled_by.or(other.spoiled_by), loading: state.loading.or(other.loading) };
        before != (state.spoiled_by, state.loading)
    }
}
