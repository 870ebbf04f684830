//! A function's blocks, with the registers that are live at each instruction.

use crate::class::*;
use crate::code::{Code, Op, WHOLE, how};
use crate::graph::{Exit, Graph};
use crate::registers::{AGPR, RegisterSet, Span, VGPR};
use std::collections::{BTreeSet, HashMap};

/// How many registers hold a value that is read later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Live {
    /// SGPRs.
    pub scalar: u16,
    /// VGPRs.
    pub vector: u16,
    /// AGPRs.
    pub accumulator: u16,
}

/// A run of instructions with one way in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlowBlock {
    /// The offset of each instruction, and what is live before it.
    pub instructions: Vec<(u32, Live)>,
    /// The block that follows if no branch is taken.
    pub falls_to: Option<usize>,
    /// The blocks that it branches, calls or returns to.
    pub branches_to: Vec<usize>,
    /// Whether the function's entry leads here.
    pub reachable: bool,
    /// Whether a loop comes back here.
    pub starts_loop: bool,
    /// Whether control passes somewhere that could not be followed.
    pub unfollowed: bool,
}

/// A write ends a value's life even if EXEC spares some lanes, as a compiler's allocator also assumes.
fn step_back(code: &Code, op: &Op, live: &mut RegisterSet) {
    let uses = code.uses(op);
    uses.iter().filter(|used| used.is(how::WRITE) && used.halves == WHOLE).for_each(|used| live.remove(used.span));
    uses.iter().filter(|used| used.is(how::READ)).for_each(|used| live.insert(used.span));
}

fn live_at_ends(code: &Code, graph: &Graph) -> Vec<RegisterSet> {
    let mut predecessors = vec![Vec::new(); graph.blocks.len()];
    for (index, block) in graph.blocks.iter().enumerate() {
        block.successors().for_each(|next| predecessors[next].push(index));
    }
    let mut at_end = vec![RegisterSet::default(); graph.blocks.len()];
    let mut waiting: BTreeSet<usize> = (0..graph.blocks.len()).collect();
    while let Some(index) = waiting.pop_last() {
        let mut live = at_end[index].clone();
        code.ops[graph.blocks[index].ops.clone()].iter().rev().for_each(|op| step_back(code, op, &mut live));
        waiting.extend(predecessors[index].iter().filter(|&&before| at_end[before].absorb(&live)));
    }
    at_end
}

/// The blocks in the order of the text, with a subroutine's copies folded into one.
pub(crate) fn flow(code: &Code, graph: &Graph) -> Vec<FlowBlock> {
    let starts: BTreeSet<usize> = graph.blocks.iter().map(|block| block.ops.start).collect();
    let place: HashMap<usize, usize> = starts.iter().copied().zip(0..).collect();
    let place_of = |block: usize| place[&graph.blocks[block].ops.start];
    let empty = FlowBlock {
        instructions: Vec::new(),
        falls_to: None,
        branches_to: Vec::new(),
        reachable: false,
        starts_loop: false,
        unfollowed: false,
    };
    let mut folded = vec![(empty, RegisterSet::default(), 0..0); starts.len()];
    for (index, (block, live)) in graph.blocks.iter().zip(live_at_ends(code, graph)).enumerate() {
        let (flow, at_end, ops) = &mut folded[place_of(index)];
        at_end.absorb(&live);
        *ops = block.ops.clone();
        flow.falls_to = flow.falls_to.or(block.falls_to().map(place_of));
        flow.branches_to.extend(block.successors().filter(|&next| Some(next) != block.falls_to()).map(place_of));
        flow.reachable |= block.reachable;
        flow.starts_loop |= block.starts_loop;
        flow.unfollowed |= matches!(block.exit, Exit::Unfollowed(_));
    }
    let finish = |(mut flow, mut live, ops): (FlowBlock, RegisterSet, std::ops::Range<usize>)| {
        for op in code.ops[ops].iter().rev().filter(|op| !op.is(CODE_END)) {
            step_back(code, op, &mut live);
            let (vector, accumulator) =
                (live.count_in(Span { first: VGPR, end: AGPR }), live.count_in(Span::new(AGPR, 256)));
            flow.instructions.push((op.offset, Live { scalar: live.count_in(Span::SGPRS), vector, accumulator }));
        }
        flow.instructions.reverse();
        flow.branches_to.sort_unstable();
        flow.branches_to.dedup();
        flow
    };
    folded.into_iter().map(finish).collect()
}
