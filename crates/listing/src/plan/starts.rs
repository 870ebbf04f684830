//! Finds where instructions start without stepping over each of them.

use gfxasm_isa::{MAX_LENGTH, Target, encoded_length};

/// Stepping over this many bytes is quicker than looking back.
const NEAR: usize = 32;

/// The first instruction that starts at or after `goal`, from `known` on, where one starts. They are whole words apart.
#[inline]
pub(super) fn first_start(target: &Target, code: &[u8], known: usize, goal: usize) -> usize {
    let end_of = |at: usize| at + encoded_length(target, &code[at..]);
    // An instruction starts wherever no word before, taken as an instruction, would reach across.
    let (mut at, mut word) = (goal, goal);
    while word + MAX_LENGTH - 4 > at {
        if word <= known + NEAR {
            at = known;
            break;
        }
        word -= 4;
        at = if end_of(word) > at { word } else { at };
    }
    while at < goal {
        at = end_of(at);
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_stepping_from_the_start() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut random = || rng.u32(..);
        for name in ["gfx600", "gfx803", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
            let target = Target::from_id(name).unwrap();
            let mut word = || random() | [0, 0xff, 0xfe, 0xfa, 0xc000_0000, 0xf000_0000][random() as usize % 6];
            let code = Vec::from_iter((0..20_000).flat_map(|_| word().to_le_bytes()));
            let mut start = 0;
            for goal in (0..code.len()).step_by(4) {
                if start < goal {
                    start += encoded_length(&target, &code[start..]);
                }
                assert_eq!(first_start(&target, &code, 0, goal), start, "{name} at {goal}");
            }
        }
    }
}
