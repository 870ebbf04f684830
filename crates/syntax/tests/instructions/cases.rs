//! Lines of text made from the description: every form, with boundary operands.

use gfxasm_isa::{FormId, Target};

/// One target for each family, and for each mode that changes what is accepted.
pub const TARGETS: &[&str] = &[
    "gfx600",
    "gfx700",
    "gfx803",
    "gfx810",
    "gfx900",
    "gfx906",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1010",
    "gfx1013,+wavefrontsize64",
    "gfx1030",
    "gfx1100",
    "gfx1151,+wavefrontsize64,-real-true16",
    "gfx1200,+wavefrontsize64,+real-true16",
    "gfx1201",
    "gfx1250",
    "gfx1251,+real-true16",
];

/// A form's plainest instance if `is_plain`, and otherwise a random one.
pub fn line(target: &Target, form: FormId, is_plain: bool, random: &mut fastrand::Rng) -> Option<String> {
    // Half of the choices are plain, so that most lines break no rule.
    let mut choose = |count: usize| if is_plain || random.bool() { 0 } else { random.usize(..count) };
    (0..8).find_map(|_| form.sample(target, &mut choose)).map(|instruction| crate::text(&instruction))
}
