//! Draws an instruction's words, with a letter for each field.

use super::fields;
use gfxasm_isa::Instruction;

pub(super) fn draw(instruction: &Instruction) -> String {
    let mut marks = vec!['.'; instruction.bytes().len() * 8];
    let (mut letters, mut legend) = (('a'..='z').chain('A'..='Z'), Vec::new());
    for field in fields::of(instruction) {
        let letter = if let "fixed" | "unused" = &field.name[..] { None } else { letters.next() };
        legend.extend(letter.map(|letter| format!("{letter} {} {}", field.name, field.place())));
        for &at in field.bits.iter().filter(|_| field.name != "unused") {
            marks[usize::from(at)] = letter.unwrap_or(if instruction.bits().bit(at) { '1' } else { '0' });
        }
    }
    let word = |(index, marks): (usize, &[char])| {
        let bytes: Vec<String> = marks.rchunks(8).map(|byte| byte.iter().rev().collect()).collect();
        format!("  {:<15} {}\n", format!("bits {}:{}", index * 32 + 31, index * 32), bytes.join(" "))
    };
    let legend = legend.chunks(4).map(|row| format!("  {:<15} {}\n", "", row.join(", ")));
    marks.chunks(32).enumerate().map(word).chain(legend).collect()
}
