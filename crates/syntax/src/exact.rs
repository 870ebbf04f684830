//! Text that is certain to assemble to the same bytes.
//!
//! Bits that the usual text does not show are kept by `unused:[WORD,...]`, which flips them after encoding.
//! An instruction that breaks a rule of the hardware is marked `unchecked`.

use crate::print::Printer;
use crate::{Cursor, Names, NoSymbols, Sheet, parse, print};
use gfxasm_isa::{Forced, Instruction, Target, decode};

/// Like [`print()`], but the text is certain to assemble to the same bytes, which takes several times as long.
/// Returns false, with nothing appended, if no text does.
pub fn print_exact(target: &Target, instruction: &Instruction, names: Names<'_>, out: &mut Vec<u8>) -> bool {
    Sheet::append_to(out, |out| write_exact(target, instruction, names, out))
}

fn write_exact(target: &Target, instruction: &Instruction, names: Names<'_>, out: &mut Sheet) -> bool {
    let start = out.end();
    let has_names = names.branch.is_some() || names.literal.is_some() || names.vgpr_msb != 0;
    let reread =
        |text: &[u8]| parse(target, &mut Cursor::new(text), &mut NoSymbols).ok().map(|parsed| parsed.instruction);
    let wrappers = match instruction.literal_length() {
        0 => &[None, Some(Forced::Literal)][..],
        4 => &[None, Some(Forced::Literal32)],
        _ => &[None, Some(Forced::Literal64)],
    };
    for (suffix, forced) in
        ["", " unchecked"].into_iter().flat_map(|suffix| wrappers.iter().map(move |&it| (suffix, it)))
    {
        let write = |names: &Names<'_>, out: &mut Sheet| {
            Printer { forced, is_explicit: forced.is_some(), ..Printer::new(target, instruction, names) }.print(out);
            out.text(suffix);
        };
        write(&Names::default(), out);
        let rebuilt =
            reread(&out.written()[start..]).filter(|rebuilt| rebuilt.bytes().len() == instruction.bytes().len());
        let unused = rebuilt.and_then(|rebuilt| {
            if rebuilt.bytes() == instruction.bytes() {
                return Some(Vec::new());
            }
            let difference = |index| rebuilt.bits().word(index) ^ instruction.bits().word(index);
            let words: Vec<u32> = (0..instruction.bytes().len() / 4).map(difference).collect();
            flip_unused(&rebuilt, &words).is_ok().then_some(words)
        });
        if unused.is_none() || has_names {
            out.cut(start);
        }
        let Some(unused) = unused else { continue };
        if has_names {
            write(&names, out);
        }
        for (index, &word) in unused.iter().enumerate() {
            out.text(if index == 0 { " unused:[" } else { "," });
            out.hex(word.into());
        }
        out.text(if unused.is_empty() { "" } else { "]" });
        return true;
    }
    false
}

/// Flips bits of an instruction, if that leaves it the instruction that was written.
pub(crate) fn flip_unused(instruction: &Instruction, words: &[u32]) -> Result<Instruction, &'static str> {
    let (target, length) = (instruction.target(), instruction.bytes().len());
    if words.len() * 4 != length {
        return Err("unused needs one word for each word of the instruction; after an edit, remove it");
    }
    let mut bits = *instruction.bits();
    words.iter().enumerate().for_each(|(index, word)| bits.set_word(index, bits.word(index) ^ word));
    let text = |code: &[u8]| {
        let (decoded, mut text) =
            (decode(target, code).ok().filter(|decoded| decoded.bytes().len() == length)?, Vec::new());
        print(target, &decoded, Names::default(), &mut text);
        Some((decoded, text))
    };
    match (text(instruction.bytes()), text(&bits.0[..length])) {
        (Some((_, before)), Some((flipped, after))) if before == after => Ok(flipped),
        _ => Err("this instruction uses some of these bits; after an edit, remove unused"),
    }
}
