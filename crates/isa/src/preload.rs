//! Reads ahead what listing much code will need.

use crate::tables::{CHOICES, PARTS, PHRASES, ROWS, STEP_LISTS, STEPS};
use crate::{Decoder, FormId, Phrasebook, Target};
use core::hint::black_box;
use gfxasm_form::phrase;

const CACHE_LINE: usize = 64;
/// The size of an operand's page. Few are larger.
const USUAL_PAGE: usize = 256 << phrase::SHORT_SCALE;

/// Brings a target's forms and phrases into the cache. That takes a fraction of the time that a listing would wait for
/// them one by one, but more than a short one needs.
pub fn preload(target: &Target) {
    for index in Decoder::new(target).0.chunk_by(|a, b| a == b).map(|alike| alike[0]) {
        touch(CHOICES[index.choices(&ROWS)].iter().map(|choice| *FormId(choice.guess).memory()));
    }
    let mut is_loaded = [false; PHRASES.0.len().div_ceil(USUAL_PAGE)];
    for start in Phrasebook::new(target).0.iter().map(|&start| u32::from_le_bytes(start) as usize) {
        if !core::mem::replace(&mut is_loaded[start / USUAL_PAGE], true) {
            touch(each_line(&PHRASES.0[start..]).take(USUAL_PAGE / CACHE_LINE).copied());
        }
    }
    touch(each_line(&STEP_LISTS).map(|&number| number as u8));
    touch(each_line(&STEPS).map(|step| step.trim));
    touch(each_line(&PARTS).map(|part| part.place));
}

fn each_line<T>(table: &[T]) -> impl Iterator<Item = &T> {
    table.iter().step_by(CACHE_LINE / size_of::<T>())
}

/// A prefetch would not map the pages.
fn touch(bytes: impl Iterator<Item = u8>) {
    black_box(bytes.fold(0, |all, byte| all ^ byte));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Processor;

    #[test]
    fn every_target_loads_the_choices_that_any_bits_lead_to() {
        let mut random = fastrand::Rng::with_seed(1);
        for target in Processor::all().map(Target::new) {
            preload(&target);
            for index in Decoder::new(&target).0 {
                assert!(index.choices(&ROWS).contains(&index.choice(random.u64(..), &ROWS)), "{target}");
            }
        }
    }
}
