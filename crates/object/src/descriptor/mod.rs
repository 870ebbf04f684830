//! The kernel descriptor: 64 bytes that tell the hardware how to start a kernel.
//!
//! [`FIELDS`] states each `.amdhsa_*` directive once. Encoding and listing both follow from it.

mod fields;

pub use fields::{FIELDS, Field, SGPRS, VGPRS, WAVE32};

use fields::*;
use gfxasm_isa::Feature::{ArchitectedFlatScratch, Gfx8, Gfx10, Gfx90a, Gfx125};
use gfxasm_isa::{Feature, Setting, Target, set_bits};
use std::fmt::NumBuffer;

/// The size and the alignment of a descriptor.
pub const SIZE: usize = 64;
/// Where the distance to the kernel's entry point is.
pub const ENTRY_OFFSET: usize = 16;
/// The alignment of an entry point.
pub const ENTRY_ALIGNMENT: u64 = 256;

/// Processors with a fault in SGPR initialisation always allocate this many.
const FIXED_SGPRS: i64 = 96;

/// The values written in a block, by row of [`FIELDS`].
pub type Values = [Option<i64>; FIELDS.len()];

/// Why values do not make a descriptor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    /// The row of [`FIELDS`] at fault.
    pub row: usize,
    /// The cause.
    pub message: String,
}

/// The SGPRs that follow those of a kernel, for VCC, the XNACK mask and flat scratch.
pub fn extra_sgprs(target: &Target, vcc: bool, flat_scratch: bool, xnack: bool) -> i64 {
    let vcc = if vcc { 2 } else { 0 };
    match (target.has(Gfx8), target.has(Gfx10)) {
        (_, true) => vcc,
        (true, _) if flat_scratch || target.has(ArchitectedFlatScratch) => 6,
        (true, _) if xnack => 4,
        (false, _) if flat_scratch => 4,
        _ => vcc,
    }
}

fn vgpr_granule(target: &Target, wave32: bool) -> i64 {
    let lanes_factor = if wave32 { 2 } else { 1 };
    lanes_factor * if target.has(Gfx90a) || target.has(Gfx125) { 8 } else { 4 }
}

fn may_replay(target: &Target) -> bool {
    matches!(target.xnack, Setting::Any | Setting::On)
}

/// The most SGPRs that a kernel before gfx10 may name, given how many more are reserved.
fn sgpr_limit(target: &Target, extra: i64) -> i64 {
    match target.has(Gfx8) {
        true if target.has(Feature::SgprInitBug) => FIXED_SGPRS - extra,
        true => 102,
        false => 104 - extra,
    }
}

fn user_sgpr_limit(target: &Target) -> i64 {
    if target.has(Gfx125) { 32 } else { 16 }
}

/// The bytes of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor(pub [u8; SIZE]);

impl Descriptor {
    /// Encodes a block's values, leaving the entry offset at zero.
    pub fn encode(target: &Target, values: &Values) -> Result<Self, FieldError> {
        let on = |row: usize, default| values[row].map_or(default, |value| value != 0);
        let wave32 = on(WAVE32, target.has(Gfx10) && target.wave32);
        let user_sgprs = implied_user_sgprs(values);
        let mut descriptor = Self([0; SIZE]);
        let zeros = values.iter().rev().fold(0, |rows, value| rows << 1 | u64::from(value.unwrap_or(0) == 0));
        for row in set_bits(!(zeros & ZERO_BY_DEFAULT) & u64::MAX >> (64 - FIELDS.len())) {
            let field = &FIELDS[row];
            if !field.exists_on(target) {
                continue;
            }
            let fail = |cause: String| FieldError { row, message: format!(".amdhsa_{} {cause}", field.name) };
            let within = |value: i64, least, most| match (least..=most).contains(&value) {
                true => Ok(value),
                false => Err(fail(format!("is {value}, outside its range on {}: {least} to {most}", target.processor))),
            };
            let or = |default: i64| within(values[row].unwrap_or(default), 0, field.largest());
            let required = || values[row].ok_or_else(|| fail("is required".into()));
            let granules = |count: i64, granule: i64| (count.max(1) - 1) / granule;
            let stored = match field.rule {
                Rule::Plain(default) => or(default.into())?,
                Rule::UserSgprs(_) if row == PRELOAD_LENGTH => within(or(0)?, 0, user_sgpr_limit(target))?,
                Rule::UserSgprs(_) | Rule::Reserve => or(0)?,
                Rule::Wave32 => or(wave32.into())?,
                Rule::TgSplit => or(target.tgsplit.into())?,
                Rule::WorkgroupProcessor => or((!target.cumode).into())?,
                Rule::ReserveXnack if on(row, may_replay(target)) != may_replay(target) => {
                    return Err(fail(format!("must be {} for the target {target}", u8::from(may_replay(target)))));
                }
                Rule::ReserveXnack => or(0)?,
                Rule::UserSgprCount if values[row].is_some_and(|count| count < user_sgprs) => {
                    return Err(fail(format!("is less than the {user_sgprs} user SGPRs that this kernel enables")));
                }
                Rule::UserSgprCount => or(user_sgprs)?,
                Rule::Vgprs => {
                    let granule = vgpr_granule(target, wave32);
                    granules(within(required()?, 0, 64 * granule)?, granule)
                }
                Rule::Sgprs if target.has(Gfx10) => within(required()?, 0, u32::MAX.into()).map(|_| 0)?,
                Rule::Sgprs => {
                    let extra =
                        extra_sgprs(target, on(RESERVE_VCC, true), on(RESERVE_FLAT_SCRATCH, true), may_replay(target));
                    let named = within(required()?, 0, sgpr_limit(target, extra))?;
                    // Preloaded arguments fill their registers whether or not the code names them.
                    let filled = values[USER_SGPR_COUNT].unwrap_or(user_sgprs);
                    let count = extra + if on(PRELOAD_LENGTH, false) { named.max(filled) } else { named };
                    granules(if target.has(Feature::SgprInitBug) { FIXED_SGPRS } else { count }, 8)
                }
                Rule::AccumOffset => match within(required()?, 4, 256)? {
                    offset if offset % 4 != 0 => return Err(fail(format!("is {offset}, not a multiple of 4"))),
                    offset if offset > values[VGPRS].unwrap_or(0).max(1) + 3 => {
                        return Err(fail(format!(
                            "is {offset}, beyond .amdhsa_next_free_vgpr, which counts AGPRs too"
                        )));
                    }
                    offset => offset / 4 - 1,
                },
            };
            if field.bits.2 != 0 {
                descriptor.flip(field.bits.0.into(), (stored as u32) << field.bits.1);
            }
        }
        let value = |row: usize| values[row].unwrap_or(0);
        let fail = |row, message: &str| Err(FieldError { row, message: message.into() });
        if preload_overruns(values) {
            return fail(PRELOAD_LENGTH, "the preloaded arguments pass the end of .amdhsa_kernarg_size");
        }
        if value(SHARED_VGPRS) != 0 && value(WAVE32) != 0 {
            return fail(SHARED_VGPRS, ".amdhsa_shared_vgpr_count needs a wave size of 64");
        }
        if 2 * value(SHARED_VGPRS) + descriptor.stored(VGPRS) > 63 {
            return fail(SHARED_VGPRS, "shared and private VGPRs together pass the limit of 256");
        }
        Ok(descriptor)
    }

    /// Inverts bits of the word at a byte offset.
    pub fn flip(&mut self, offset: usize, mask: u32) {
        let word = self.word(offset) ^ mask;
        self.0[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    }

    fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|at| self.0[offset + at]))
    }

    fn stored(&self, row: usize) -> i64 {
        let Bits(offset, shift, count) = FIELDS[row].bits;
        i64::from(self.word(offset.into()) >> shift) & ((1 << count) - 1)
    }

    fn value(&self, target: &Target, row: usize) -> i64 {
        let stored = self.stored(row);
        match FIELDS[row].rule {
            Rule::Vgprs => (stored + 1) * vgpr_granule(target, self.wave32(target)),
            Rule::Sgprs if target.has(Gfx10) => 106,
            Rule::Sgprs => (stored + 1) * 8,
            Rule::AccumOffset => (stored + 1) * 4,
            Rule::ReserveXnack => may_replay(target).into(),
            _ => stored,
        }
    }

    /// The value of a directive, named without `.amdhsa_`. Register counts are those allocated.
    pub fn field(&self, target: &Target, name: &str) -> Option<u32> {
        Field::find(target, name.as_bytes()).map(|row| self.value(target, row) as u32)
    }

    /// Whether waves have 32 lanes.
    pub fn wave32(&self, target: &Target) -> bool {
        target.has(Gfx10) && self.stored(WAVE32) != 0
    }

    /// The VGPRs allocated, with the AGPRs where they share one file.
    pub fn vgprs(&self, target: &Target) -> u32 {
        self.value(target, VGPRS) as u32
    }

    /// The SGPRs allocated, with those of [`extra_sgprs`]. From gfx10 on it is always 106.
    pub fn sgprs(&self, target: &Target) -> u32 {
        self.value(target, SGPRS) as u32
    }

    /// The distance from the descriptor to the kernel's entry point.
    pub fn entry_offset(&self) -> i64 {
        i64::from(self.word(ENTRY_OFFSET)) | i64::from(self.word(ENTRY_OFFSET + 4)) << 32
    }

    /// The nearest values that [`Self::encode`] accepts.
    fn values(&self, target: &Target) -> Values {
        let mut values: Values =
            std::array::from_fn(|row| FIELDS[row].exists_on(target).then(|| self.value(target, row)));
        let cap = |values: &mut Values, row: usize, most: i64| values[row] = values[row].map(|value| value.min(most));
        if !target.has(Gfx10) {
            let extra = extra_sgprs(target, false, values[RESERVE_FLAT_SCRATCH].is_none(), may_replay(target));
            values[SGPRS] = Some((self.value(target, SGPRS) - extra).min(sgpr_limit(target, extra)));
        }
        cap(&mut values, ACCUM_OFFSET, self.value(target, VGPRS));
        cap(&mut values, SHARED_VGPRS, if self.wave32(target) { 0 } else { (63 - self.stored(VGPRS)) / 2 });
        cap(&mut values, PRELOAD_LENGTH, user_sgpr_limit(target));
        if preload_overruns(&values) {
            cap(&mut values, PRELOAD_LENGTH, 0);
        }
        let implied = implied_user_sgprs(&values);
        for (value, _) in values.iter_mut().zip(&FIELDS).filter(|(_, field)| field.rule == Rule::UserSgprCount) {
            *value = value.map(|count| count.max(implied));
        }
        values
    }

    /// Appends the lines of an `.amdhsa_kernel` block that give these bytes, apart from the entry offset.
    pub fn write_fields(&self, target: &Target, code_object_version: u8, out: &mut Vec<u8>) {
        let values = self.values(target);
        for (field, value) in FIELDS.iter().zip(values) {
            let implied = match field.rule {
                Rule::ReserveXnack => true,
                _ => value == Some(0) && code_object_version < 5 && field.name == "uses_dynamic_stack",
            };
            if let Some(value) = value.filter(|_| !implied) {
                out.extend_from_slice(b"\t.amdhsa_");
                out.extend_from_slice(field.name.as_bytes());
                out.push(b' ');
                value.format_into(&mut NumBuffer::new()).bytes().for_each(|digit| out.push(digit));
                out.push(b'\n');
            }
        }
        let plain = Self::encode(target, &values).unwrap_or(Self([0; SIZE]));
        for offset in (0..SIZE).step_by(4).filter(|offset| !(ENTRY_OFFSET..ENTRY_OFFSET + 8).contains(offset)) {
            let mask = self.word(offset) ^ plain.word(offset);
            if mask != 0 {
                out.extend(format!("\t.gfxasm_bits {offset}, {mask:#x}\n").bytes());
            }
        }
    }
}

fn implied_user_sgprs(values: &Values) -> i64 {
    let taken = set_bits(USER_SGPR_ROWS).map(|row| match FIELDS[row].rule {
        Rule::UserSgprs(each) => i64::from(each) * values[row].unwrap_or(0).clamp(0, FIELDS[row].largest()),
        _ => 0,
    });
    taken.sum()
}

fn preload_overruns(values: &Values) -> bool {
    let [length, offset, size] = [PRELOAD_LENGTH, PRELOAD_OFFSET, KERNARG_SIZE].map(|row| values[row].unwrap_or(0));
    length != 0 && size != 0 && 4 * (length + offset) > size
}

#[cfg(test)]
mod tests {
    use super::*;
    use gfxasm_isa::Processor;

    #[test]
    fn any_bytes_list_as_values_that_encode() {
        let mut rng = fastrand::Rng::with_seed(1);
        for target in Processor::all().map(Target::new) {
            for _ in 0..200 {
                let descriptor = Descriptor(std::array::from_fn(|_| rng.u8(..)));
                let plain = Descriptor::encode(&target, &descriptor.values(&target)).unwrap();
                assert_eq!(plain.vgprs(&target), descriptor.vgprs(&target));
                assert_eq!(Descriptor::encode(&target, &plain.values(&target)), Ok(plain));
            }
        }
    }

    #[test]
    fn no_two_fields_of_a_processor_share_a_bit() {
        for target in Processor::all().map(Target::new) {
            let mut used = [0u64; SIZE];
            for &Field { name, bits: Bits(offset, shift, count), .. } in FIELDS.iter().filter(|f| f.exists_on(&target))
            {
                let mask = ((1 << count) - 1) << shift;
                assert_eq!(used[usize::from(offset)] & mask, 0, "{name} on {target}");
                used[usize::from(offset)] |= mask;
            }
        }
    }
}
