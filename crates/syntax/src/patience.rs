//! When it pays to learn from a line.

use crate::records::MOST_PLACES;

const FEWEST_PLACES: usize = 1 << 11;
/// A pause of one miss for this many places hides what clearing them costs.
const PLACES_FOR_A_MISS: usize = 16;
/// The hits that a lesson must bring. The first ones get more time, as they serve the commonest lines.
const EARLY_LESSON: usize = 2;
const LESSON: usize = 6;
const EARLY_LESSONS: usize = 3000;
/// The part of an input's time that may go into lessons which have not paid yet.
const STAKE: usize = 5;
const MOST_STAKE: usize = 20_000;

/// Decides when to learn. A short input is done before lessons pay, and in one that does not repeat they never do.
#[derive(Clone, Copy)]
pub struct Patience {
    /// With fewer lookups than this in all, nothing is learnt.
    least: usize,
    /// How many lookups there are known to be.
    lookups: usize,
    /// Hits that lessons have yet to bring.
    debt: usize,
    lessons: usize,
    /// Misses until it is worth looking again.
    pause: usize,
    places: usize,
}

impl Patience {
    /// For the code of real kernels.
    pub const KERNELS: Self = Self { least: 5000, lookups: 0, debt: 0, lessons: 0, pause: 0, places: 0 };
    /// For what people list with llvm-mc, which is mostly test cases that are meant to differ.
    pub const TEST_CASES: Self = Self { least: 100_000, ..Self::KERNELS };
    /// For what a macro or a repeat gives, which is likely to go on.
    pub const EXPANSIONS: Self = Self { least: 5050, lookups: 5000, ..Self::KERNELS };

    /// Notes that there are about this many lookups in all, or more.
    #[inline]
    pub fn expect(&mut self, lookups: usize) {
        self.lookups = self.lookups.max(lookups);
    }

    /// The size for new tables: more than the last had. Each page of a table costs what a few lessons do.
    pub(crate) fn next_places(&mut self) -> usize {
        self.places = (self.lookups / 4).next_power_of_two().max(4 * self.places).clamp(FEWEST_PLACES, MOST_PLACES);
        self.places
    }

    /// Notes that the tables were thrown away. That may happen again and again, so new ones have to wait.
    pub(crate) fn count_loss(&mut self) {
        self.pause += std::mem::take(&mut self.places) / PLACES_FOR_A_MISS;
    }

    /// Whether to count a miss without looking.
    #[inline(always)]
    pub fn is_paused(&self) -> bool {
        self.pause != 0
    }

    /// Counts lookups that succeeded.
    #[inline(always)]
    pub fn count_hits(&mut self, hits: usize) {
        self.debt = self.debt.saturating_sub(hits);
    }

    /// Returns whether to learn from it.
    #[inline]
    pub fn count_miss(&mut self) -> bool {
        self.lookups += 1;
        if self.is_paused() || self.lookups < self.least {
            self.pause = self.pause.saturating_sub(1);
            return false;
        }
        let stake = (self.lookups / STAKE).min(MOST_STAKE);
        self.lessons += 1;
        self.debt += if self.lessons < EARLY_LESSONS { EARLY_LESSON } else { LESSON };
        if self.debt > stake {
            (self.debt, self.pause) = (0, 2 * STAKE * stake);
        }
        true
    }
}
