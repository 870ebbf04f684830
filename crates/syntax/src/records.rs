//! The index that the parser's memo and the printer's stencils keep their records in.

/// Scatters two words.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0x2d35_8dcc_aa6c_78a5);
    product as u64 ^ (product >> 64) as u64
}

/// Half of them can be used, and a record's number has 16 bits.
pub(crate) const MOST_PLACES: usize = 1 << 16;

/// Records in the order of their arrival, found by a hash. The first to come are the most used, and so lie together
/// and are found at the first try.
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

/// Starts loading a record that will soon be read.
#[inline(always)]
pub(crate) fn prefetch<T>(record: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(record);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = record;
}
