//! What the parser's memo and the printer's stencils share: an index of their records, and a rule for when to learn.

/// Scatters two words.
#[inline(always)]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0x2d35_8dcc_aa6c_78a5);
    product as u64 ^ (product >> 64) as u64
}

const FEWEST_PLACES: usize = 1 << 11;
const MOST_PLACES: usize = 1 << 16;

/// Records in the order of their arrival, found by a hash. The first to come are the most used, and so lie together
/// and are found at the first try. A library's table measured half as slow again.
pub(crate) struct Records<T> {
    /// One more than a record's number, probed linearly.
    places: Box<[u16]>,
    all: Vec<T>,
}

/// Where a record with some hash can go.
pub(crate) struct Vacancy(usize);

impl<T> Records<T> {
    /// `places` is a power of two.
    pub fn new(places: usize) -> Self {
        Self { places: vec![0; places].into(), all: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// A few more can still be added.
    pub fn is_full(&self) -> bool {
        self.len() >= self.places.len() / 2
    }

    /// The record with a hash that passes a test, and its number.
    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Result<(usize, &T), Vacancy> {
        let mut place = hash as usize;
        loop {
            place &= self.places.len().wrapping_sub(1);
            let number = usize::from(self.places.get(place).copied().unwrap_or(0)).wrapping_sub(1);
            let record = self.all.get(number).ok_or(Vacancy(place))?;
            if is_it(record) {
                return Ok((number, record));
            }
            std::hint::cold_path();
            place += 1;
        }
    }

    pub fn add(&mut self, vacancy: Vacancy, record: T) -> usize {
        self.all.push(record);
        self.places[vacancy.0] = self.len() as u16;
        self.len() - 1
    }

    pub fn get_mut(&mut self, number: usize) -> &mut T {
        &mut self.all[number]
    }
}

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
        let stake = (self.lookups / STAKE).min(MOST_STAKE);
        if self.is_paused() || self.lookups < self.least {
            self.pause = self.pause.saturating_sub(1);
            return false;
        }
        self.lessons += 1;
        self.debt += if self.lessons < EARLY_LESSONS { EARLY_LESSON } else { LESSON };
        if self.debt > stake {
            (self.debt, self.pause) = (0, 2 * STAKE * stake);
        }
        true
    }
}
