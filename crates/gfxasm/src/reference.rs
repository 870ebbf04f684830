//! The instruction set as text for people: what `gfxasm isa` prints and an editor shows on hover.
//!
//! ```
//! let target = gfxasm::Target::from_id("gfx942").unwrap();
//! let page = gfxasm::reference::instruction(&target, "v_add_f32").unwrap();
//! assert!(page.contains("v_add_f32_e64"));
//! ```

mod diagram;
mod fields;

use gfxasm_isa::{
    Access, Extension, FormId, Instruction, Mnemonic, Modifier, Operand, Processor, Target, Word, decode,
    encoded_length,
};
use gfxasm_syntax::{Names, describe_modifier, describe_slot, print, print_register, processor_list, unknown_mnemonic};
use std::collections::{BTreeMap, BTreeSet};

/// A variant such as a flag or a role by the name that these pages use: `LikeThis` as `like_this`.
pub fn snake_case(value: impl std::fmt::Debug) -> String {
    let letter = |c: char| if c.is_ascii_uppercase() { format!("_{}", c.to_ascii_lowercase()) } else { c.to_string() };
    format!("{value:?}").chars().map(letter).collect::<String>().split_off(1)
}

fn text(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8_lossy_owned(out)
}

fn text_of(instruction: &Instruction) -> String {
    text(|out| print(instruction.target(), instruction, Names::default(), out))
}

/// A processor's mnemonics, with its spellings and without suffixes.
pub fn mnemonics(processor: Processor) -> BTreeSet<&'static str> {
    processor.forms().flat_map(|form| [Some(form.name()), form.second()]).flatten().map(Word::text).collect()
}

fn has(processor: Processor, mnemonic: Word) -> bool {
    let is_second = || processor.forms().any(|form| form.second() == Some(mnemonic));
    Mnemonic::of(processor, mnemonic).is_some() || mnemonic.text().starts_with("v_dual") && is_second()
}

/// The newest processor that has a mnemonic.
pub fn newest_with(name: &str) -> Option<Processor> {
    let word = Word::find(name.to_ascii_lowercase().as_bytes())?;
    Processor::all().filter(|processor| !processor.is_generic() && has(*processor, word)).last()
}

/// The page of one instruction: its processors, its other names, and each form's operands, effects and bits.
pub fn instruction(target: &Target, name: &str) -> Result<String, gfxasm_syntax::Error> {
    let (name, processor) = (name.to_ascii_lowercase(), target.processor);
    let unknown = || unknown_mnemonic(processor, name.as_bytes(), 0..name.len());
    let mut forms: Vec<FormId> = match Mnemonic::find(processor, name.as_bytes()) {
        Some(mnemonic) => mnemonic.forms().collect(),
        None => processor.forms().filter(|form| form.second().is_some_and(|second| second.text() == name)).collect(),
    };
    // A dual issue has a form for each partner, and DPP8 one for each value of `fi`. One of each kind is enough.
    forms.dedup_by_key(|form| match form.record().extension {
        _ if form.second().is_some() => (form.record().words, None),
        Extension::Dpp8 => (form.record().words, None),
        _ => (0, Some(*form)),
    });
    let first = forms.first().ok_or_else(unknown)?;
    let word = first.second().filter(|second| second.text() == name).unwrap_or(first.name());
    let mut page = format!("{} on {processor}\n", word.text());
    for spelling in [word].into_iter().chain(word.other_spellings()) {
        page += &format!("  {:<28} {}\n", spelling.text(), processor_list(|other| has(other, spelling)));
    }
    let examples = forms.into_iter().filter_map(|form| form.sample(target, &mut |_| 0));
    Ok(examples.fold(page, |page, example| page + "\n" + &form(&example)))
}

/// What a form takes, shown on an example.
fn form(example: &Instruction) -> String {
    let (id, target) = (example.id(), example.target());
    let mut page = format!("{}\n", text_of(example));
    for (slot, name) in id.slots().zip(fields::operand_names(id)) {
        let value_type = if slot.count[0] == 0 { String::new() } else { format!(" ({})", snake_case(slot.value_type)) };
        let extras = [(slot.neg, ", neg"), (slot.abs, ", abs"), (slot.sext, ", sext")];
        let extras: String = extras.into_iter().filter(|(bit, _)| *bit != 0).map(|(_, name)| name).collect();
        page += &format!("  {name:<15} {}{value_type}{extras}\n", describe_slot(target, slot));
    }
    for slot in id.modifiers() {
        page += &format!("  {:<15} {}\n", Modifier::of(slot).name(), describe_modifier(target.processor, slot));
    }
    page + &effects(example) + &diagram::draw(example)
}

fn effects(instruction: &Instruction) -> String {
    let effects = instruction.effects();
    let registers = |excluded: Access| {
        let uses = effects.registers().iter().filter(|used| used.access != excluded);
        uses.map(|used| text(|out| print_register(instruction.target(), used.register, out))).collect::<Vec<_>>()
    };
    let rows = [
        ("reads", registers(Access::Write)),
        ("writes", registers(Access::Read)),
        ("counters", effects.counters().iter().map(snake_case).collect()),
        ("flags", effects.flags().map(snake_case).collect()),
    ];
    rows.into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(name, items)| format!("  {name:<15} {}\n", items.join(", ")))
        .collect()
}

/// Explains machine code field by field.
pub fn explain(target: &Target, mut code: &[u8]) -> String {
    let mut pages = Vec::new();
    while !code.is_empty() {
        let (bytes, rest) = code.split_at(encoded_length(target, code).min(code.len()));
        let words: Vec<String> =
            bytes.as_chunks().0.iter().map(|word| format!("{:08X}", u32::from_le_bytes(*word))).collect();
        let meaning = match decode(target, bytes) {
            Ok(instruction) => explain_instruction(&instruction),
            Err(gfxasm_isa::DecodeError::Truncated) => "the instruction needs more words\n".to_owned(),
            Err(_) => format!("no instruction of {} has these bits\n", target.processor),
        };
        pages.push(format!("{}: {meaning}", words.join(" ")));
        code = rest;
    }
    pages.join("\n")
}

/// One instruction's text, the value in each of its fields, and what it reads and writes.
pub fn explain_instruction(instruction: &Instruction) -> String {
    let row = |field: fields::Named| {
        let meaning = match field.slot.map(|slot| instruction.operand(slot)) {
            Some(Operand::Register(register)) => text(|out| print_register(instruction.target(), register, out)),
            Some(Operand::Constant(value)) => format!("inline constant {value:#x}"),
            Some(Operand::Literal(_)) => "the literal".to_owned(),
            Some(Operand::Off) => "off".to_owned(),
            _ => String::new(),
        };
        format!("  {:<15} {:<18} {:<#10x} {meaning}", field.name, field.place(), field.value(instruction))
            .trim_end()
            .to_owned()
            + "\n"
    };
    format!(
        "{}\n{}{}",
        text_of(instruction),
        fields::of(instruction).into_iter().map(row).collect::<String>(),
        effects(instruction)
    )
}

/// The instructions that only one of two processors has, and those that they spell differently.
pub fn difference(from: Processor, to: Processor) -> String {
    let (old, new) = (mnemonics(from), mnemonics(to));
    let renamed_to = |name: &str| {
        let spellings = Word::find(name.as_bytes()).into_iter().flat_map(Word::other_spellings);
        spellings.map(Word::text).find(|other| new.contains(other) && !old.contains(other))
    };
    let renamed: BTreeMap<&str, &str> =
        old.difference(&new).filter_map(|name| Some((*name, renamed_to(name)?))).collect();
    let removed = old.difference(&new).filter(|name| !renamed.contains_key(*name)).map(|name| format!("- {name}\n"));
    let added = new
        .difference(&old)
        .filter(|name| !renamed.values().any(|other| other == *name))
        .map(|name| format!("+ {name}\n"));
    removed.chain(added).chain(renamed.iter().map(|(old, new)| format!("= {old} -> {new}\n"))).collect()
}
