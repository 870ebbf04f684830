//! Which operations on a counter finish in the order in which they were issued.

use crate::Context;
use crate::class::*;
use crate::code::Op;
use gfxasm_isa::{Counter, Feature};

/// Operations of one queue finish in order. If one is unfinished, so is each later one, so a counter at `n` proves all
/// but the last `n` of each queue done, whatever else it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Queue {
    /// Only a counter at 0 proves it done.
    Unordered,
    Memory,
    Sampler,
    Rays,
    Lds,
    Gds,
    Messages,
    Stores,
    Parameters,
    ColourExports,
    PositionExports,
    PrimitiveExports,
    ParameterExports,
}

/// The queue that `op` joins on one of its counters, if it must be assumed to join one.
pub(super) fn queue(context: &Context<'_>, op: &Op, counter: Counter) -> Option<Queue> {
    let target = context.target;
    let ordered_samples = context.function.allocation.is_none_or(|allocation| allocation.memory_ordered);
    // Before gfx9 `flat_*` is the way to reach global memory, and the code does not show where an address points.
    let may_reach_lds = target.has(Feature::Gfx9) && !target.tgsplit;
    Some(match counter {
        _ if op.is(SMEM) => Queue::Unordered,
        Counter::Lds if op.is(FLAT) && !may_reach_lds => return None,
        _ if op.is(FLAT) && may_reach_lds && !target.has(Feature::Gfx10) => Queue::Unordered,
        Counter::Load if op.is(SAMPLE) && !ordered_samples => Queue::Sampler,
        Counter::Load if op.is(BVH) && !ordered_samples => Queue::Rays,
        Counter::Lds | Counter::Export if op.is(GDS) => Queue::Gds,
        Counter::Lds | Counter::Scalar if op.is(SCALAR_UNIT) => Queue::Messages,
        Counter::Lds => Queue::Lds,
        Counter::Async if !op.is(FILLS_LDS) => Queue::Stores,
        Counter::Export if op.is(PARAMETER_LOAD) => Queue::Parameters,
        Counter::Export if op.is(EXPORT) => match op.value {
            12..=16 => Queue::PositionExports,
            20 => Queue::PrimitiveExports,
            32.. => Queue::ParameterExports,
            _ => Queue::ColourExports,
        },
        _ => Queue::Memory,
    })
}

/// Whether the result of `second` reaches a register after that of `first`, with no wait between them.
pub(super) fn overwrites_in_order(context: &Context<'_>, first: &Op, second: &Op, counter: Counter) -> Overwrite {
    let target = context.target;
    let same_unit = first.class & (SAMPLE | BVH) == second.class & (SAMPLE | BVH);
    match counter {
        Counter::Load if second.is(VMEM) && !second.is(FLAT) && same_unit && !target.has(Feature::Gfx12) => {
            if target.has(Feature::Gfx115) && second.is(SAMPLE) { Overwrite::Disputed } else { Overwrite::Safe }
        }
        Counter::Lds if first.is(DS) && second.is(DS) && first.is(GDS) == second.is(GDS) => Overwrite::Disputed,
        _ => Overwrite::Unsafe,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overwrite {
    Safe,
    /// In order by the manuals, but LLVM waits.
    Disputed,
    Unsafe,
}
