//! What the parser's memo and the printer's stencils share: an index of their records, and a rule for when to learn.

/// Scatters two words.
#[inline(always)]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0x2d35_8dcc_aa6c_78a5);
    product as u64 ^ (product >> 64) as u64
}

const PLACES: usize = 1 << 16;

/// Records in the order of their arrival, found by a hash. The first to come are the most used, and so lie together
/// and are found at the first try. A library's table measured half as slow again.
pub(crate) struct Records<T> {
    /// One more than a record's number, probed linearly.
    places: Box<[u16; PLACES]>,
    all: Vec<T>,
}

impl<T> Default for Records<T> {
    fn default() -> Self {
        Self { places: vec![0; PLACES].try_into().expect("the length is that of the array"), all: Vec::new() }
    }
}

/// Where a record with some hash can go.
pub(crate) struct Vacancy(u16);

impl<T> Records<T> {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// A few more can still be added.
    pub fn is_full(&self) -> bool {
        self.len() >= PLACES / 2
    }

    /// The record with a hash that passes a test, and its number.
    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Result<(usize, &T), Vacancy> {
        let mut place = hash as u16;
        loop {
            let number = usize::from(self.places[usize::from(place)]).wrapping_sub(1);
            let record = self.all.get(number).ok_or(Vacancy(place))?;
            if is_it(record) {
                return Ok((number, record));
            }
            std::hint::cold_path();
            place = place.wrapping_add(1);
        }
    }

    pub fn add(&mut self, vacancy: Vacancy, record: T) -> usize {
        self.all.push(record);
        self.places[usize::from(vacancy.0)] = self.len() as u16;
        self.len() - 1
    }

    pub fn get_mut(&mut self, number: usize) -> &mut T {
        &mut self.all[number]
    }
}

/// What learning from a miss costs, where a miss that teaches nothing earns 1.
const LESSON: u32 = 32;
const HIT: u32 = 16;
const FIRST_CREDIT: u32 = 600 * LESSON;
const MOST_CREDIT: u32 = 20_000 * LESSON;

/// Learning costs about as much again as a miss. It waits out a short input, and then goes on as far as hits pay for it.
pub struct Patience {
    /// Misses until learning starts.
    delay: u32,
    credit: u32,
}

impl Patience {
    /// Learning starts after this many misses.
    pub fn after(misses: u32) -> Self {
        Self { delay: misses, credit: FIRST_CREDIT }
    }

    /// Counts at most 65,536 hits.
    #[inline(always)]
    pub fn count_hits(&mut self, hits: u32) {
        self.credit = (self.credit + HIT * hits).min(MOST_CREDIT);
    }

    /// Returns whether to learn from it.
    #[inline]
    pub fn count_miss(&mut self) -> bool {
        let learns = self.delay == 0 && self.credit >= LESSON;
        self.delay = self.delay.saturating_sub(1);
        self.credit = if learns { self.credit - LESSON } else { (self.credit + 1).min(MOST_CREDIT) };
        learns
    }
}
