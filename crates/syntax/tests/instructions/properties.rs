//! Seeded properties: nothing panics, and nothing is lost between text and bytes.

use crate::{assemble, cases, text, words};
use fastrand::Rng;
use gfxasm_isa::{Bits, Decoder, Processor, Target, Word, decode, encoded_length};
use gfxasm_syntax::{CodePrinter, Cursor, Names, NoSymbols, Sheet, is_name_part, parse, print_exact};

#[test]
fn any_bytes_decode_to_text_that_gives_them_back() {
    let (mut random, mut exact) = (Rng::with_seed(1), 0);
    for target in Processor::all().map(Target::new) {
        for _ in 0..4000 {
            let code: Vec<u8> = (0..random.usize(..24))
                .map(|_| random.u8(..) & if random.bool() { 0xff } else { random.u8(..) })
                .collect();
            let length = encoded_length(&target, &code);
            let Ok(instruction) = decode(&target, &code) else { continue };
            assert_eq!(instruction.bytes(), &code[..length]);
            assert!(!text(&instruction).is_empty());
            let mut line = Vec::new();
            if print_exact(&target, &instruction, Names::default(), &mut line) {
                let line = String::from_utf8(line).unwrap();
                let rebuilt = assemble(&target, &line).map(|rebuilt| words(rebuilt.bytes()));
                assert_eq!(rebuilt, Ok(words(instruction.bytes())), "{target}: {line}");
                exact += 1;
            }
        }
    }
    assert!(exact > 50_000, "{exact}");
}

#[test]
fn a_run_of_code_is_listed_as_its_instructions_are() {
    let (mut random, mut lines) = (Rng::with_seed(5), 0);
    for processor in Processor::all() {
        let target = Target::new(processor).with_llvm_defaults().with_wave64(random.bool());
        let mut code = Vec::from_iter((0..20_000).map(|_| random.u8(..) & (random.u8(..) | random.u8(..))));
        code.truncate(code.len() - random.usize(..4));
        let (mut at, mut expected, mut out) = (0, String::new(), Sheet::default());
        let mut printer = CodePrinter::new(target);
        while at < code.len() {
            let stop = printer.print(&code, at..code.len(), &mut out, |_, _, _| {});
            while let Some(instruction) = decode(&target, &code[at..]).ok().filter(|it| !it.sets_reserved_bits()) {
                expected += &format!("\t{}\n", text(&instruction));
                (at, lines) = (at + instruction.bytes().len(), lines + 1);
            }
            assert_eq!(stop, at, "{target}");
            at += 4;
        }
        assert!(out.written() == expected.as_bytes(), "{target}");
    }
    assert!(lines > 100_000, "{lines}");
}

#[test]
fn whatever_assembles_is_listed_as_an_instruction() {
    let mut random = Rng::with_seed(2);
    for name in cases::TARGETS {
        let target = Target { halves: gfxasm_isa::Halves::Either, ..crate::target(name) };
        for form in target.processor.forms() {
            let Some(Ok(instruction)) =
                cases::line(&target, form, false, &mut random).map(|line| assemble(&target, &line))
            else {
                continue;
            };
            let decoded = decode(&target, instruction.bytes()).unwrap();
            assert!(
                print_exact(&target, &decoded, Names::default(), &mut Vec::new()),
                "{name}: {}",
                text(&instruction)
            );
        }
    }
}

#[test]
fn damaged_lines_get_an_error_with_a_place_and_a_cause() {
    let pieces: Vec<&str> =
        "[ ] ( ) , : :: | - -- . \" { } 0x 1 255 256 -1 1.5 1e999 9223372036854775807 4294967296 v s a ttmp .l .h off \
         lit( neg( abs( sext( hwreg( sendmsg( swizzle( unused:[ dfmt: é"
            .split(' ')
            .collect();
    let (mut random, words) =
        (Rng::with_seed(3), Word::all().filter(|word| !word.text().contains("v_")).collect::<Vec<_>>());
    for name in cases::TARGETS {
        let target = crate::target(name);
        let forms: Vec<_> = target.processor.forms().collect();
        for _ in 0..6000 {
            let mut line = cases::line(&target, forms[random.usize(..forms.len())], false, &mut random)
                .unwrap_or_default()
                .into_bytes();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(line.len().min(12)..=line.len());
                let end = (start + random.usize(..4)).min(line.len());
                let piece = match random.u8(..8) {
                    0 => vec![random.u8(..)],
                    1 => format!(" {}", words[random.usize(..words.len())].text()).into_bytes(),
                    2 => line[random.usize(..=start)..start].to_vec(),
                    _ => pieces[random.usize(..pieces.len())].as_bytes().to_vec(),
                };
                line.splice(start..end, piece);
            }
            if let Err(error) = parse(&target, &mut Cursor::new(&line), &mut NoSymbols) {
                let shown = line.escape_ascii();
                assert!(
                    error.span.start <= error.span.end && error.span.end <= line.len(),
                    "{shown}: {:?}",
                    error.span
                );
                assert!(error.message.len() > 10 && !error.message.contains("do not fit together"), "{shown}: {error}");
            }
        }
    }
}

#[test]
fn a_name_ends_at_the_first_byte_that_is_no_part_of_one() {
    let mut random = Rng::with_seed(8);
    for _ in 0..50_000 {
        let length = random.usize(1..50);
        let mut byte = || if random.u8(..12) == 0 { random.u8(..) } else { b"azAZ09_"[random.usize(..7)] };
        let mut line = Vec::from_iter((0..length).map(|_| byte()));
        let at = random.usize(..length);
        line[at] = b'_';
        let expected = line[at..].split(|&byte| !is_name_part(byte)).next().unwrap();
        assert_eq!(Cursor { text: &line, at }.name(), expected, "{}", line.escape_ascii());
    }
}

#[test]
fn a_register_means_the_same_in_any_spelling_and_spacing() {
    let target = Target::from_id("gfx942").unwrap();
    let code = |line: String| assemble(&target, &line).ok().map(|instruction| words(instruction.bytes()));
    for (bank, count) in [("v", 256), ("s", 102), ("ttmp", 16)] {
        for number in 0..1100 {
            let expected = code(format!("v_add_f32_e64 v1, {bank}[{number}], {bank}[{number}:{number}]"));
            assert_eq!(expected.is_some(), number < count, "{bank}{number}");
            for [gap, zeros] in [[", ", ""], [",", ""], [" ", ""], [" ,  ", ""], [", ", "0"], [", ", "000"]] {
                let register = format!("{bank}{zeros}{number}");
                assert_eq!(code(format!("v_add_f32_e64 v1{gap}{register}{gap}{register}")), expected, "{register}");
            }
        }
    }
}

/// Blanks keep a run, or an element of a list, from the parser's short cuts.
#[test]
fn runs_and_lists_mean_the_same_with_blanks() {
    let (target, mut random, mut accepted) = (Target::from_id("gfx942").unwrap(), Rng::with_seed(6), 0);
    for _ in 0..20_000 {
        let (bank, first) = (["v", "s", "a"][random.usize(..3)], random.u32(..300) >> random.u32(..3));
        let last = (first + [1, 1, 1, 0, 3, 33][random.usize(..6)]).saturating_sub(random.u32(..9) / 8 * 2);
        let [first, last] = [first, last].map(|number| format!("{}{number}", ["", "", "", "0"][random.usize(..4)]));
        let (run, element) = (format!("{bank}[~{first}~:~{last}~]"), random.u32(..3));
        let line = match random.u8(..4) {
            0 => format!("v_add_f64 v[0:1], {run}, -|{run}|"),
            1 => format!("v_pk_add_f32 v[0:1], {run}, v[2:3] op_sel:[~{element}~,~1~]"),
            2 => format!("ds_read_b64 {run}, v1"),
            _ => format!("v_mov_b64 v[0:1], {run}x"),
        };
        let [tight, loose] = ["", " "].map(|blank| assemble(&target, &line.replace('~', blank)).ok());
        assert_eq!(tight, loose, "{line}");
        accepted += usize::from(tight.is_some());
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn bits_that_decide_a_form_decide_it_whatever_the_others_are() {
    let (mut random, mut checked) = (Rng::with_seed(1), 0);
    for target in Processor::all().map(Target::new) {
        for id in target.processor.forms() {
            let Some(sample) = id.sample(&target, &mut |count| random.usize(..count)) else { continue };
            let Ok(instruction) = decode(&target, sample.bytes()) else { continue };
            let form = instruction.form();
            for _ in 0..if instruction.is_decided_by(form.mask) { 8 } else { 0 } {
                // Rivals mostly fix a field at all zeros or all ones.
                let others = [0, u128::MAX, random.u128(..)][random.usize(..3)];
                let changed = (u128::MAX << random.u32(..64)) & (u128::MAX >> random.u32(..128)) & !form.mask;
                let bits = Bits::from_low(instruction.bits().low() & !changed | others & changed);
                let found = Decoder::new(&target).locate(&bits.0).map(|found| found.instruction(&target, &bits.0));
                if found.is_none_or(|found| found.form().extension == form.extension) {
                    assert_eq!(found.map(|found| found.id()), Some(instruction.id()), "{target}: {bits:x?}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 100_000, "{checked}");
}
