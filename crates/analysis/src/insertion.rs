//! The instructions that cure findings, and how they are written.

use crate::class::*;
use crate::waits::Limits;
use gfxasm_isa::{Feature, Target};

/// The fields of `s_waitcnt_depctr`: the class of an instruction that waits for one, its name and its bits.
pub(crate) const DEPENDENCY_FIELDS: [(Class, &str, u16); 5] = [
    (SA_SDST, "sa_sdst", 0x0001),
    (VA_VDST, "va_vdst", 0xf000),
    (VA_SDST, "va_sdst", 0x0e00),
    (VA_VCC, "va_vcc", 0x0002),
    (VM_VSRC, "vm_vsrc", 0x001c),
];

/// Instructions to add at one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Insertion {
    pub(crate) limits: Limits,
    pub(crate) dependencies: Class,
    pub(crate) others: Vec<String>,
    pub(crate) v_nops: u8,
    pub(crate) states: u8,
}

impl Insertion {
    pub(crate) fn states(states: u8) -> Self {
        Self { states, ..Self::default() }
    }

    pub(crate) fn text(line: impl Into<String>) -> Self {
        Self { others: vec![line.into()], ..Self::default() }
    }

    /// Makes it also do what `other` does, with the fewest instructions.
    pub fn merge(&mut self, other: &Self) {
        self.limits.tighten(other.limits);
        self.dependencies |= other.dependencies;
        self.v_nops = self.v_nops.max(other.v_nops);
        self.states = self.states.max(other.states);
        for line in &other.others {
            if !self.others.contains(line) {
                self.others.push(line.clone());
            }
        }
    }

    /// Its instructions as source text.
    pub fn lines(&self, target: &Target) -> Vec<String> {
        let mut lines = self.limits.lines(target);
        lines.extend(self.others.iter().cloned());
        lines.extend((0..self.v_nops).map(|_| "v_nop".to_owned()));
        if self.dependencies != 0 {
            let mnemonic = if target.has(Feature::Gfx12) { "s_wait_alu" } else { "s_waitcnt_depctr" };
            let fields = DEPENDENCY_FIELDS.iter().filter(|field| field.0 & self.dependencies != 0);
            lines.push(fields.fold(mnemonic.to_owned(), |line, field| format!("{line} depctr_{}(0)", field.1)));
        }
        let mut left = self.states.saturating_sub(lines.len() as u8);
        while left > 0 {
            let states = left.min(longest_nop(target));
            lines.push(format!("s_nop {}", states - 1));
            left -= states;
        }
        lines
    }
}

/// The most wait states that one `s_nop` gives. The hardware ignores the higher bits of its operand.
pub(crate) fn longest_nop(target: &Target) -> u8 {
    match () {
        () if target.has(Feature::Gfx125) => 128,
        () if target.has(Feature::Gfx9) => 16,
        () => 8,
    }
}
