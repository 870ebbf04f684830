//! The rules of one target, indexed so that an instruction finds its own with a few lookups.

use super::rule::{Hazard, Side, Unit};
use crate::class::{self, Class};
use crate::code::{Use, how};
use gfxasm_isa::{Feature, Target, set_bits};

/// Distances stop counting here, beyond every rule's need.
pub(super) const FAR: u8 = 31;

/// The rules, one bit each, in which something can be the first side, the second side or the end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Roles {
    pub opens: u64,
    pub closes: u64,
    pub clears: u64,
}

/// Which reads make a later write to a scalar register hazardous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arming {
    None,
    /// A read as a lane mask, until the next write.
    Masks,
    /// Any VALU read of the aligned pair, for good.
    Pairs,
}

pub(crate) struct Table {
    pub(super) hazards: Vec<&'static Hazard>,
    /// For each class, the roles that it gives and those that it takes away.
    by_class: [(Roles, Roles); class::COUNT],
    by_how: [Roles; how::COUNT],
    by_bank: [Roles; 8],
    /// The classes that some rule names.
    named: Class,
    pub(super) without_register: u64,
    pub(super) in_states: u64,
    pub(super) needs_one: u64,
    pub(super) lingering: u64,
    /// The rule that needs two first instructions, and the most VALUs between them.
    pub(super) paired: (u64, u8),
    pub(super) counts: Class,
    /// The rules that can still be broken at each number of wait states, and of VALUs.
    pub(super) alive: [[u64; FAR as usize + 1]; 2],
    pub(super) arming: Arming,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Hazard> {
    super::gcn::RULES.iter().chain(super::matrix::RULES).chain(super::rdna::RULES)
}

impl Roles {
    #[inline]
    fn add(&mut self, other: &Self) {
        self.opens |= other.opens;
        self.closes |= other.closes;
        self.clears |= other.clears;
    }
}

impl Table {
    pub fn new(target: &Target) -> Self {
        let mut table = Self {
            hazards: all().filter(|hazard| hazard.rule.processors.contains(target)).collect(),
            by_class: [Default::default(); class::COUNT],
            by_how: Default::default(),
            by_bank: Default::default(),
            named: 0,
            without_register: 0,
            in_states: 0,
            needs_one: 0,
            lingering: 0,
            paired: (0, 0),
            counts: 0,
            alive: [[u64::MAX; FAR as usize + 1]; 2],
            arming: match () {
                () if target.has(Feature::Gfx125) => Arming::None,
                () if target.has(Feature::Gfx12) => Arming::Pairs,
                () if target.has(Feature::Gfx11) && target.wave64 => Arming::Masks,
                () => Arming::None,
            },
        };
        for index in 0..table.hazards.len() {
            table.add(table.hazards[index], 1 << index);
        }
        table
    }

    fn add(&mut self, hazard: &Hazard, bit: u64) {
        self.add_side(hazard.first, Roles { opens: bit, ..Roles::default() });
        self.add_side(hazard.second, Roles { closes: bit, ..Roles::default() });
        self.add_side(hazard.cleared_by, Roles { clears: bit, ..Roles::default() });
        let bit_if = |condition| if condition { bit } else { 0 };
        self.without_register |= bit_if(hazard.first.how == 0);
        self.in_states |= bit_if(hazard.unit == Unit::WaitStates);
        self.needs_one |= bit_if(hazard.needs_one);
        self.lingering |= bit_if(hazard.lingers);
        self.counts |= hazard.counts;
        self.paired = hazard.pairs_within.map_or(self.paired, |valus| (bit, valus));
        if hazard.unit != Unit::Never {
            let alive = &mut self.alive[usize::from(hazard.unit == Unit::Valus)];
            alive[usize::from(hazard.need.most())..].iter_mut().for_each(|rules| *rules &= !bit);
        }
    }

    fn add_side(&mut self, side: Side, role: Roles) {
        self.named |= side.any_of | side.except;
        set_bits(side.any_of).for_each(|class| self.by_class[class].0.add(&role));
        set_bits(side.except).for_each(|class| self.by_class[class].1.add(&role));
        set_bits(side.how).for_each(|how| self.by_how[how].add(&role));
        set_bits(side.banks).for_each(|bank| self.by_bank[bank].add(&role));
    }

    #[inline]
    pub(super) fn roles(&self, class: Class) -> Roles {
        let (mut given, mut taken) = (Roles::default(), Roles::default());
        for bit in set_bits(class & self.named) {
            given.add(&self.by_class[bit].0);
            taken.add(&self.by_class[bit].1);
        }
        Roles {
            opens: given.opens & !taken.opens,
            closes: given.closes & !taken.closes,
            clears: given.clears & !taken.clears,
        }
    }

    #[inline]
    pub(super) fn roles_of_use(&self, used: &Use) -> Roles {
        let mut roles = Roles::default();
        set_bits(used.how).for_each(|how| roles.add(&self.by_how[how]));
        let bank = &self.by_bank[used.bank.trailing_zeros() as usize & 7];
        Roles { opens: roles.opens & bank.opens, closes: roles.closes & bank.closes, clears: 0 }
    }

    /// The rules that code with these classes could break.
    pub(super) fn possible(&self, classes: Class) -> u64 {
        let mut given = Roles::default();
        set_bits(classes & self.named).for_each(|bit| given.add(&self.by_class[bit].0));
        given.opens & given.closes & if classes & self.counts == 0 { !self.needs_one } else { u64::MAX }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gfxasm_isa::Processor;

    #[test]
    fn each_targets_rules_fit_its_table() {
        for target in Processor::all().map(|processor| Target::new(processor).with_wave64(true)) {
            let table = Table::new(&target);
            for hazard in &table.hazards {
                assert!(hazard.counts == 0 || hazard.counts == table.counts, "{} on {target}", hazard.rule.id);
                assert!(hazard.need.most() < FAR);
                assert_eq!(hazard.first.how == 0, hazard.second.how == 0, "{}", hazard.rule.id);
            }
        }
    }
}
