//! Says in words what a slot takes, and which processors have something.

use gfxasm_isa::{Classes, Kind, Modifier, ModifierSlot, Off, Processor, Slot, Style, Table, Target, Width, Word};

/// `a, b or c`.
pub(super) fn alternatives(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

/// The processors that pass a test, with runs shortened: `gfx600 to gfx90c, gfx942`.
pub fn processor_list(has: impl Fn(Processor) -> bool) -> String {
    let all: Vec<Processor> = Processor::all().filter(|processor| !processor.is_generic()).collect();
    let runs = all.chunk_by(|a, b| has(*a) == has(*b)).filter(|run| has(run[0])).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(|processor| processor.name()).collect::<Vec<_>>().join(", "),
    });
    runs.collect::<Vec<_>>().join(", ")
}

pub(super) fn registers(count: u8, file: &str) -> String {
    match (count, file) {
        (1, "VGPR" | "register") => format!("a {file}"),
        (1, _) => format!("an {file}"),
        _ => format!("{count} {file}s"),
    }
}

/// What an operand can be, as in `a VGPR, an SGPR or an inline constant`.
pub fn describe_slot(target: &Target, slot: &Slot) -> String {
    let count = slot.count[usize::from(!target.wave32)];
    let (least, greatest) = slot.range.limits(slot.field.width());
    let example = match slot.kind {
        Kind::Value => return describe_classes(slot, count),
        Kind::Hex | Kind::Number | Kind::Decimal => return format!("a number from {least} to {greatest}"),
        Kind::Vcc if count == 1 => "vcc_lo",
        Kind::Vcc => "vcc",
        Kind::Literal => "a number",
        Kind::Label => "a label",
        Kind::Waitcnt => "counters such as vmcnt(0)",
        Kind::Depctr => "counters such as depctr_va_vdst(0)",
        Kind::Delay => "delays such as instid0(VALU_DEP_1)",
        Kind::Hwreg => "hwreg(ID, OFFSET, SIZE)",
        Kind::Sendmsg => "sendmsg(MESSAGE)",
        Kind::GprIdx => "gpr_idx(MODES)",
        Kind::Version => "a version such as UC_VERSION_GFX11",
        Kind::Attribute => "an attribute such as attr0.x",
        Kind::Parameter => "p10, p20 or p0",
        Kind::Export => "a target such as mrt0",
    };
    example.to_owned()
}

fn describe_classes(slot: &Slot, count: u8) -> String {
    let sized = |file: &str| if slot.width == Width::Fixed { registers(count, file) } else { format!("{file}s") };
    let vector = if slot.half == 0 { sized("VGPR") } else { "half of a VGPR".to_owned() };
    let is_only_special = !slot.classes.meets(Classes::SGPR);
    let kinds = [
        (slot.classes.meets(Classes::VGPR), vector),
        (slot.classes.meets(Classes::AGPR), sized("AGPR")),
        (slot.classes.meets(Classes::SGPR), sized("SGPR")),
        (slot.classes.meets(Classes::M0) && is_only_special, "m0".to_owned()),
        (slot.classes.meets(Classes::NULL) && is_only_special, "null".to_owned()),
        (slot.classes.meets(Classes::CONSTANT), "an inline constant".to_owned()),
        (slot.classes.meets(Classes::LITERAL), "a literal".to_owned()),
        (!matches!(slot.off, Off::Never | Off::VccBit(_)) && !slot.listed, "off".to_owned()),
    ];
    alternatives(kinds.into_iter().filter(|(takes, _)| *takes).map(|(_, words)| words))
}

/// The names in a table, with the range of each one's index after `joint`.
pub(super) fn table_names(processor: Processor, table: Table, joint: &str, only: Option<Word>) -> Vec<String> {
    let entries = table.entries(processor).filter(|entry| only.is_none_or(|word| word == Word::of(entry)));
    let name = |entry: &gfxasm_isa::Meaning| match (Word::of(entry).text(), entry.first, entry.count) {
        (text, _, 0) => text.to_owned(),
        ("quad_perm", ..) => "quad_perm:[A,B,C,D]".to_owned(),
        (text, first, 1) => format!("{text}{joint}{first}"),
        (text, first, count) => format!("{text}{joint}{first} to {text}{joint}{}", u16::from(first) + count - 1),
    };
    entries.map(name).collect()
}

/// How a modifier is written, as in `offset:0 to 4095`.
pub fn describe_modifier(processor: Processor, slot: &ModifierSlot) -> String {
    let name = Modifier::of(slot).name();
    let (least, greatest) = slot.range.limits(slot.field.width());
    match slot.style {
        Style::Flag => name.to_owned(),
        Style::Choice => alternatives(table_names(processor, Table::of(slot), ":", None)),
        Style::Named | Style::NamedOrNumber => {
            format!("{name}:{}", alternatives(table_names(processor, Table::of(slot), "", None)))
        }
        Style::List => {
            let element = |at| if slot.field.covered >> at & 1 != 0 { "0 or 1" } else { "0" };
            format!("{name}:[{}]", (0..slot.length).map(element).collect::<Vec<_>>().join(", "))
        }
        Style::Lanes => format!("{name}:[eight lanes from 0 to 7]"),
        _ => format!("{name}:{least} to {greatest}"),
    }
}
