//! `swizzle(MODE, ...)`, the offset of `ds_swizzle_b32`.

use crate::Error;
use crate::Sheet;
use crate::parse::Parser;
use gfxasm_isa::{Feature, Processor};

const QUAD_PERM: u32 = 0x8000;
const ROTATE: u32 = 0xc000;
const FFT: u32 = 0xe000;
/// All five bits of a lane's number.
const LANE: u32 = 31;

/// A lane reads from `(lane & and | or) ^ xor`.
fn bitmask(and: u32, or: u32, xor: u32) -> u32 {
    and | or << 5 | xor << 10
}

impl Parser<'_, '_> {
    fn next_in(&mut self, least: u32, greatest: u32, what: &str) -> Result<u32, Error> {
        self.cursor.expect(b',')?;
        self.integer_in(least..=greatest, what)
    }

    fn group_size(&mut self, least: u32, greatest: u32) -> Result<u32, Error> {
        let start = self.cursor.at + 1;
        let size = self.next_in(least, greatest, "the group's size")?;
        if size.is_power_of_two() {
            Ok(size)
        } else {
            Err(self.error(start, "the group's size must be a power of two"))
        }
    }

    pub fn swizzle(&mut self) -> Result<u32, Error> {
        let (start, is_recent) = (self.cursor.at, self.target.has(Feature::Gfx9));
        let value = match self.cursor.name() {
            b"QUAD_PERM" => {
                (0..4).try_fold(QUAD_PERM, |all, at| Ok(all | self.next_in(0, 3, "a lane")? << (2 * at)))?
            }
            b"BITMASK_PERM" => self.mask_letters()?,
            b"SWAP" => bitmask(LANE, 0, self.group_size(1, 16)?),
            b"REVERSE" => bitmask(LANE, 0, self.group_size(2, 32)? - 1),
            b"BROADCAST" => {
                let size = self.group_size(2, 32)?;
                bitmask(32 - size, self.next_in(0, size - 1, "the lane")?, 0)
            }
            b"FFT" if is_recent => FFT | self.next_in(0, LANE, "the pattern")?,
            b"ROTATE" if is_recent => {
                ROTATE | self.next_in(0, 1, "the direction")? << 10 | self.next_in(0, LANE, "the distance")? << 5
            }
            _ => {
                let modes = "expected QUAD_PERM, BITMASK_PERM, SWAP, REVERSE or BROADCAST, or from gfx9 FFT or ROTATE";
                return Err(self.error(start, modes));
            }
        };
        self.cursor.expect(b')').map(|()| value)
    }

    fn mask_letters(&mut self) -> Result<u32, Error> {
        self.cursor.expect(b',')?;
        let start = self.cursor.at;
        self.cursor.expect(b'"')?;
        let letters = self.cursor.take_while(|byte| b"01pi".contains(&byte));
        if letters.len() != 5 || !self.cursor.eat(b'"') {
            return Err(self.error(start, "expected five of the letters 0, 1, p and i in quotes"));
        }
        let bits =
            |chosen: &[u8]| letters.iter().fold(0, |bits, letter| bits << 1 | u32::from(chosen.contains(letter)));
        Ok(bitmask(bits(b"pi"), bits(b"1"), bits(b"i")))
    }
}

pub(crate) fn print_swizzle(processor: Processor, value: u32, out: &mut Sheet) {
    let (and, or, xor) = (value & LANE, value >> 5 & LANE, value >> 10 & LANE);
    let group = 32 - and;
    let (mode, numbers): (_, &[u32]) = match value {
        FFT.. if processor.has(Feature::Gfx9) => ("FFT", &[and]),
        ROTATE.. if processor.has(Feature::Gfx9) => ("ROTATE", &[xor & 1, or]),
        0x8100.. => return out.decimal(value.into()),
        QUAD_PERM.. => ("QUAD_PERM", &[value & 3, value >> 2 & 3, value >> 4 & 3, value >> 6 & 3]),
        _ if (and, or) == (LANE, 0) && xor.is_power_of_two() => ("SWAP", &[xor]),
        _ if (and, or) == (LANE, 0) && xor > 0 && (xor + 1).is_power_of_two() => ("REVERSE", &[xor + 1]),
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => ("BROADCAST", &[group, or]),
        _ => ("BITMASK_PERM", &[]),
    };
    out.text("swizzle(");
    out.text(mode);
    for &number in numbers {
        out.push(b',');
        out.decimal(number.into());
    }
    if numbers.is_empty() {
        let source = |lane: u32, at: u32| ((lane & and | or) ^ xor) >> at & 1;
        out.text(",\"");
        (0..5).rev().for_each(|at| out.push(b"0pi1"[(source(0, at) * 2 + source(LANE, at)) as usize]));
        out.push(b'"');
    }
    out.push(b')');
}
