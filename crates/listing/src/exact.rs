//! Text that is certain to assemble to the same bytes. Making sure means reading it back, so that is done once for
//! all the instructions that differ only in their register numbers.

use gfxasm_isa::{Instruction, Target};
use gfxasm_syntax::{Names, print, print_exact};
use rustc_hash::FxHashSet;

const MOST_SKELETONS: usize = 1 << 17;

/// For one target.
#[derive(Default)]
pub(crate) struct ExactPrinter {
    /// Those whose usual text needs nothing added.
    plain_skeletons: FxHashSet<u128>,
}

impl ExactPrinter {
    /// Like [`print_exact`]. If it succeeds, it tells whether the text is what [`print`] gives.
    #[inline]
    pub fn print(
        &mut self,
        target: &Target,
        instruction: &Instruction,
        names: Names<'_>,
        out: &mut Vec<u8>,
    ) -> Option<bool> {
        let is_plain =
            |skeleton| self.plain_skeletons.contains(&skeleton) || self.learn(target, instruction, skeleton, out);
        if instruction.skeleton().is_some_and(is_plain) {
            print(target, instruction, names, out);
            return Some(true);
        }
        print_exact(target, instruction, names, out).then_some(false)
    }

    fn learn(&mut self, target: &Target, instruction: &Instruction, skeleton: u128, scratch: &mut Vec<u8>) -> bool {
        let start = scratch.len();
        print(target, instruction, Names::default(), scratch);
        let middle = scratch.len();
        let is_plain =
            print_exact(target, instruction, Names::default(), scratch) && scratch[start..middle] == scratch[middle..];
        scratch.truncate(start);
        if self.plain_skeletons.len() >= MOST_SKELETONS {
            self.plain_skeletons.clear();
        }
        self.plain_skeletons.extend(is_plain.then_some(skeleton));
        is_plain
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gfxasm_isa::{decode, encoded_length};

    /// Changes a few bits of an instruction at a time, so that many share a skeleton.
    #[test]
    fn remembering_skeletons_changes_no_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = || rng.u32(..);
        let rounds = std::env::var("GFXASM_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
        for name in ["gfx600", "gfx803", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
            let (target, mut printer, mut recalled) = (Target::from_id(name).unwrap(), ExactPrinter::default(), 0);
            for _ in 0..rounds {
                let sparse = [(); 5].map(|()| random() & random() & random());
                let start = [random() & 0xffff_0000 | sparse[0], sparse[1], sparse[2], sparse[3], sparse[4]];
                for _ in 0..24 {
                    let mut words = start;
                    for _ in 0..random() % 3 {
                        words[random() as usize % 3] ^=
                            [1, 2, 4, 0xff, random() & 0xfe][random() as usize % 5] << (random() % 25);
                    }
                    let code = words.map(u32::to_le_bytes);
                    let Ok(instruction) = decode(&target, code.as_flattened()) else { continue };
                    assert_eq!(
                        encoded_length(&target, code.as_flattened()),
                        instruction.bytes().len(),
                        "{name} {words:08x?}"
                    );
                    recalled +=
                        usize::from(instruction.skeleton().is_some_and(|it| printer.plain_skeletons.contains(&it)));
                    let (mut quick, mut sure) = (Vec::new(), Vec::new());
                    printer.print(&target, &instruction, Names::default(), &mut quick);
                    print_exact(&target, &instruction, Names::default(), &mut sure);
                    assert_eq!(String::from_utf8(quick), String::from_utf8(sure), "{name} {words:08x?}");
                }
            }
            assert!(recalled > rounds, "{name}: {recalled}");
        }
    }
}
