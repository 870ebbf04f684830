//! One way to write and encode an instruction.

use crate::named_enum;

named_enum! {
    /// An instruction format.
    Encoding {
        /// Scalar, one source.
        Sop1,
        /// Scalar, two sources.
        Sop2,
        /// Scalar, with a 16-bit number.
        Sopk,
        /// Scalar compare.
        Sopc,
        /// Program control.
        Sopp,
        /// Scalar memory.
        Smem,
        /// Vector, one source.
        Vop1,
        /// Vector, two sources.
        Vop2,
        /// Vector compare.
        Vopc,
        /// Vector, 64 bits long.
        Vop3,
        /// Packed and matrix operations.
        Vop3p,
        /// Two vector operations, issued together.
        Vopd,
        /// Interpolation before gfx11.
        Vintrp,
        /// Interpolation from gfx11.
        Vinterp,
        /// Direct and parameter loads from LDS.
        LdsDirect,
        /// LDS and GDS.
        Ds,
        /// Untyped buffers.
        Mubuf,
        /// Typed buffers.
        Mtbuf,
        /// Images, ray tracing and tensors.
        Image,
        /// Memory by a generic address.
        Flat,
        /// Global memory.
        Global,
        /// Private memory.
        Scratch,
        /// Exports.
        Export,
    }
}

named_enum! {
    /// An extra word that changes how a vector instruction reads and writes.
    Extension {
        /// There is none.
        None,
        /// Parts of registers.
        Sdwa,
        /// Other lanes, in rows of 16.
        Dpp16,
        /// Other lanes, in groups of 8.
        Dpp8,
    }
}

named_enum! {
    /// A fact about a form that its slots do not show. Most are checked after encoding.
    Rule {
        /// Its scalar sources and literal share the constant bus.
        ConstantBus,
        /// The bus carries one value even on gfx10 and later.
        NarrowBus,
        /// It reads `vcc` over the bus without naming it.
        BusVcc,
        /// It reads `m0` over the bus without naming it.
        BusM0,
        /// Its second source selects a lane, and may be `m0` at no cost.
        LaneSelect,
        /// Its accumulator is its result's registers, or does not touch them.
        WholeAccumulator,
        /// It exists only in wave32.
        Wave32,
        /// It is the longer dual-issue format.
        Vopd3,
        /// Its lanes move 64 bits, which few DPP controls can.
        WideDpp,
        /// An SGPR gives both elements its low 32 bits.
        LowScalar,
        /// In wave32 its index key has one bit fewer.
        WaveKey,
        /// It changes memory in one step.
        Atomic,
        /// It is an atomic that returns the old value.
        Returns,
        /// It compares before it swaps.
        CompareSwap,
        /// It returns four texels of one channel.
        Gather,
        /// Its image has several samples.
        Multisample,
        /// Its address has an offset.
        TexelOffset,
        /// Its address has a bias.
        Bias,
        /// Its address has a depth to compare with.
        Compare,
        /// Its address has gradients.
        Gradients,
        /// Those gradients have 16 bits.
        ShortGradients,
        /// Its address ends in a level of detail or a clamp.
        Level,
        /// Its address has no coordinates.
        NoCoordinates,
        /// It is written only; its bits decode as another form.
        Unlisted,
        /// An operand has a syntax of its own, such as `hwreg(...)`.
        OwnSyntax,
        /// An operand's width depends on other fields.
        VariableWidth,
        /// Its operands are not all printed, or not all with a comma between them.
        Grouped,
    }
}

/// A run of entries in another table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Span {
    /// The first one.
    pub start: u32,
    /// How many.
    pub length: u16,
}

impl Span {
    /// Its entries in `table`.
    #[inline]
    pub fn of<'a, T>(&self, table: &'a [T]) -> &'a [T] {
        &table[self.start as usize..self.start as usize + usize::from(self.length)]
    }
}

/// One mnemonic in one encoding, with its operands and modifiers. What encoding reads lies in its first 64 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Form {
    /// The fixed bits, and the defaults of all others.
    pub value: u128,
    /// Which bits are fixed.
    pub mask: u128,
    /// Its operands.
    pub slots: Span,
    /// Its modifiers, in printed order.
    pub modifiers: Span,
    /// Its [`Rule`]s, by bit.
    pub rules: u32,
    /// Which of its modifiers must be written, by bit.
    pub required: u16,
    /// The number of the table that gives each modifier's place among its own.
    pub places: u16,
    /// Its length in 32-bit words, without a literal.
    pub words: u8,
    /// Its format.
    pub encoding: Encoding,
    /// Its extra word.
    pub extension: Extension,
    /// The word that is its mnemonic.
    pub name: u16,
    /// The word that is printed, with a suffix such as `_e32`.
    pub spelling: u16,
    /// The word that follows `::`, or 0.
    pub second: u16,
    /// The number of the set of its bits that are fixed, reserved or in several fields.
    pub fields: u16,
    /// The bits of its modifiers, and of `neg`, `abs` and `sext`.
    pub modifier_bits: u128,
    /// The bits of modifiers that its format has and it lacks. Text would not show them.
    pub reserved: u64,
    /// What it does beyond its operands, as read by `Instruction::effects`.
    pub effects: u64,
}

impl Form {
    /// Whether a rule applies to it.
    #[inline]
    pub fn has(&self, rule: Rule) -> bool {
        self.rules >> rule as u32 & 1 != 0
    }
}
