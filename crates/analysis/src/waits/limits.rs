//! What the wait instructions of each family say about each counter.

use crate::class::*;
use crate::code::Op;
use gfxasm_isa::{Counter, Feature, Target};

/// For each counter, the value that it must fall to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits([u8; Counter::ALL.len()]);

const NO_LIMIT: u8 = u8::MAX;

impl Default for Limits {
    fn default() -> Self {
        Self([NO_LIMIT; Counter::ALL.len()])
    }
}

/// The most that a counter holds. Issue stalls there, and in a wait this value means "do not wait".
pub(crate) fn capacity(target: &Target, counter: Counter) -> u8 {
    match counter {
        Counter::Load if !target.has(Feature::Gfx9) => 15,
        Counter::Lds if !target.has(Feature::Gfx10) => 15,
        Counter::Export | Counter::Bvh => 7,
        Counter::Scalar => 31,
        _ => 63,
    }
}

pub(crate) fn name(target: &Target, counter: Counter) -> &'static str {
    counter.name(target.has(Feature::Gfx12))
}

impl Limits {
    pub fn of(counter: Counter, limit: u8) -> Self {
        let mut limits = Self::default();
        limits.set(counter, limit);
        limits
    }

    /// What an instruction waits for.
    pub fn decode(target: &Target, op: &Op) -> Self {
        let field = |at: u16, width: u16| (op.value >> at & ((1 << width) - 1)) as u8;
        let mut limits = Self::default();
        let mut set = |counter, limit: u8| {
            if limit < capacity(target, counter) {
                limits.set(counter, limit);
            }
        };
        match op.waits {
            Waits::None => {}
            Waits::Idle => Counter::ALL.iter().for_each(|&counter| set(counter, 0)),
            Waits::One(counter) => set(counter, field(0, 6) & capacity(target, counter)),
            Waits::WithLds(counter) => {
                set(counter, field(8, 6));
                set(Counter::Lds, field(0, 6));
            }
            Waits::Combined if target.has(Feature::Gfx11) => {
                set(Counter::Load, field(10, 6));
                set(Counter::Lds, field(4, 6));
                set(Counter::Export, field(0, 3));
            }
            Waits::Combined => {
                set(Counter::Load, field(0, 4) | if target.has(Feature::Gfx9) { field(14, 2) << 4 } else { 0 });
                set(Counter::Lds, field(8, if target.has(Feature::Gfx10) { 6 } else { 4 }));
                set(Counter::Export, field(4, 3));
            }
        }
        limits
    }

    pub fn get(&self, counter: Counter) -> Option<u8> {
        Some(self.0[counter as usize]).filter(|&limit| limit != NO_LIMIT)
    }

    fn take(&mut self, counter: Counter) -> Option<u8> {
        self.get(counter).inspect(|_| self.0[counter as usize] = NO_LIMIT)
    }

    pub fn set(&mut self, counter: Counter, limit: u8) {
        self.0[counter as usize] = self.0[counter as usize].min(limit);
    }

    pub fn tighten(&mut self, other: Self) {
        other.iter().for_each(|(counter, limit)| self.set(counter, limit));
    }

    pub fn iter(self) -> impl Iterator<Item = (Counter, u8)> {
        Counter::ALL.iter().filter_map(move |&counter| Some((counter, self.get(counter)?)))
    }

    /// The classes that hazard rules see in such a wait.
    pub fn class(&self, target: &Target) -> Class {
        let empties = |counter| self.get(counter) == Some(0);
        let scalar = if target.has(Feature::Gfx12) { Counter::Scalar } else { Counter::Lds };
        when([Counter::Load, Counter::Lds, Counter::Export].into_iter().all(empties), WAITS_FOR_ALL)
            | when(empties(scalar), WAITS_FOR_SMEM)
            | when(empties(Counter::Store), WAITS_FOR_STORES)
    }

    /// The fewest instructions that wait so.
    pub fn lines(mut self, target: &Target) -> Vec<String> {
        let mut lines = Vec::new();
        if !target.has(Feature::Gfx12) {
            let part = |counter| Some(format!(" {}({})", name(target, counter), self.get(counter)?));
            let parts: String = [Counter::Load, Counter::Export, Counter::Lds].into_iter().filter_map(part).collect();
            lines.extend((!parts.is_empty()).then(|| format!("s_waitcnt{parts}")));
            lines.extend(self.get(Counter::Store).map(|limit| format!("s_waitcnt_vscnt null, {limit}")));
            return lines;
        }
        if let Some(load) = self.get(Counter::Load)
            && let Some(lds) = self.take(Counter::Lds)
        {
            lines.push(format!("s_wait_loadcnt_dscnt {:#x}", u16::from(load) << 8 | u16::from(lds)));
            self.take(Counter::Load);
        }
        lines.extend(self.iter().map(|(counter, limit)| format!("s_wait_{} {limit}", name(target, counter))));
        lines
    }
}

/// How an instruction's value names counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Waits {
    #[default]
    None,
    /// `s_waitcnt`.
    Combined,
    One(Counter),
    /// This counter in the high byte, and `dscnt` in the low one.
    WithLds(Counter),
    Idle,
}

impl Waits {
    pub fn of(target: &Target, mnemonic: &str) -> Self {
        let counter = |word: &str| Counter::ALL.iter().copied().find(|&counter| name(target, counter) == word);
        match mnemonic {
            "s_waitcnt" if !target.has(Feature::Gfx12) => Self::Combined,
            "s_waitcnt" | "s_wait_idle" => Self::Idle,
            "s_wait_loadcnt_dscnt" => Self::WithLds(Counter::Load),
            "s_wait_storecnt_dscnt" => Self::WithLds(Counter::Store),
            _ => mnemonic
                .strip_prefix("s_waitcnt_")
                .or(mnemonic.strip_prefix("s_wait_"))
                .and_then(counter)
                .map_or(Self::None, Self::One),
        }
    }
}
