//! Operators and functions on numbers.

use super::Fault;
use gfxasm_isa::{Feature, Target};
use gfxasm_object::descriptor;
use gfxasm_syntax::Cursor;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Either,
    Both,
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Or,
    OrNot,
    Xor,
    And,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// `!x`, as `x` and 0.
    Not,
    Max,
    AlignTo,
    TotalVgprs,
    ExtraSgprs,
    Occupancy,
}

impl Operator {
    /// The binary operator that is next, with its precedence and length.
    #[inline(always)]
    pub fn next(cursor: &mut Cursor<'_>) -> Option<(Self, u8, usize)> {
        Some(match cursor.peek() {
            b'+' => (Self::Add, 4, 1),
            b'-' => (Self::Subtract, 4, 1),
            b'*' => (Self::Multiply, 6, 1),
            b'/' => (Self::Divide, 6, 1),
            b'%' => (Self::Remainder, 6, 1),
            b'^' => (Self::Xor, 5, 1),
            first @ (b'|' | b'&' | b'=' | b'!' | b'<' | b'>') => match (first, cursor.byte(1)) {
                (b'|', b'|') => (Self::Either, 1, 2),
                (b'&', b'&') => (Self::Both, 2, 2),
                (b'=', b'=') => (Self::Equal, 3, 2),
                (b'!', b'=') | (b'<', b'>') => (Self::Unequal, 3, 2),
                (b'<', b'=') => (Self::LessOrEqual, 3, 2),
                (b'>', b'=') => (Self::GreaterOrEqual, 3, 2),
                (b'<', b'<') => (Self::ShiftLeft, 6, 2),
                (b'>', b'>') => (Self::ShiftRight, 6, 2),
                (b'<', _) => (Self::Less, 3, 1),
                (b'>', _) => (Self::Greater, 3, 1),
                (b'|', _) => (Self::Or, 5, 1),
                (b'&', _) => (Self::And, 5, 1),
                (b'!', _) => (Self::OrNot, 5, 1),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// A function, with how many arguments it takes.
    pub fn function(name: &[u8]) -> Option<(Self, RangeInclusive<usize>)> {
        Some(match name {
            b"max" => (Self::Max, 1..=usize::MAX),
            b"or" => (Self::Or, 1..=usize::MAX),
            b"alignto" => (Self::AlignTo, 2..=2),
            b"totalnumvgprs" => (Self::TotalVgprs, 2..=2),
            b"extrasgprs" => (Self::ExtraSgprs, 3..=3),
            b"occupancy" => (Self::Occupancy, 7..=7),
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn on_two(self, a: i64, b: i64, target: &Target) -> Result<i64, Fault> {
        // As in GNU as, a comparison that holds gives -1, and a logical operator 1.
        let truth = |holds: bool| -i64::from(holds);
        let shift = || if (0..64).contains(&b) { Ok(b as u32) } else { Err(Fault::Shift(b)) };
        Ok(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder | Self::AlignTo if b == 0 => return Err(Fault::DivisionByZero),
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a << shift()?,
            Self::ShiftRight => (a as u64 >> shift()?) as i64,
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::Xor => a ^ b,
            Self::And => a & b,
            Self::Either => (a != 0 || b != 0).into(),
            Self::Both => (a != 0 && b != 0).into(),
            Self::Not => (a == 0).into(),
            Self::Equal => truth(a == b),
            Self::Unequal => truth(a != b),
            Self::Less => truth(a < b),
            Self::LessOrEqual => truth(a <= b),
            Self::Greater => truth(a > b),
            Self::GreaterOrEqual => truth(a >= b),
            Self::AlignTo => (a as u64).div_ceil(b as u64).wrapping_mul(b as u64) as i64,
            Self::TotalVgprs if target.has(Feature::Gfx90a) && a != 0 => (b.wrapping_add(3) & !3).wrapping_add(a),
            Self::Max | Self::TotalVgprs | Self::ExtraSgprs | Self::Occupancy => a.max(b),
        })
    }

    pub fn on(self, numbers: &[i64], target: &Target) -> Result<i64, Fault> {
        match (self, numbers) {
            (Self::ExtraSgprs, &[vcc, scratch, xnack]) => {
                Ok(descriptor::extra_sgprs(target, vcc != 0, scratch != 0, xnack != 0))
            }
            (Self::Occupancy, &[most, granule, all_vgprs, generation, initial, sgprs, vgprs]) => {
                let by_vgprs = match vgprs {
                    0 => initial,
                    _ if vgprs < granule => most,
                    _ => Self::Divide
                        .on_two(all_vgprs, Self::AlignTo.on_two(vgprs, granule, target)?, target)?
                        .max(1)
                        .min(most),
                };
                Ok(initial.min(by_vgprs).min(if sgprs == 0 {
                    initial
                } else {
                    waves_by_sgprs(sgprs, most, generation)
                }))
            }
            _ => numbers[1..].iter().try_fold(numbers[0], |a, &b| self.on_two(a, b, target)),
        }
    }
}

/// `generation` is in LLVM's numbering, where gfx8 is 7 and gfx10 is 9.
fn waves_by_sgprs(sgprs: i64, most: i64, generation: i64) -> i64 {
    let steps: &[i64] = match generation {
        9.. => return most,
        7.. => &[80, 88, 100],
        _ => &[48, 56, 64, 72, 80],
    };
    10 - steps.iter().filter(|&&step| sgprs > step).count() as i64
}
