//! The proof can fail, names both lines when it does, and does not depend on the order of lines.

use gfxasm_isa_gen::{Line, generate, read_folder};
use std::path::Path;

/// The description with only some of its processors, which keeps the tests quick.
fn description(processors: &[&str]) -> Vec<Line> {
    let mut lines = read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../isa/spec")).unwrap();
    // These give every feature to some processor, so that every condition still names something.
    let kept =
        [processors, &["gfx802", "gfx900", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1251"]].concat();
    lines.retain(|line| line.words[0] != "processor" || kept.contains(&&line.words[1][..]));
    lines
}

fn find<'a>(lines: &'a mut [Line], words: &[&str]) -> &'a mut Line {
    lines.iter_mut().find(|line| words.iter().all(|word| line.words.iter().any(|own| own == word))).unwrap()
}

fn refusal(lines: &[Line]) -> String {
    generate(lines).expect_err("the proof should fail").to_string()
}

#[test]
fn a_returning_atomic_needs_its_value_test() {
    let mut lines = description(&[]);
    find(&mut lines, &["{smem,sbuffer}.atomic", "returns=1"]).words.retain(|word| word != "returns=1");
    let place = find(&mut lines, &["s_atomic_add"]).place.clone();
    let message = refusal(&lines);
    assert!(message.contains("on gfx900, two forms take the same text"), "{message}");
    assert!(message.contains(&place), "{message}");
    for test in ["returns=0", "+returns"] {
        assert!(message.contains(&find(&mut lines, &["{smem,sbuffer}.atomic", test]).place), "{message}");
    }
}

#[test]
fn mad_mix_needs_its_feature() {
    let mut lines = description(&[]);
    find(&mut lines, &["v_mad_mix_f32"]).words.retain(|word| word != "needs" && word != "mad_mix");
    let message = refusal(&lines);
    assert!(message.contains("two forms match the same bits"), "{message}");
    for name in ["v_mad_mix_f32", "v_fma_mix_f32"] {
        assert!(message.contains(&format!("{}: {name}", find(&mut lines, &[name]).place)), "{message}");
    }
}

#[test]
fn encodings_of_one_instruction_need_their_preference() {
    let mut lines = description(&[]);
    lines.retain(|line| line.words[0] != "prefer");
    assert!(refusal(&lines).contains("take the same text"));
}

#[test]
fn an_ordinary_instruction_takes_one_line() {
    let mut lines = description(&[]);
    let line = |opcode: &str| Line {
        place: "new.isa:1".to_owned(),
        words: format!("v_novel_f32 vop1 f32 <- f32 gfx125={opcode}").split(' ').map(str::to_owned).collect(),
    };
    lines.push(line("4c"));
    assert!(generate(&lines).unwrap().contains("v_novel_f32_e64_dpp"));
    lines.pop();
    lines.push(line("01"));
    let message = refusal(&lines);
    assert!(message.contains("new.isa:1") && message.contains("v_mov_b32"), "{message}");
}

#[test]
fn shuffling_the_lines_changes_nothing() {
    let mut lines = description(&["gfx700"]);
    let tables = generate(&lines).unwrap();
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    assert!(generate(&lines).unwrap() == tables);
}
