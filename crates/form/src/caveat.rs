//! When a field's value is more or less than an operand code.

use crate::{Off, Slot, Width, code};

/// A set of field values, by the reasons for a closer look at them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Caveats(pub u8);

const ANY: u8 = 1;
/// `m0` or `null`, or a constant beside the bit that picks AGPRs.
const OTHER_CODE: u8 = 1 << 1;
/// A scalar register that does not start a pair, or a longer run.
const NO_PAIR: u8 = 1 << 2;
const NO_RUN: u8 = 1 << 3;

static OF_VALUES: [u8; 1024] = {
    let (mut caveats, mut value) = ([0; 1024], 0);
    while value < 1024 {
        let is_other_code = value & !1 == code::M0 || value >> 8 == 2;
        let low_bits = if value < code::ZERO { value % 4 } else { 0 };
        caveats[value as usize] = ANY
            | (OTHER_CODE * is_other_code as u8)
            | (NO_PAIR * (low_bits % 2) as u8)
            | (NO_RUN * (low_bits != 0) as u8);
        value += 1;
    }
    caveats
};

impl Caveats {
    /// Those of a slot.
    pub fn of(slot: &Slot) -> Self {
        let is_plain = slot.off == Off::Never && slot.width == Width::Fixed && slot.half == 0;
        Self(match slot.count[0].max(slot.count[1]) {
            _ if !is_plain => ANY,
            0 | 1 => OTHER_CODE,
            2 => OTHER_CODE | NO_PAIR,
            _ => OTHER_CODE | NO_RUN,
        })
    }

    /// Whether a field's value is among them.
    #[inline(always)]
    pub fn contain(self, value: u32) -> bool {
        OF_VALUES[value as usize % OF_VALUES.len()] & self.0 != 0
    }
}
