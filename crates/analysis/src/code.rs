//! A function's instructions in the compact form that the passes read.

use crate::class::Class;
use crate::registers::Span;
use crate::waits::Waits;
use gfxasm_isa::Counters;
use std::ops::Range;

/// The ways in which an instruction uses a register.
pub(crate) mod how {
    /// A written operand that is read as data.
    pub const SOURCE: u16 = 1;
    /// Read as one bit a lane: a carry-in or the condition of `v_cndmask`.
    pub const LANE_MASK: u16 = 1 << 1;
    /// EXEC, choosing the active lanes.
    pub const ACTIVE_LANES: u16 = 1 << 2;
    /// Any other read that is not written out.
    pub const IMPLIED: u16 = 1 << 3;
    /// A destination whose old value is read or partly kept.
    pub const KEPT: u16 = 1 << 4;
    pub const WRITE: u16 = 1 << 5;
    /// A matrix's A, B or index.
    pub const FACTOR: u16 = 1 << 6;
    /// A matrix's C, or the accumulator of a dot product.
    pub const ADDEND: u16 = 1 << 7;
    pub const LANE_SELECT: u16 = 1 << 8;
    /// What a store or an export sends.
    pub const DATA: u16 = 1 << 9;
    /// `src_vccz` or `src_execz`.
    pub const ZERO_FLAG: u16 = 1 << 10;
    /// Passed to a callee or back to the caller.
    pub const HANDED_OVER: u16 = 1 << 11;
    /// A write to a register that an earlier VALU has read. Only the hazard pass knows.
    pub const ARMED_WRITE: u16 = 1 << 12;
    /// The source that DPP takes from other lanes.
    pub const PERMUTED: u16 = 1 << 13;
    pub const COUNT: usize = 14;

    pub const OPERAND: u16 = SOURCE | LANE_MASK | IMPLIED;
    pub const READ: u16 = OPERAND | ACTIVE_LANES | KEPT | ZERO_FLAG;
}

/// Both 16-bit halves of a register.
pub(crate) const WHOLE: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub span: Span,
    pub how: u16,
    /// Bit 0 for the low half, bit 1 for the high one.
    pub halves: u8,
    /// `span.bank()`.
    pub bank: u8,
}

impl Use {
    #[inline]
    pub fn new(span: Span, how: u16) -> Self {
        Self { span, how, halves: WHOLE, bank: span.bank() }
    }

    #[inline]
    pub fn is(&self, how: u16) -> bool {
        self.how & how != 0
    }
}

/// One instruction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Op {
    pub class: Class,
    pub mnemonic: &'static str,
    /// From the start of the function.
    pub offset: u32,
    pub first_use: u32,
    /// Its immediate, export target or embedded wait. For a branch, the signed distance in words.
    pub value: u16,
    pub counters: Counters,
    pub waits: Waits,
    pub use_count: u8,
    pub length: u8,
    /// How long a matrix instruction runs.
    pub passes: u8,
    /// The wait states that it is worth.
    pub states: u8,
}

impl Op {
    #[inline]
    pub fn is(&self, class: Class) -> bool {
        self.class & class != 0
    }

    pub fn end(&self) -> u32 {
        self.offset + u32::from(self.length)
    }

    pub fn use_range(&self) -> Range<usize> {
        self.first_use as usize..self.first_use as usize + usize::from(self.use_count)
    }
}

/// A decoded function.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    pub uses: Vec<Use>,
    /// Every class that occurs.
    pub classes: Class,
}

impl Code {
    #[inline]
    pub fn uses(&self, op: &Op) -> &[Use] {
        &self.uses[op.use_range()]
    }

    /// The first registers that `op` uses in this way.
    pub fn find(&self, op: &Op, how: u16) -> Option<Span> {
        self.uses(op).iter().find(|used| used.is(how)).map(|used| used.span)
    }

    /// The instruction that starts at `offset`.
    pub fn index_at(&self, offset: i64) -> Option<u32> {
        self.ops.binary_search_by_key(&offset, |op| i64::from(op.offset)).ok().map(|index| index as u32)
    }
}
