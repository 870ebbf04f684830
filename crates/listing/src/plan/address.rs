//! Follows the program counter from the instruction that reads it to the address that it becomes.

use super::Origin;
use super::starts::first_start;
use gfxasm_container::Location;
use gfxasm_isa::{Access, Instruction, Operand, Register, RegisterFile, Target, decode, encoded_length};
use rustc_hash::FxHashSet;

/// How many instructions may come between the first and last of a calculation.
const REACH: usize = 32;
/// How many instructions are searched for the uses of an address.
const MOST_TRACED: usize = 1 << 17;

/// Which bits of a distance a literal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Low,
    High,
    Whole,
}

/// A literal, by its offset in the section.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub offset: u64,
    pub part: Part,
}

/// An address that is a constant distance from the program counter.
pub(super) struct Calculation {
    /// What the program counter read.
    pub pc: Location,
    /// The size of the instruction that read it.
    reader_size: u8,
    pub distance: i64,
    /// The literal with its low bits, unless an inline constant has them, and that with its high bits.
    pub fields: [Option<Field>; 2],
    /// The literals hold the distance less this.
    pub bias: i64,
    /// The literals are subtracted.
    pub negated: bool,
    /// The offset after its last instruction.
    pub end: usize,
}

impl Calculation {
    pub fn origin(&self) -> Origin {
        Origin { start: self.pc.offset - u64::from(self.reader_size), size: self.reader_size }
    }
}

/// An instruction with its place and first operands.
struct Step {
    name: &'static str,
    operands: [Option<Operand>; 3],
    end: usize,
    instruction: Instruction,
}

/// A constant operand.
#[derive(Clone, Copy)]
struct Term {
    value: u64,
    /// The offset and size of its literal.
    literal: Option<(u64, usize)>,
}

impl Term {
    fn field(self, part: Part) -> Option<Field> {
        self.literal.map(|(offset, _)| Field { offset, part })
    }
}

fn scalar(operand: Option<Operand>) -> Option<Register> {
    match operand {
        Some(Operand::Register(register)) if register.file == RegisterFile::Scalar => Some(register),
        _ => None,
    }
}

impl Step {
    fn new(instruction: Instruction, end: usize) -> Self {
        let mut operands = instruction.operands();
        Self { name: instruction.mnemonic(), operands: [(); 3].map(|()| operands.next()), end, instruction }
    }

    fn register(&self, index: usize) -> Option<u16> {
        scalar(self.operands[index]).map(|register| register.first)
    }

    fn term(&self, index: usize) -> Option<Term> {
        // Every scalar ALU instruction is one word and its literal.
        let size = self.instruction.bytes().len() - 4;
        match self.operands[index]? {
            Operand::Literal(value) => Some(Term { value, literal: Some(((self.end - size) as u64, size)) }),
            Operand::Constant(value) => Some(Term { value, literal: None }),
            _ => None,
        }
    }

    /// If this adds something to a register or subtracts something from it, the index of that operand.
    fn other_operand(&self, register: u16) -> Option<usize> {
        let commutes = self.name.starts_with("s_add");
        (self.register(1) == Some(register))
            .then_some(2)
            .or((commutes && self.register(2) == Some(register)).then_some(1))
    }

    fn mentions(&self, number: u16) -> bool {
        let mut registers = self.instruction.operands().filter_map(|operand| scalar(Some(operand)));
        registers.any(|register| (register.first..register.first + u16::from(register.count)).contains(&number))
    }

    fn leaves(&self) -> bool {
        self.name.contains("pc_") || matches!(self.name, "s_branch" | "s_endpgm" | "s_call_b64" | "s_call_i64")
    }
}

fn steps<'a>(target: &'a Target, code: &'a [u8], mut at: usize) -> impl Iterator<Item = Step> + 'a {
    std::iter::from_fn(move || {
        let instruction = decode(target, code.get(at..)?).ok()?;
        at += instruction.bytes().len();
        Some(Step::new(instruction, at))
    })
}

/// A 64-bit distance in one operand.
fn whole(pc: Location, term: Term, negated: bool, end: usize) -> Option<Calculation> {
    let is_short = term.literal.is_some_and(|(_, size)| size == 4);
    // Whether a short literal's sign extends depends on the instruction.
    if is_short && term.value >> 31 != 0 {
        return None;
    }
    let distance = if negated { term.value.wrapping_neg() } else { term.value } as i64;
    let fields = [term.field(if is_short { Part::Low } else { Part::Whole }), None];
    Some(Calculation { pc, reader_size: 4, distance, fields, bias: 0, negated, end })
}

/// For `s_add_pc_i64`, which ends at `pc`.
pub(super) fn relative_jump(_: &Target, _: &[u8], pc: Location, jump: &Instruction) -> Option<Calculation> {
    let calculation = whole(pc, Step::new(*jump, pc.offset as usize).term(0)?, false, pc.offset as usize)?;
    Some(Calculation { reader_size: jump.bytes().len() as u8, ..calculation })
}

/// A distance put in a register first, as Tensile's long branches do.
#[derive(Clone, Copy)]
struct Held {
    register: u16,
    term: Term,
    bias: i64,
    made_positive: bool,
}

impl Held {
    fn set_by(step: &Step) -> Option<Self> {
        let bias = match step.name {
            "s_mov_b32" => 0,
            "s_add_i32" | "s_add_co_i32" => step.term(2).filter(|term| term.literal.is_none())?.value as i32,
            _ => return None,
        };
        let term = step.term(1).filter(|term| term.literal.is_some())?;
        Some(Self { register: step.register(0)?, term, bias: bias.into(), made_positive: false })
    }
}

/// For an instruction that ends at `pc` and puts that address in a pair of registers.
pub(super) fn follow(target: &Target, code: &[u8], pc: Location, read: &Instruction) -> Option<Calculation> {
    let low = scalar(read.operands().next())?.first;
    let high = low + 1;
    let mut steps = steps(target, code, pc.offset as usize).take(REACH).take_while(|step| !step.leaves());
    let extends_sign =
        |step: &Step| step.name == "s_sext_i32_i16" && [0, 1].map(|i| step.register(i)) == [Some(high); 2];

    let mut held: Vec<Held> = Vec::new();
    let add = loop {
        let step = steps.next()?;
        if step.mentions(low) || step.mentions(high) && !extends_sign(&step) {
            break step;
        }
        let written = step.register(0).filter(|_| !step.name.starts_with("s_cmp"));
        match held.iter_mut().find(|held| Some(held.register) == written) {
            Some(held) if step.name == "s_abs_i32" && step.register(1) == written => held.made_positive = true,
            _ => held.retain(|held| written.is_none() || !step.mentions(held.register)),
        }
        held.extend(Held::set_by(&step));
    };
    let (operand, negated) = (add.other_operand(low)?, add.name.starts_with("s_sub"));
    let carry_names = match add.name {
        "s_add_nc_u64" | "s_add_u64" | "s_sub_nc_u64" | "s_sub_u64" => {
            return whole(pc, add.term(operand)?, negated, add.end);
        }
        "s_add_u32" | "s_add_co_u32" => ["s_addc_u32", "s_add_co_ci_u32"],
        "s_sub_u32" | "s_sub_co_u32" => ["s_subb_u32", "s_sub_co_ci_u32"],
        _ => return None,
    };
    let carry = steps.find(|step| step.mentions(high)).filter(|step| carry_names.contains(&step.name))?;
    let upper = carry.term(carry.other_operand(high)?)?;

    if let Some(lower) = add.term(operand) {
        let value = upper.value << 32 | lower.value & 0xffff_ffff;
        let distance = if negated { value.wrapping_neg() } else { value } as i64;
        let fields = [lower.field(Part::Low), upper.field(Part::High)];
        return Some(Calculation { pc, reader_size: 4, distance, fields, bias: 0, negated, end: carry.end });
    }
    let held = held.iter().find(|held| Some(held.register) == add.register(operand))?;
    // The register holds a signed distance, whose magnitude is subtracted where it is negative.
    let distance = i64::from(held.term.value as i32) + held.bias;
    let upper_is_right = upper.value == 0 && (negated || distance >= 0) || upper.value as i32 == -1 && distance < 0;
    let fields = [held.term.field(Part::Low), None];
    let calculation =
        Calculation { pc, reader_size: 4, distance, fields, bias: held.bias, negated: false, end: carry.end };
    (held.made_positive == negated && upper_is_right).then_some(calculation)
}

/// Whether an address that `read` takes at `pc` serves, on every path, at most as a hint for the instruction prefetcher.
/// Such an address reaches nothing in particular, so the code around it may move.
pub(super) fn is_only_prefetched(target: &Target, code: &[u8], pc: usize, read: &Instruction) -> bool {
    let pair = scalar(read.operands().next()).filter(|_| read.mnemonic().contains("get"));
    let Some(Register { first: low, .. }) = pair else { return false };
    // Each entry has an offset, and by bit the halves of the address that are still in their registers.
    let (mut pending, mut seen) = (vec![(pc, 0b11_u8)], FxHashSet::default());
    while let Some((at, held)) = pending.pop() {
        if held == 0 || !seen.insert((at, held)) {
            continue;
        }
        let Some(rest) = code.get(at..).filter(|rest| !rest.is_empty() && seen.len() < MOST_TRACED) else {
            return false;
        };
        let next = at + encoded_length(target, rest);
        let Ok(instruction) = decode(target, rest) else {
            pending.push((next, held));
            continue;
        };
        let (name, mut left) = (instruction.mnemonic(), held);
        for (slot, operand) in instruction.slots() {
            let Some(register) = scalar(Some(operand)) else { continue };
            let has = |number| u8::from((register.first..register.end()).contains(&number));
            let halves = has(low) | has(low + 1) << 1;
            if slot.access == Access::Write {
                left &= !halves;
            } else if halves & held != 0 && name != "s_prefetch_inst" {
                return false;
            }
        }
        if name.starts_with("s_call") || name.contains("pc_") && !name.contains("get") && !name.contains("prefetch") {
            return false;
        }
        pending.extend(instruction.branch_offset().map(|offset| (next.wrapping_add_signed(offset as isize), left)));
        pending.extend((!matches!(name, "s_branch" | "s_endpgm")).then_some((next, left)));
    }
    true
}

/// Whether code adds to the address that a jump then takes, as a jump table does.
pub(super) fn computes(target: &Target, code: &[u8], jump: &Instruction) -> bool {
    let Some(address) = scalar(jump.operands().last()) else { return false };
    // Only the scalar ALU computes, and its third byte names the result. Anything may overwrite.
    let may_compute = |word: &[u8]| (word[3] >> 6 == 0b10) & (u16::from(word[2] & 0x7e) == address.first & 0x7e);
    let Some(first) = code.as_chunks::<4>().0.iter().position(|word| may_compute(word)) else { return false };
    let (mut computed, mut at) = (false, first_start(target, code, 0, 4 * first));
    while let Some(rest) = code.get(at..).filter(|rest| rest.len() >= 4) {
        at += encoded_length(target, rest);
        let decoded = (computed || may_compute(rest)).then(|| decode(target, rest).ok());
        let Some(instruction) = decoded.flatten() else { continue };
        let written = scalar(instruction.operands().next());
        if written.is_some_and(|to| (to.first..to.first + u16::from(to.count)).contains(&address.first)) {
            computed = ["s_add", "s_sub", "s_lshl"].iter().any(|start| instruction.mnemonic().starts_with(start));
        }
    }
    computed
}
