//! What may stand in one operand position, and where it is encoded.

use crate::{Bits, Caveats, Field, Range, named_enum};

/// Operand codes: one numbering for all that a source field can name, the same on every processor.
pub mod code {
    /// `vcc_lo`.
    pub const VCC: u16 = 106;
    /// `m0`.
    pub const M0: u16 = 124;
    /// `null`.
    pub const NULL: u16 = 125;
    /// `exec_lo`.
    pub const EXEC: u16 = 126;
    /// The constant 0.
    pub const ZERO: u16 = 128;
    /// The constant 0.5, the first of the floats.
    pub const HALF: u16 = 240;
    /// The constant 1/(2π), the last of the floats.
    pub const INVERSE_TAU: u16 = 248;
    /// `lds_direct`, or on gfx125x a 64-bit literal.
    pub const LITERAL64: u16 = 254;
    /// A 32-bit literal.
    pub const LITERAL: u16 = 255;
    /// `v0`.
    pub const VGPR: u16 = 256;
    /// `a0`.
    pub const AGPR: u16 = 768;

    /// The value of an inline constant below [`HALF`].
    #[inline]
    pub fn integer(code: u16) -> i64 {
        if code > 192 { 192 - i64::from(code) } else { i64::from(code) - i64::from(ZERO) }
    }
}

/// A set of kinds of operand code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Classes(pub u16);

impl Classes {
    /// The letters of the description, by bit.
    pub const LETTERS: &str = "smnehrcdlvaq";
    /// SGPRs, `vcc`, `ttmp` and the other pairs below `m0`.
    pub const SGPR: Self = Self(1);
    /// `m0`.
    pub const M0: Self = Self(1 << 1);
    /// `null`.
    pub const NULL: Self = Self(1 << 2);
    /// `exec` and `exec_lo`.
    pub const EXEC: Self = Self(1 << 3);
    /// `exec_hi`.
    pub const EXEC_HI: Self = Self(1 << 4);
    /// Values such as `scc` and `src_shared_base`.
    pub const READ_ONLY: Self = Self(1 << 5);
    /// Inline constants.
    pub const CONSTANT: Self = Self(1 << 6);
    /// `lds_direct`.
    pub const LDS_DIRECT: Self = Self(1 << 7);
    /// A 32-bit literal.
    pub const LITERAL: Self = Self(1 << 8);
    /// VGPRs.
    pub const VGPR: Self = Self(1 << 9);
    /// AGPRs.
    pub const AGPR: Self = Self(1 << 10);
    /// A 64-bit literal.
    pub const LITERAL64: Self = Self(1 << 11);
    /// Every scalar register.
    pub const SCALAR: Self = Self(0x3f);

    /// The kinds that a code can be.
    #[inline(always)]
    pub fn of(code: u16) -> Self {
        static KINDS: [Classes; 1024] = {
            let (mut kinds, mut code) = ([Classes(0); 1024], 0);
            while code < kinds.len() {
                (kinds[code], code) = (Classes::classify(code as u16), code + 1);
            }
            kinds
        };
        KINDS.get(usize::from(code)).copied().unwrap_or_default()
    }

    const fn classify(code: u16) -> Self {
        match code {
            256..=511 => Self::VGPR,
            0..=123 => Self::SGPR,
            124..=127 => Self(1 << (code - 123)),
            128..=208 | 240..=248 => Self::CONSTANT,
            230 | 231 | 235..=239 | 251..=253 => Self::READ_ONLY,
            254 => Self(Self::LDS_DIRECT.0 | Self::LITERAL64.0),
            255 => Self::LITERAL,
            768..=1023 => Self::AGPR,
            _ => Self(0),
        }
    }

    /// Whether the sets share a kind.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

named_enum! {
    /// What an operand is for.
    Role {
        /// The result.
        Dst,
        /// A second, scalar result.
        CarryOut,
        /// The first source.
        Src0,
        /// The second source.
        Src1,
        /// The third source.
        Src2,
        /// The block scale of a matrix.
        Scale,
        /// A lane mask that is read: a carry, or the choice of `v_cndmask`.
        CarryIn,
        /// Data for memory. A returning buffer, image or scalar atomic also writes it.
        Data,
        /// The second data of an LDS instruction.
        Data1,
        /// An address in VGPRs.
        Address,
        /// A base address in SGPRs.
        ScalarAddress,
        /// A buffer or image descriptor.
        Resource,
        /// A sampler descriptor.
        Sampler,
        /// An offset that is added to an address.
        Offset,
        /// A number that is part of the instruction.
        Immediate,
    }
}

named_enum! {
    /// What an instruction does to an operand's registers.
    Access {
        /// Reads them.
        Read,
        /// Writes them.
        Write,
        /// Reads, then writes them.
        ReadWrite,
    }
}

named_enum! {
    /// How an operand is written and encoded.
    Kind {
        /// Registers or a constant, by operand code.
        Value,
        /// `vcc`, which takes no bits.
        Vcc,
        /// A number that is always a literal.
        Literal,
        /// A number in a field, shown in hex.
        Hex,
        /// A number in a field, shown in decimal if it is small.
        Number,
        /// A number in a field, shown in decimal.
        Decimal,
        /// A branch's distance in words.
        Label,
        /// `vmcnt(0) lgkmcnt(1)`.
        Waitcnt,
        /// `depctr_va_vdst(0)`.
        Depctr,
        /// `instid0(VALU_DEP_1) | instskip(NEXT)`.
        Delay,
        /// `hwreg(HW_REG_MODE, 0, 4)`.
        Hwreg,
        /// `sendmsg(MSG_GS, GS_OP_CUT, 0)`.
        Sendmsg,
        /// `gpr_idx(SRC0,DST)`.
        GprIdx,
        /// `UC_VERSION_GFX11|UC_VERSION_W32_BIT`.
        Version,
        /// `attr3.x`.
        Attribute,
        /// `p10`, `p20` or `p0`.
        Parameter,
        /// `mrt0`, `pos1` and the other targets of an export.
        Export,
    }
}

named_enum! {
    /// The type of an operand's elements, which decides what a constant means.
    ValueType {
        /// A 16-bit integer.
        B16,
        /// A half float.
        F16,
        /// A bfloat.
        Bf16,
        /// A 32-bit integer, or bits.
        B32,
        /// A single float.
        F32,
        /// A 64-bit integer, or bits.
        B64,
        /// A double float.
        F64,
        /// Two 16-bit integers.
        PkB16,
        /// Two half floats.
        PkF16,
        /// Two bfloats.
        PkBf16,
        /// Two half floats, which an inline constant fills both.
        SplatF16,
        /// One bit for each lane.
        Mask,
    }
}

impl ValueType {
    /// The bits in a constant of this type.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::B16 | Self::F16 | Self::Bf16 => 16,
            Self::B64 | Self::F64 => 64,
            _ => 32,
        }
    }

    /// Whether it has a sign bit for `neg` and `abs` to act on.
    #[inline]
    pub fn is_float(self) -> bool {
        !matches!(self, Self::B16 | Self::B32 | Self::B64 | Self::PkB16 | Self::Mask)
    }
}

named_enum! {
    /// What decides the number of an operand's registers.
    Width {
        /// The slot's own count.
        Fixed,
        /// One more with `tfe`.
        Tfe,
        /// `offen`, `idxen` and `addr64`.
        BufferAddress,
        /// One fewer with a scalar base.
        FlatAddress,
        /// `dmask`, `d16` and `tfe`.
        ImageData,
        /// All of an image's address.
        ImageAddress,
        /// One word of an image's address, if it is that long.
        ImagePart,
        /// What the earlier parts of an image's address leave.
        ImageRest,
        /// The element format of the first matrix.
        FormatA,
        /// The element format of the second matrix.
        FormatB,
    }
}

named_enum! {
    /// Whether an operand must be written.
    Presence {
        /// Always.
        Required,
        /// It can be left out, and is printed.
        Optional,
        /// It can be left out, and is not printed when it is 0 or off.
        Quiet,
    }
}

/// How an operand says that it has no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Off {
    /// It cannot.
    Never,
    /// Its width is 0.
    Width,
    /// It holds this code.
    Code(u8),
    /// This bit is clear.
    Bit(u8),
    /// This bit is clear, and it is then `vcc`.
    VccBit(u8),
}

/// One operand position of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// What it is for.
    pub role: Role,
    /// What happens to its registers.
    pub access: Access,
    /// How it is written.
    pub kind: Kind,
    /// The type of its elements.
    pub value_type: ValueType,
    /// The codes that it takes.
    pub classes: Classes,
    /// Its registers in wave32 and in wave64.
    pub count: [u8; 2],
    /// What changes that count.
    pub width: Width,
    /// This many vector registers, or more, must start at an even one.
    pub aligned_from: u8,
    /// The numbers that it takes, if it is one. For a 64-bit integer, how a 32-bit literal is extended.
    pub range: Range,
    /// Whether it must be written.
    pub presence: Presence,
    /// How `off` is encoded.
    pub off: Off,
    /// It stands in the brackets of an image's address.
    pub listed: bool,
    /// It belongs to the second instruction of a dual issue.
    pub second: bool,
    /// Its field holds `null` as 124 and `m0` as 125.
    pub swaps_null: bool,
    /// Where it is encoded.
    pub field: Field,
    /// The bit that negates it. Like the next three, 0 if there is none.
    pub neg: u8,
    /// The bit that takes its absolute value.
    pub abs: u8,
    /// The bit that extends its sign.
    pub sext: u8,
    /// The bit that picks the high half of its register.
    pub half: u8,
    /// That bit is the top one of the VGPR's number, which leaves only v0 to v127.
    pub half_in_code: bool,
    /// Its field can name registers that do not exist, or a literal that it does not take.
    pub can_be_invalid: bool,
    /// With these, the value of its field and its count do not say what it holds.
    pub caveats: Caveats,
}

impl Slot {
    /// Turns a code into the value of its field, and back.
    #[inline]
    pub fn swap(&self, code: u16) -> u16 {
        code ^ u16::from(self.swaps_null && code & !1 == code::M0)
    }

    /// The operand code in `bits`.
    #[inline]
    pub fn code(&self, bits: &Bits) -> u16 {
        let code = self.field.read(bits) as u16;
        // The bit that picks AGPRs can be shared with other operands, and means nothing for a constant.
        self.swap(if code < code::AGPR { code & 0x1ff } else { code })
    }

    /// Whether its field may hold `code`.
    #[inline]
    pub fn takes(&self, code: u16) -> bool {
        self.classes.meets(Classes::of(code)) || matches!(self.off, Off::Code(off) if code == off.into())
    }
}

/// For each slot, whether text with `count` operands writes it. The last optional ones are left out first.
#[inline]
pub fn written_slots(
    slots: impl ExactSizeIterator<Item = Presence> + DoubleEndedIterator,
    count: usize,
) -> Option<u32> {
    let mut written = (1 << slots.len()) - 1;
    let mut missing = slots.len().checked_sub(count)?;
    let mut optional = slots.enumerate().rev().filter(|(_, presence)| *presence != Presence::Required);
    while missing > 0 {
        written ^= 1 << optional.next()?.0;
        missing -= 1;
    }
    Some(written)
}
