//! What the hardware demands of an instruction beyond each operand on its own.

use crate::{Cause, Feature, Instruction, Modifier, Register, RegisterFile, Target};
use core::hint::cold_path;
use gfxasm_form::{Access, Encoding, Form, Kind, Role, Rule, Slot, code};

/// The distinct scalar values that a vector instruction reads.
#[derive(Default)]
pub(crate) struct Bus {
    /// Each as its code, above eight bits of count.
    registers: [u32; 6],
    count: u8,
    /// The sizes in which the literal is read, by bit. Each takes a place of its own.
    literal_sizes: u8,
}

impl Bus {
    #[inline(always)]
    pub fn read(&mut self, form: &Form, slot: &Slot, register: Register) {
        let is_lane = form.has(Rule::LaneSelect) && slot.role == Role::Src1 && register.first == code::M0;
        if form.has(Rule::ConstantBus) && !is_lane && ![code::NULL, code::LITERAL64].contains(&register.first) {
            self.add(register.first, register.count);
        }
    }

    #[inline(always)]
    pub fn read_literal(&mut self, slot: &Slot) {
        self.literal_sizes |= slot.count[0].clamp(1, 2);
    }

    #[inline(always)]
    fn add(&mut self, code: u16, count: u8) {
        let register = u32::from(code) << 8 | u32::from(count);
        let (known, free) = self.registers.split_at_mut(self.count.into());
        if let Some(place) = free.first_mut().filter(|_| known.iter().all(|other| *other != register)) {
            *place = register;
            self.count += 1;
        }
    }

    /// Gives how many more values it could carry.
    #[inline(always)]
    pub fn check(&mut self, target: &Target, form: &Form) -> Result<u8, Cause> {
        if !form.has(Rule::ConstantBus) {
            return Ok(u8::MAX);
        }
        if form.has(Rule::BusVcc) {
            cold_path();
            self.add(code::VCC, 2);
        }
        if form.has(Rule::BusM0) {
            cold_path();
            self.add(code::M0, 1);
        }
        let limit: u8 = if target.has(Feature::Gfx10) && !form.has(Rule::NarrowBus) { 2 } else { 1 };
        let literals = (self.literal_sizes & 1) + (self.literal_sizes >> 1);
        limit.checked_sub(self.count + literals).ok_or(Cause::ConstantBus(limit))
    }
}

type Verdict = Result<(), &'static str>;

#[inline(always)]
pub(crate) fn check(instruction: &Instruction, form: &Form) -> Verdict {
    const CHECKED: u32 = 1 << Rule::WideDpp as u32
        | 1 << Rule::WholeAccumulator as u32
        | 1 << Rule::LowScalar as u32
        | 1 << Rule::WaveKey as u32;
    if form.encoding < Encoding::Vopd && form.rules & CHECKED == 0 { Ok(()) } else { check_form(instruction, form) }
}

/// Whether [`check`] looks at the numbers of a form's registers.
#[inline]
pub(crate) fn concern_registers(form: &Form) -> bool {
    form.encoding == Encoding::Vopd || form.has(Rule::WholeAccumulator)
}

#[cold]
fn check_form(instruction: &Instruction, form: &Form) -> Verdict {
    match form.encoding {
        Encoding::Vopd => dual_issue(instruction),
        Encoding::Image => image(instruction),
        Encoding::Export if instruction.is_set(Modifier::Compr) => {
            let enabled = instruction.bits().word(0);
            (enabled & 5 == enabled >> 1 & 5)
                .ok_or("with compr each register, or off, is written twice, as in v0, v0, off, off")
        }
        Encoding::Mubuf | Encoding::Mtbuf if instruction.is_set(Modifier::Addr64) => {
            (!instruction.is_set(Modifier::Offen) && !instruction.is_set(Modifier::Idxen))
                .ok_or("addr64 cannot go with offen or idxen")
        }
        Encoding::Flat | Encoding::Global | Encoding::Scratch if instruction.target().has(Feature::Gfx125) => {
            scaled_offset(instruction)
        }
        _ if form.has(Rule::WideDpp) => instruction
            .modifier(Modifier::DppCtrl)
            .is_some_and(|control| control >> 4 == 0x15)
            .ok_or("DPP on 64-bit operands takes only row_newbcast, which gfx125x calls row_share"),
        _ if form.has(Rule::WholeAccumulator) => {
            match (instruction.register(Role::Dst), instruction.register(Role::Src2)) {
                (Some(result), Some(sum)) => (result.count <= 4 || result == sum || !result.overlaps(sum))
                    .ok_or("the accumulator must be the result's registers, or not overlap them"),
                _ => Ok(()),
            }
        }
        _ if form.has(Rule::LowScalar) => {
            let high =
                [Modifier::OpSel, Modifier::OpSelHi].into_iter().filter_map(|modifier| instruction.modifier(modifier));
            let high = high.fold(0, |high, elements| high | elements);
            let is_scalar = |role| {
                instruction
                    .register(role)
                    .is_some_and(|register| register.file == RegisterFile::Scalar && register.first != code::NULL)
            };
            let mut sources = [Role::Src0, Role::Src1, Role::Src2].into_iter().enumerate();
            (!sources.any(|(at, role)| is_scalar(role) && high >> at & 1 != 0))
                .ok_or("an SGPR here needs 0 in op_sel and in op_sel_hi")
        }
        _ if form.has(Rule::WaveKey) && instruction.target().wave32 => {
            let width = instruction.id().modifier(Modifier::IndexKey).map_or(1, |slot| slot.field.width());
            (instruction.modifier(Modifier::IndexKey) < Some(1 << (width - 1)))
                .ok_or("in wave32 index_key has half its wave64 range")
        }
        _ => Ok(()),
    }
}

fn scaled_offset(instruction: &Instruction) -> Verdict {
    let has_offset = instruction.register(Role::Address).is_some_and(|address| address.count == 1);
    let is_async = instruction.slots().filter(|(slot, _)| slot.role == Role::Address).count() > 1;
    let has_offset = if is_async { instruction.register(Role::ScalarAddress).is_some() } else { has_offset };
    (has_offset || !instruction.is_set(Modifier::ScaleOffset)).ok_or("scale_offset needs a 32-bit offset in a VGPR")
}

fn image(instruction: &Instruction) -> Verdict {
    let (form, Some(mask)) = (instruction.id().pattern(), instruction.modifier(Modifier::Dmask)) else { return Ok(()) };
    let listed =
        instruction.slots().filter(|(slot, _)| slot.listed).map(|(slot, _)| instruction.width(slot)).sum::<u8>();
    (listed == 0 || listed == instruction.address_words())
        .ok_or("the address needs more registers for this instruction, dim and a16")?;
    if form.has(Rule::Atomic) {
        [1, 3, 15].contains(&mask).ok_or("an atomic's dmask must be 0x1, 0x3 or 0xf")?;
        let (least, most) = if form.has(Rule::CompareSwap) { (2, 5) } else { (1, 3) };
        let count = instruction.register(Role::Data).map_or(0, |data| data.count);
        (least..=most).contains(&count).ok_or("this atomic has no data of the size that dmask gives")?;
    }
    (!form.has(Rule::Gather) || mask.count_ones() == 1).ok_or("dmask must pick exactly one channel to gather")?;
    let has_samples = instruction.modifier(Modifier::Dim).is_none_or(|dim| dim >= 6);
    (!form.has(Rule::Multisample) || has_samples).ok_or("dim must be SQ_RSRC_IMG_2D_MSAA or SQ_RSRC_IMG_2D_MSAA_ARRAY")
}

/// The halves of a dual issue read each source from a different bank of VGPRs.
fn dual_issue(instruction: &Instruction) -> Verdict {
    let target = instruction.target();
    target.wave32.ok_or("dual issue exists only in wave32")?;
    // For each half: the VGPRs of its three sources, then of its result. The count is 0 where there are none.
    let mut halves = [[(0u16, 0u8); 4]; 2];
    let mut moves = 2;
    for slot in instruction.id().slots() {
        let (half, code) = (&mut halves[usize::from(slot.second)], slot.field.read(instruction.bits()) as u16);
        moves -= u8::from(slot.role == Role::Src1);
        let run = (code, if (slot.kind == Kind::Value) & (code >= code::VGPR) { slot.count[0] } else { 0 });
        if run.1 != 0 {
            half[(slot.role as usize).wrapping_sub(Role::Src0 as usize).min(3)] = run;
            half[2] = if slot.access == Access::ReadWrite { run } else { half[2] };
        }
    }
    let is_long = instruction.id().pattern().has(Rule::Vopd3);
    let [(x, x_count), (y, y_count)] = halves.map(|half| half[3]);
    (x >= y + u16::from(y_count) || y >= x + u16::from(x_count))
        .ok_or("the two results must be different registers")?;
    if moves == 2 && target.has(Feature::Gfx12) {
        return Ok(());
    }
    let apart = |place: usize, banks: u16| {
        let banks_of = |(first, count): (u16, u8)| {
            let set = ((1u32 << count.min(4)) - 1) << (first & (banks - 1));
            (set | set >> banks) & ((1 << banks) - 1)
        };
        let [x, y] = halves.map(|half| half[place]);
        banks_of(x) & banks_of(y) == 0 || x == y && target.has(Feature::Gfx125)
    };
    apart(0, 4).ok_or("the two first sources must be in different VGPR banks: their numbers must differ modulo 4")?;
    apart(1, 4).ok_or("the two second sources must be in different VGPR banks: their numbers must differ modulo 4")?;
    apart(2, if is_long { 4 } else { 2 }).ok_or("the two third sources must be in different VGPR banks")
}
