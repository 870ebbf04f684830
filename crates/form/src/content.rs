//! What a slot holds. The build spells phrases by the same rules that decoding follows.

use crate::{Bits, Off, Role, Slot, Width, code, named_enum};

/// 16 bits of a VGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// `.l`
    Low,
    /// `.h`
    High,
}

impl Half {
    /// What follows its register's name.
    #[inline]
    pub fn suffix(self) -> &'static str {
        if self == Self::High { ".h" } else { ".l" }
    }
}

/// What a slot for registers holds.
#[derive(Clone, Copy, Debug)]
#[repr(align(4))]
pub struct Content {
    /// An operand code, or [`Self::OFF`].
    pub code: u16,
    /// How many registers.
    pub count: u8,
    /// Which part of them.
    pub half: Option<Half>,
}

impl Content {
    /// Stands for `off`, and is no operand's code.
    pub const OFF: u16 = 0x200;
}

/// What the first of `count` scalar registers must be a multiple of.
#[inline]
pub fn scalar_alignment(count: u8) -> u16 {
    1 << (u16::from(count > 1) + u16::from(count > 2))
}

named_enum! {
    /// Something beside an operand that changes its width.
    Switch {
        /// The modifier of this name, like the next three.
        Tfe,
        /// `offen`.
        Offen,
        /// `idxen`.
        Idxen,
        /// `addr64`.
        Addr64,
        /// A slot for which [`Slot::is_scalar_base`] holds.
        ScalarBase,
    }
}

impl Width {
    /// The number of an operand's registers, given its usual one, unless more than switches decide it.
    #[inline(always)]
    pub fn switched(self, count: u8, mut is_on: impl FnMut(Switch) -> bool) -> Option<u8> {
        let mut on = |switch| u8::from(is_on(switch));
        Some(match self {
            Self::Fixed => count,
            Self::Tfe => count + on(Switch::Tfe),
            Self::BufferAddress => (on(Switch::Offen) + on(Switch::Idxen)).max(2 * on(Switch::Addr64)),
            Self::FlatAddress => count - on(Switch::ScalarBase),
            _ => return None,
        })
    }
}

impl Slot {
    /// What it holds, given its width. `is_numbered` tells the codes of SGPRs and of the trap handler's registers.
    #[inline(always)]
    pub fn content(&self, bits: &Bits, count: u8, is_numbered: impl Fn(u16) -> bool) -> Content {
        let code = self.code(bits);
        let code = match self.off {
            Off::Width if count == 0 => Content::OFF,
            Off::Code(off) if code == off.into() => Content::OFF,
            Off::Bit(enable) if !bits.bit(enable) => Content::OFF,
            Off::VccBit(other) if !bits.bit(other) => code::VCC,
            _ if code >= code::VGPR && self.half != 0 => {
                let half = Some(if bits.bit(self.half) { Half::High } else { Half::Low });
                return Content { code: if self.half_in_code { code & !0x80 } else { code }, count: 1, half };
            }
            // The hardware ignores the low bits of a run of SGPRs.
            _ if is_numbered(code) => code & !(scalar_alignment(count) - 1),
            _ => code,
        };
        Content { code, count, half: None }
    }

    /// Whether it takes the place of one VGPR of a flat address. So does one that can only be `off`.
    #[inline(always)]
    pub fn is_scalar_base(&self, bits: &Bits) -> bool {
        self.role == Role::ScalarAddress
            && matches!(self.off, Off::Code(off) if self.code(bits) != off.into() || self.classes.0 == 0)
    }

    /// The text before and after it, for `neg`, `abs` and `sext`.
    #[inline]
    pub fn wrapper(&self, bits: &Bits, is_register: impl Fn() -> bool) -> [&'static str; 2] {
        match [self.neg, self.abs, self.sext].map(|at| at != 0 && bits.bit(at)) {
            [true, true, _] => ["-|", "|"],
            [false, true, _] => ["|", "|"],
            [true, ..] if is_register() => ["-", ""],
            [true, ..] => ["neg(", ")"],
            [.., true] => ["sext(", ")"],
            _ => ["", ""],
        }
    }
}
