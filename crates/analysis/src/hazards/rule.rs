//! The shape of a rule about two instructions that must be kept apart.

use super::Pending;
use crate::class::Class;
use crate::code::{Op, Use};
use crate::finding::{Kind, Processors, Rule, Source};
use gfxasm_isa::Target;

/// One of the two instructions, and how it uses the register that they share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub any_of: Class,
    pub except: Class,
    /// 0 if the rule is not about a register.
    pub how: u16,
    pub banks: u8,
}

pub(crate) const fn any(classes: Class) -> Side {
    Side { any_of: classes, except: 0, how: 0, banks: 0 }
}

impl Side {
    pub const fn but(self, except: Class) -> Self {
        Self { except, ..self }
    }

    pub const fn uses(self, how: u16, banks: u8) -> Self {
        Self { how, banks, ..self }
    }

    pub const fn writes(self, banks: u8) -> Self {
        self.uses(crate::code::how::WRITE, banks)
    }

    pub const fn reads(self, banks: u8) -> Self {
        self.uses(crate::code::how::OPERAND, banks)
    }
}

/// What counts as distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    WaitStates,
    Valus,
    /// No distance helps.
    Never,
}

/// The distance that each source asks for. Less than both is an error, and less than one a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Need {
    pub llvm: u8,
    pub others: u8,
    /// Why too short a distance is only a warning, if not simply because the numbers differ.
    pub doubt: Option<&'static str>,
}

pub(crate) const fn disputed(llvm: u8, others: u8) -> Need {
    Need { llvm, others, doubt: None }
}

pub(crate) const fn both(distance: u8) -> Need {
    disputed(distance, distance)
}

pub(crate) const fn llvm_only(distance: u8) -> Need {
    disputed(distance, 0)
}

pub(crate) const fn not_llvm(distance: u8) -> Need {
    disputed(0, distance)
}

impl Need {
    pub fn doubtful_if(self, condition: bool, why: &'static str) -> Self {
        Self { doubt: condition.then_some(why), ..self }
    }

    pub const fn most(self) -> u8 {
        if self.llvm > self.others { self.llvm } else { self.others }
    }
}

/// Two instructions that match a rule's sides.
pub(crate) struct Pair<'a> {
    pub target: &'a Target,
    pub first: &'a Op,
    pub pending: &'a Pending,
    pub second: &'a Op,
    /// How the second uses the shared register.
    pub shared: Use,
    pub second_uses: &'a [Use],
}

/// What `fix` inserts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Remedy {
    /// `s_nop` or `v_nop`, for the missing distance.
    Padding,
    /// `s_waitcnt_depctr` with these fields at 0.
    Dependency(Class),
    /// A VALU instruction that changes nothing but is no `v_nop`.
    IdleValu,
    /// This line, which has this class.
    Line(&'static str, Class),
}

#[derive(Debug)]
pub(crate) struct Hazard {
    pub rule: Rule,
    pub first: Side,
    pub second: Side,
    pub unit: Unit,
    /// The most that is ever needed.
    pub need: Need,
    /// The need of one pair, if it varies.
    pub refine: Option<fn(&Pair<'_>) -> Need>,
    /// The instructions that [`Pending::passed`] counts. All rules of one target must agree on them.
    pub counts: Class,
    /// There is a hazard only with one of those in between.
    pub needs_one: bool,
    /// Such an instruction in between ends the hazard.
    pub cleared_by: Side,
    pub remedy: Remedy,
    /// It is worth a warning even if no second instruction is found.
    pub lingers: bool,
    /// It needs two first instructions, with a counted one between them and at most this many VALUs.
    pub pairs_within: Option<u8>,
}

pub(crate) const fn hazard(id: &'static str, on: &'static str, source: Source, explanation: &'static str) -> Hazard {
    Hazard {
        rule: Rule { id, kind: Kind::Hazard, processors: Processors(on), source, explanation },
        first: any(0),
        second: any(0),
        unit: Unit::Never,
        need: both(1),
        refine: None,
        counts: 0,
        needs_one: false,
        cleared_by: any(0),
        remedy: Remedy::Padding,
        lingers: false,
        pairs_within: None,
    }
}

impl Hazard {
    pub const fn between(self, first: Side, second: Side) -> Self {
        Self { first, second, ..self }
    }

    pub const fn states(self, need: Need) -> Self {
        Self { unit: Unit::WaitStates, need, ..self }
    }

    pub const fn valus(self, need: Need) -> Self {
        Self { unit: Unit::Valus, need, ..self }
    }

    pub const fn asked_by(self, need: Need) -> Self {
        Self { need, ..self }
    }

    pub const fn refined(self, refine: fn(&Pair<'_>) -> Need) -> Self {
        Self { refine: Some(refine), ..self }
    }

    pub const fn counting(self, counts: Class) -> Self {
        Self { counts, ..self }
    }

    pub const fn via(self, counts: Class) -> Self {
        Self { counts, needs_one: true, ..self }
    }

    pub const fn until(self, cleared_by: Side) -> Self {
        Self { cleared_by, ..self }
    }

    pub const fn cured(self, remedy: Remedy) -> Self {
        Self { remedy, ..self }
    }

    /// Ended by a wait for `field`, which `fix` inserts, or by one of `others`.
    pub const fn until_depctr(self, field: Class, others: Class) -> Self {
        self.until(any(field | others)).cured(Remedy::Dependency(field))
    }

    pub const fn paired(self, valus: u8) -> Self {
        Self { pairs_within: Some(valus), ..self }
    }

    pub const fn lingering(self) -> Self {
        Self { lingers: true, ..self }
    }
}
