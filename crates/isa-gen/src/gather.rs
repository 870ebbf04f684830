//! Finds a multiplication that turns scattered bits into a small index.

use gfxasm_form::Step;
use std::iter::successors;

/// Every value that some bits can have.
pub fn subsets(bits: u64) -> impl Iterator<Item = u64> {
    successors(Some(bits), move |subset| subset.checked_sub(1).map(|less| less & bits))
}

/// A step that gives each value of these bits a page of its own, from page 0.
pub fn gathering(choosers: u64) -> Step {
    let starts = choosers & !(choosers << 1);
    let runs = Vec::from_iter((0..64).filter(|at| starts >> at & 1 != 0));
    // Each run is moved to some place among the top bits. Where it lands for other runs too, it may spoil theirs.
    let steps = (choosers.count_ones().max(1)..).flat_map(|width| {
        let runs = &runs;
        (0..width.pow(runs.len() as u32)).map(move |places| {
            let term =
                |(run, at): (u32, &u32)| 1u64.unbounded_shl((63 - places / width.pow(run) % width).wrapping_sub(*at));
            let factor = (0..).zip(runs).map(term).fold(0, |factor, term| factor | term);
            Step { choosers, factor, shift: (64 - width) as u8, ..Step::default() }
        })
    });
    let tells_apart = |step: &Step| {
        let mut is_taken = vec![false; 1 << (64 - step.shift)];
        subsets(choosers).all(|bits| !std::mem::replace(&mut is_taken[step.page(bits)], true))
    };
    steps.into_iter().find(tells_apart).expect("a wide enough index holds any bits")
}
