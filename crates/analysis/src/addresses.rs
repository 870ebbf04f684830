//! Where branches, calls and jumps go, including addresses computed from `s_getpc`.

use crate::class::*;
use crate::code::{Code, Op, how};
use crate::registers::Span;
use crate::{Function, Reference};
use gfxasm_isa::{Operand, Target};
use std::collections::HashMap;

/// Where control passes, as far as the code shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    /// A distance from the start of the function, which may lie outside it.
    Offset(i64),
    /// A symbol that the linker fills in, or an address loaded through one.
    Linked,
    /// Whatever these registers hold.
    Registers(Span),
}

#[derive(Debug, Default)]
pub(crate) struct Addresses {
    /// For each instruction that jumps or calls through registers whose value is known.
    known: HashMap<u32, Destination>,
    /// For each that does so through a computed address, its place in `computed`.
    sources: HashMap<u32, usize>,
    /// Each step of each address that is computed from `s_getpc`.
    pub computed: Vec<Reference>,
}

/// What an SGPR holds.
#[derive(Clone, Copy, Default)]
enum Held {
    #[default]
    Unknown,
    Number(i64),
    /// The low word of `computed[index]`.
    Address(usize),
    /// Loaded from `computed[index]`, as a symbol's address is from the table that a linker makes.
    Linked(usize),
}

impl Addresses {
    /// Follows values in the order of the text. Compilers and generators keep these sequences straight, and a
    /// register that two paths set differently is caught by `is_label`.
    pub fn find(target: &Target, function: &Function<'_>, code: &Code) -> Self {
        let mut found = Self::default();
        if code.classes & (GET_PC | ADD_PC) == 0 {
            return found;
        }
        let mut is_label = vec![false; code.ops.len()];
        for op in code.ops.iter().filter(|op| op.is(BRANCH)) {
            if let Some(index) = code.index_at(branch_target(op)) {
                is_label[index as usize] = true;
            }
        }
        let mut writers = [0u32; 128];
        for used in code.uses.iter().filter(|used| used.is(how::WRITE) && used.span.end <= 128) {
            (used.span.first..used.span.end).for_each(|register| writers[usize::from(register)] += 1);
        }
        let mut held = [Held::Unknown; 128];
        // How many of its writers made the value that each register holds.
        let mut steps = [0u32; 128];
        for (index, op) in code.ops.iter().enumerate() {
            if is_label[index] {
                (0..128).filter(|&at| steps[at] != writers[at]).for_each(|at| held[at] = Held::Unknown);
            }
            let mut source = code.find(op, how::SOURCE).and_then(|span| held.get(usize::from(span.first)).copied());
            if op.is(ADD_PC) {
                source = None;
                if let Some(Held::Number(distance)) = operands(target, function, op, &held).next() {
                    let target =
                        (!function.is_relocated(op.offset..op.end())).then(|| distance.wrapping_add(op.end().into()));
                    source = Some(Held::Address(found.computed.len()));
                    found.computed.push(Reference { first: op.offset, last: op.offset, target });
                }
            }
            if op.is(JUMP | CALL) {
                let destination = match source {
                    Some(Held::Address(at)) => {
                        found.computed[at].target.map_or(Destination::Linked, Destination::Offset)
                    }
                    Some(Held::Linked(_)) => Destination::Linked,
                    _ => Destination::Registers(code.find(op, how::SOURCE).unwrap_or_default()),
                };
                found.known.insert(index as u32, destination);
                if let Some(Held::Address(at) | Held::Linked(at)) = source {
                    found.sources.insert(index as u32, at);
                }
            }
            let value =
                if op.is(SALU | SMEM) { found.evaluate(target, function, code, op, &held) } else { Held::Unknown };
            for used in code.uses(op).iter().filter(|used| used.is(how::WRITE) && used.span.end <= 128) {
                let at = usize::from(used.span.first);
                let continues =
                    code.uses(op).iter().any(|read| read.is(how::READ) && read.span.first == used.span.first);
                steps[at] = if continues { steps[at] + 1 } else { 1 };
                held[at..usize::from(used.span.end)].fill(Held::Unknown);
                held[at] = value;
            }
        }
        found
    }

    fn evaluate(&mut self, target: &Target, function: &Function<'_>, code: &Code, op: &Op, held: &[Held; 128]) -> Held {
        if op.is(GET_PC) {
            self.computed.push(Reference { first: op.offset, last: op.offset, target: Some(op.end().into()) });
            return Held::Address(self.computed.len() - 1);
        }
        let read = |span: Span| held.get(usize::from(span.first)).copied().unwrap_or_default();
        let linked = function.is_relocated(op.offset..op.end());
        let sign = match op.mnemonic {
            "s_add_u32" | "s_add_i32" | "s_add_co_u32" | "s_add_co_i32" | "s_add_nc_u64" | "s_mov_b32"
            | "s_mov_b64" => 1,
            "s_sub_u32" | "s_sub_i32" | "s_sub_co_u32" | "s_sub_co_i32" | "s_sub_nc_u64" => -1,
            "s_addc_u32" | "s_subb_u32" | "s_add_co_ci_u32" | "s_sub_co_ci_u32" => {
                let low = code.find(op, how::WRITE).map(|high| read(Span::new(high.first.saturating_sub(1), 1)));
                if let Some(Held::Address(at)) = low {
                    self.computed[at].last = op.offset;
                }
                return Held::Unknown;
            }
            _ if op.is(SMEM) => {
                let table = code.find(op, how::SOURCE).map(read);
                // An entry chosen by a register belongs to a jump table.
                let is_fixed = code.uses(op).iter().filter(|used| used.is(how::SOURCE)).count() == 1;
                return match table {
                    Some(Held::Address(at)) if is_fixed => Held::Linked(at),
                    _ => Held::Unknown,
                };
            }
            _ => return Held::Unknown,
        };
        let mut terms = operands(target, function, op, held).skip(1);
        match (terms.next().unwrap_or_default(), terms.next()) {
            (Held::Number(_), None | Some(Held::Number(_))) if linked => Held::Unknown,
            (copied, None) => copied,
            (Held::Number(a), Some(Held::Number(b))) => Held::Number(a.wrapping_add(b.wrapping_mul(sign))),
            (Held::Address(at), Some(Held::Number(step))) => self.add(at, op, step.wrapping_mul(sign), linked),
            (Held::Number(step), Some(Held::Address(at))) if sign > 0 => self.add(at, op, step, linked),
            _ => Held::Unknown,
        }
    }

    fn add(&mut self, at: usize, op: &Op, step: i64, linked: bool) -> Held {
        let from = self.computed[at];
        let target = from.target.filter(|_| !linked).map(|target| target.wrapping_add(step));
        self.computed.push(Reference { first: from.first, last: op.offset, target });
        Held::Address(self.computed.len() - 1)
    }

    /// The instructions that hold the target of the branch, call or jump at `index`.
    pub fn reference(&self, function: &Function<'_>, code: &Code, index: u32) -> Option<Reference> {
        let op = &code.ops[index as usize];
        let target =
            if let Destination::Offset(offset) = self.destination(function, code, index) { Some(offset) } else { None };
        match op.is(BRANCH) {
            true => Some(Reference { first: op.offset, last: op.offset, target }),
            false => self.sources.get(&index).map(|&at| Reference { target, ..self.computed[at] }),
        }
    }

    /// Where the branch, call or jump at `index` goes.
    pub fn destination(&self, function: &Function<'_>, code: &Code, index: u32) -> Destination {
        let op = &code.ops[index as usize];
        if !op.is(BRANCH) {
            let unknown = || Destination::Registers(code.find(op, how::SOURCE).unwrap_or_default());
            self.known.get(&index).copied().unwrap_or_else(unknown)
        } else if function.is_relocated(op.offset..op.end()) {
            Destination::Linked
        } else {
            Destination::Offset(branch_target(op))
        }
    }
}

/// What each operand of a scalar instruction holds.
fn operands(
    target: &Target,
    function: &Function<'_>,
    op: &Op,
    held: &[Held; 128],
) -> impl Iterator<Item = Held> + use<> {
    let instruction = gfxasm_isa::decode(target, &function.code[op.offset as usize..]);
    let values = instruction.iter().flat_map(|instruction| instruction.operands()).map(|operand| match operand {
        Operand::Register(register) => held.get(usize::from(register.code())).copied().unwrap_or_default(),
        Operand::Literal(value) if op.length > 8 => Held::Number(value as i64),
        Operand::Literal(value) | Operand::Constant(value) => Held::Number((value as i32).into()),
        _ => Held::Unknown,
    });
    values.collect::<Vec<_>>().into_iter()
}

pub(crate) fn branch_target(op: &Op) -> i64 {
    i64::from(op.end()) + i64::from(op.value as i16) * 4
}
