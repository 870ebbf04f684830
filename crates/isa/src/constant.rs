//! What a number means in an operand of each type, and whether it needs a literal.

use crate::{Cause, Feature, Processor};
use gfxasm_form::{ValueType, code};

/// The inline floats, from code 240. The last is 1/(2π), one step below the nearest double.
const FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];

/// A binary float format: the bits of its exponent and of its fraction.
#[derive(Clone, Copy)]
struct Format(u32, u32);

const HALF: Format = Format(5, 10);
const BFLOAT: Format = Format(8, 7);
const SINGLE: Format = Format(8, 23);

impl Format {
    /// Rounds to the nearest value, ties to even. It is `None` on overflow, and where a subnormal loses bits.
    const fn narrow(self, value: f64) -> Option<u64> {
        let Self(exponent_bits, fraction_bits) = self;
        let (sign, magnitude) = (value.to_bits() >> 63 << (exponent_bits + fraction_bits), value.abs().to_bits());
        let exponent = (magnitude >> 52) as i32 - 1023 + (1 << (exponent_bits - 1)) - 1;
        let shift = 52 - fraction_bits + if exponent < 1 { (1 - exponent) as u32 } else { 0 };
        if magnitude == 0 || shift > 54 {
            return if magnitude == 0 { Some(sign) } else { None };
        }
        let significand = magnitude & ((1 << 52) - 1) | 1 << 52;
        let (kept, lost) = (significand >> shift, significand & ((1 << shift) - 1));
        let rounded = kept + (lost + (kept & 1) > 1 << (shift - 1)) as u64;
        let bits = rounded + if exponent > 0 { (exponent as u64 - 1) << fraction_bits } else { 0 };
        let underflows = lost != 0 && bits >> fraction_bits == 0;
        if underflows || bits >> fraction_bits >= (1 << exponent_bits) - 1 { None } else { Some(sign | bits) }
    }

    const fn inline_floats(self) -> [u64; 9] {
        let (mut table, mut index) = ([0; 9], 0);
        while index < table.len() {
            table[index] = self.narrow(FLOATS[index]).unwrap();
            index += 1;
        }
        table
    }
}

/// The hardware's 1/(2π) in this format is rounded down.
const BFLOAT_INVERSE_TAU: u64 = 0x3e22;

#[inline]
fn inline_floats(value_type: ValueType) -> &'static [u64; 9] {
    const fn map(mut table: [u64; 9], factor: u64) -> [u64; 9] {
        let mut index = 0;
        while index < table.len() {
            table[index] = if factor == 0 { FLOATS[index].to_bits() } else { table[index] * factor };
            index += 1;
        }
        table
    }
    match value_type {
        ValueType::F16 | ValueType::PkF16 => &const { HALF.inline_floats() },
        ValueType::SplatF16 => &const { map(HALF.inline_floats(), 0x1_0001) },
        ValueType::B64 | ValueType::F64 => &const { map([0; 9], 0) },
        ValueType::Bf16 | ValueType::PkBf16 => {
            &const {
                let mut table = BFLOAT.inline_floats();
                table[8] = BFLOAT_INVERSE_TAU;
                table
            }
        }
        _ => &const { SINGLE.inline_floats() },
    }
}

/// How many bits of a constant count. A 16-bit integer is compared as 32 bits.
#[inline]
fn significant_bits(value_type: ValueType) -> u32 {
    if value_type == ValueType::B16 { 32 } else { value_type.bits() }
}

/// The bits that an inline constant gives an operand.
#[inline]
pub fn inline_value(value_type: ValueType, code: u16) -> u64 {
    if code >= code::HALF {
        return inline_floats(value_type)[usize::from(code - code::HALF).min(8)];
    }
    code::integer(code) as u64 & u64::MAX >> (64 - significant_bits(value_type))
}

/// The inline constant that gives an operand these bits.
#[inline(always)]
pub fn inline_code(processor: Processor, value_type: ValueType, bits: u64) -> Option<u16> {
    let spare = 64 - significant_bits(value_type);
    match (bits << spare) as i64 >> spare {
        integer @ 0..=64 => Some(code::ZERO + integer as u16),
        integer @ -16..0 => Some((192 - integer) as u16),
        _ => {
            let (floats, bits) = (inline_floats(value_type), bits << spare >> spare);
            // All but the last have only the bits of 0.5, 1 and -4, which rules out most numbers at once.
            let may_be_one = bits & !(floats[0] | floats[7] | floats[2]) == 0 || bits == floats[8];
            let index = may_be_one.then(|| floats.iter().position(|&float| float == bits))??;
            Some(code::HALF + index as u16).filter(|&code| code != code::INVERSE_TAU || processor.has(Feature::Gfx8))
        }
    }
}

/// Whether a number fits `width` bits, with or without a sign.
#[inline]
pub(crate) fn fits(value: i64, width: u32) -> bool {
    width == 64 || (-1 << (width - 1)..1 << width).contains(&value)
}

/// The bits that an integer gives an operand of 16 or 32 bits.
#[inline]
pub(crate) fn integer_bits(value_type: ValueType, value: i64) -> Result<u64, Cause> {
    let width = value_type.bits();
    if !fits(value, width) {
        return Err(Cause::Range(-1 << (width - 1), (1 << width) - 1));
    }
    Ok(value as u64 & u64::MAX >> (64 - significant_bits(value_type)))
}

/// The bits that a float gives an operand.
pub(crate) fn float_bits(value_type: ValueType, value: f64) -> Result<u64, Cause> {
    let format = match value_type {
        ValueType::B64 | ValueType::F64 => return Ok(value.to_bits()),
        ValueType::F16 | ValueType::PkF16 | ValueType::SplatF16 => HALF,
        ValueType::Bf16 | ValueType::PkBf16 if value as f32 == FLOATS[8] as f32 => return Ok(BFLOAT_INVERSE_TAU),
        ValueType::Bf16 | ValueType::PkBf16 => BFLOAT,
        _ => SINGLE,
    };
    format.narrow(value).ok_or(Cause::FloatRange)
}
