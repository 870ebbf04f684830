//! Seeded properties: the memo and the stencils give what the parser and the printer give.

use crate::{cases, text, words};
use fastrand::Rng;
use gfxasm_isa::{FormId, Halves, Instruction, Target, decode};
use gfxasm_syntax::{Cursor, Memo, Names, NoSymbols, PADDING, Parsed, Patience, Stencils, parse, print_exact};

/// One in so many forms is tried. `GFXASM_ROUNDS` tries each that many times.
fn forms(target: &Target, random: &mut Rng) -> Vec<FormId> {
    match std::env::var("GFXASM_ROUNDS") {
        Ok(rounds) => (0..rounds.parse().unwrap()).flat_map(|_| target.processor.forms()).collect(),
        Err(_) => target.processor.forms().filter(|_| random.usize(..8) == 0).collect(),
    }
}

fn targets() -> impl Iterator<Item = Target> {
    let either = ["gfx1100", "gfx1250"].map(|name| Target { halves: Halves::Either, ..crate::target(name) });
    cases::TARGETS.iter().map(|name| crate::target(name)).chain(either)
}

/// Gives some of a line's numbers other values. A run of registers keeps its width.
fn renumbered(line: &str, random: &mut Rng) -> String {
    const INTEGERS: [u32; 14] =
        [0, 63, 64, 65, 255, 256, 4095, 4096, 0x3c00, 0xffff, 0x10000, 1 << 30, 0x3ff0_0000, !0];
    let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
    let same = random.u32(..8);
    let tokens = operands.split(' ').map(|token| {
        let Some(start) = token.find(|c: char| c.is_ascii_digit()).filter(|_| random.usize(..3) == 0) else {
            return token.to_owned();
        };
        let end = token[start..].find(|c: char| !c.is_ascii_alphanumeric()).map_or(token.len(), |end| start + end);
        let number = [same, random.u32(..8), 4 * random.u32(..26), 2 * random.u32(..128), random.u32(..256)];
        let (head, mut number, tail) = (&token[..start], number[random.usize(..number.len())], &token[end..]);
        if (head.is_empty() || head.ends_with(':')) && random.bool() {
            number = if random.bool() {
                INTEGERS[random.usize(..INTEGERS.len())]
            } else {
                random.u32(..) >> random.u32(..32)
            };
        }
        let run = tail.strip_prefix(':').and_then(|tail| tail.split_once(']'));
        match run
            .and_then(|(last, tail)| Some((last.parse::<u32>().ok()? - token[start..end].parse::<u32>().ok()?, tail)))
        {
            Some((more, tail)) => format!("{head}{number}:{}]{tail}", number + more),
            None => format!("{head}{number}{tail}"),
        }
    });
    let tokens = Vec::from_iter(tokens);
    let mut blanks = || [" ", " ", " ", "\t", "   ", &" ".repeat(random.usize(1..70))][random.usize(..6)].to_owned();
    tokens.iter().fold(mnemonic.to_owned(), |line, token| line + &blanks() + token) + ["", "\r"][random.usize(..2)]
}

#[test]
fn a_recalled_line_is_what_parsing_gives() {
    let (mut random, mut recalled) = (Rng::with_seed(4), 0);
    let summary =
        |parsed: &Parsed| (words(parsed.instruction.bytes()), text(&parsed.instruction), parsed.ends[..3].to_vec());
    for target in targets() {
        let mut memo = Memo::new(target, Patience::KERNELS);
        memo.expect(1 << 30);
        for form in forms(&target, &mut random) {
            let Some(mut first) = cases::line(&target, form, random.bool(), &mut random) else { continue };
            if random.bool() {
                first = first.replacen("_e32", "", 1).replacen("_e64", "", 1);
            }
            let lines: Vec<String> = (0..12).map(|_| renumbered(&first, &mut random)).collect();
            // Each twice, so that there are hits enough for learning to go on.
            for line in lines.iter().flat_map(|line| [line, line]).chain(&lines) {
                let (padded, mut cursor) = (format!("{line}\n{:PADDING$}", "s_nop 0"), Cursor::new(line.as_bytes()));
                let parsed = parse(&target, &mut { cursor }, &mut NoSymbols);
                if let Some(remembered) = memo.recall(padded.as_bytes(), line.len()) {
                    assert_eq!(Ok(summary(remembered)), parsed.as_ref().map(summary), "{target}: {line} after {first}");
                    recalled += 1;
                } else {
                    let mnemonic = cursor.name_span();
                    let with_glossary = memo.parse(cursor, mnemonic, padded.as_bytes(), &mut NoSymbols).map(summary);
                    assert_eq!(with_glossary, parsed.map(|parsed| summary(&parsed)), "{target}: {line}");
                }
            }
        }
    }
    assert!(recalled > 50_000, "{recalled}");
}

/// Changes a few fields' worth of bits.
fn varied(example: &Instruction, random: &mut Rng) -> Vec<u8> {
    let mut bits = *example.bits();
    for slot in example.id().slots().filter(|_| random.usize(..3) == 0).collect::<Vec<_>>() {
        let piece = slot.field.pieces[0];
        let value = [random.u32(..8), random.u32(104..130), random.u32(224..264), random.u32(..)][random.usize(..4)];
        let [mask, value] = [piece.mask, value << piece.to].map(|bits| bits.rotate_left(piece.rotation.into()));
        bits.set_word(piece.word(), bits.word(piece.word()) & !mask | value & mask);
    }
    if random.usize(..4) == 0 {
        let word = random.usize(..3);
        bits.set_word(word, bits.word(word) ^ 1 << random.u32(..32));
    }
    bits.0.to_vec()
}

#[test]
fn a_stencil_gives_what_printing_gives() {
    let (mut random, mut recalled) = (Rng::with_seed(5), 0);
    for (target, is_exact) in targets().flat_map(|target| [(target, false), (target, true)]) {
        let mut stencils = Stencils::new(target, is_exact, Patience::KERNELS);
        stencils.expect(1 << 30);
        for form in forms(&target, &mut random) {
            let mut choose = |count: usize| if random.bool() { 0 } else { random.usize(..count) };
            let Some(example) = form.sample(&target, &mut choose) else { continue };
            let codes: Vec<Vec<u8>> = (0..16).map(|_| varied(&example, &mut random)).collect();
            for code in codes.iter().flat_map(|code| [code, code, code]).chain(&codes) {
                let is_plain = |instruction: &Instruction| {
                    let mut exact = Vec::new();
                    print_exact(&target, instruction, Names::default(), &mut exact)
                        && exact == text(instruction).as_bytes()
                };
                let decoded = decode(&target, code).ok();
                let decoded =
                    decoded.filter(|found| if is_exact { is_plain(found) } else { !found.sets_reserved_bits() });
                let mut line = Vec::new();
                let end = stencils
                    .print_run(code, (0, code.len()), &mut line, |_, length, _, at, _| (at == 0).then_some(length));
                if end != 0 {
                    let expected =
                        decoded.map(|instruction| (format!("\t{}", text(&instruction)), instruction.bytes().len()));
                    assert_eq!(
                        Some((String::from_utf8(line).unwrap(), end)),
                        expected,
                        "{target} {is_exact}: {}",
                        words(code)
                    );
                    recalled += 1;
                } else if let Some(instruction) = decoded {
                    stencils.learn(&instruction);
                }
            }
        }
    }
    assert!(recalled > 50_000, "{recalled}");
}
