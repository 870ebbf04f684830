//! Operand types, and the slot that a type makes in a field.

use crate::layout::{Layout, Place, parse_classes};
use crate::processors::Processor;
use crate::source::number;
use gfxasm_form::{Access, Caveats, Classes, Kind, Off, Presence, Range, Role, Slot, ValueType, Width, code};

/// A type as written: `+f32*4/cv.plain` has an access, an element type, a count, classes and an attribute.
pub struct Type<'a> {
    access: Option<Access>,
    pub name: &'a str,
    pub kind: Kind,
    pub value_type: ValueType,
    pub count: [u8; 2],
    pub classes: Option<Classes>,
    attributes: Vec<&'a str>,
}

fn access_mark(text: &str) -> (Option<Access>, &str) {
    match text.as_bytes().first() {
        Some(b'<') => (Some(Access::Read), &text[1..]),
        Some(b'>') => (Some(Access::Write), &text[1..]),
        Some(b'+') => (Some(Access::ReadWrite), &text[1..]),
        _ => (None, text),
    }
}

impl<'a> Type<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let (access, text) = access_mark(text);
        let marks: Vec<usize> = text.match_indices(['.', '/', '*']).map(|(at, _)| at).chain([text.len()]).collect();
        let name = &text[..marks[0]];
        let (kind, value_type, count) = Self::element(name)?;
        let mut parsed = Self { access, name, kind, value_type, count, classes: None, attributes: Vec::new() };
        for part in marks.windows(2).map(|pair| &text[pair[0]..pair[1]]) {
            match part.split_at(1) {
                // An instruction's own classes come before those of its shape.
                ("/", letters) => parsed.classes = parsed.classes.or(Some(parse_classes(letters)?)),
                ("*", counts) => {
                    let (wave32, wave64) = counts.split_once('|').unwrap_or((counts, counts));
                    parsed.count = [number(wave32, 10)? as u8, number(wave64, 10)? as u8];
                }
                (_, attribute) => parsed.attributes.push(attribute),
            }
        }
        Ok(parsed)
    }

    fn element(name: &str) -> Result<(Kind, ValueType, [u8; 2]), String> {
        let registers = |value_type: ValueType| [value_type.bits().div_ceil(32) as u8; 2];
        Ok(match name {
            "mask" | "carry" | "exec" => (Kind::Value, ValueType::Mask, [1, 2]),
            "vcc" => (Kind::Vcc, ValueType::Mask, [1, 2]),
            "i64" => (Kind::Value, ValueType::B64, [2, 2]),
            "part" | "rest" | "off" => (Kind::Value, ValueType::B32, [1, 1]),
            _ if let Some(value_type) = ValueType::from_name(name) => (Kind::Value, value_type, registers(value_type)),
            _ if let Some(value_type) = name.strip_prefix("k_").and_then(ValueType::from_name) => {
                (Kind::Literal, value_type, [0, 0])
            }
            _ if let Some(kind) = Kind::from_name(name) => (kind, ValueType::B32, [0, 0]),
            _ => {
                let bits = name.strip_prefix('b').and_then(|bits| bits.parse::<u32>().ok());
                (Kind::Value, ValueType::B32, [(bits.ok_or(format!("'{name}' is not a type"))? / 32) as u8; 2])
            }
        })
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.contains(&attribute)
    }
}

fn role_of(field: &str) -> Role {
    match field.trim_start_matches('y') {
        "vdst" | "sdst" => Role::Dst,
        "carry" => Role::CarryOut,
        "src0" | "ssrc0" => Role::Src0,
        "src1" | "ssrc1" => Role::Src1,
        "src2" => Role::Src2,
        "vdata1" => Role::Data1,
        "sbase" | "saddr" => Role::ScalarAddress,
        "srsrc" => Role::Resource,
        "ssamp" => Role::Sampler,
        name if name.ends_with("data") || name.starts_with("value") => Role::Data,
        name if name.starts_with("vaddr") => Role::Address,
        name if name.starts_with("group") => Role::Resource,
        name if name.starts_with("scale") => Role::Scale,
        name if name.contains("offset") => Role::Offset,
        _ => Role::Immediate,
    }
}

/// What a slot depends on beside its own token.
pub struct Setting<'a> {
    pub layout: &'a Layout,
    pub processor: &'a Processor,
    /// The instruction takes `lds_direct`.
    pub lds_direct: bool,
}

/// Makes the slot for `?+field:type`.
pub fn slot(token: &str, setting: &Setting<'_>) -> Result<Slot, String> {
    let (name, written_type) = token.split_once(':').unwrap_or_default();
    let presence = [Presence::Required, Presence::Optional, Presence::Quiet][name.matches('?').count().min(2)];
    let (field_access, name) = access_mark(name.trim_start_matches('?'));
    let ty = Type::parse(written_type)?;
    let layout = setting.layout;
    let place = match layout.places.get(name) {
        _ if matches!(ty.kind, Kind::Vcc | Kind::Literal) => Place::default(),
        Some(place) => *place,
        None => return Err(format!("the layout has no field '{name}' on {}", setting.processor.name)),
    };
    let role = role_of(name);
    let written = matches!(role, Role::Dst | Role::CarryOut);
    let mut slot = Slot {
        role,
        access: ty.access.or(field_access).unwrap_or(if written { Access::Write } else { Access::Read }),
        kind: ty.kind,
        value_type: ty.value_type,
        classes: classes(&ty, place, setting),
        count: ty.count,
        width: Width::Fixed,
        aligned_from: if setting.processor.meets("aligned_vgprs") { 2 } else { u8::MAX },
        range: match (place.signed || ty.name == "i64", name) {
            (true, _) => Range::Signed,
            (_, "simm16") => Range::Either,
            _ => Range::Unsigned,
        },
        presence,
        off: off(name, &ty, layout),
        listed: false,
        second: name.starts_with('y'),
        swaps_null: setting.processor.meets("gfx11") && ty.kind == Kind::Value,
        field: place.field,
        neg: 0,
        abs: 0,
        sext: 0,
        half: 0,
        half_in_code: false,
        can_be_invalid: false,
        caveats: Caveats::default(),
    };
    match ty.kind {
        Kind::Value => place_registers(&mut slot, name, &ty, layout),
        Kind::Vcc => slot.field.xor = code::VCC,
        _ => {}
    }
    ty.attributes.iter().try_for_each(|attribute| apply(&mut slot, attribute))?;
    let can_vanish = matches!(slot.width, Width::BufferAddress | Width::ImagePart | Width::ImageRest)
        || slot.width == Width::FlatAddress && slot.count[0] == 1;
    if can_vanish {
        slot.off = Off::Width;
    }
    Ok(slot)
}

fn classes(ty: &Type<'_>, place: Place, setting: &Setting<'_>) -> Classes {
    if ty.kind != Kind::Value || ty.name == "off" {
        return Classes(0);
    }
    // A type narrows what its field takes, or else puts another kind of register there.
    let null = if setting.layout.off_codes.is_empty() { 0 } else { Classes::NULL.0 };
    let wanted = ty.classes.unwrap_or(place.classes);
    let mut classes = if wanted.meets(place.classes) { wanted.0 & (place.classes.0 | null) } else { wanted.0 };
    if !setting.lds_direct || ty.count != [1, 1] {
        classes &= !Classes::LDS_DIRECT.0;
    }
    let is_short = setting.layout.words <= 1 && classes & Classes::LITERAL.0 != 0;
    if is_short && ty.value_type.bits() == 64 && setting.processor.meets("gfx125") {
        classes |= Classes::LITERAL64.0;
    }
    Classes(classes)
}

fn off(name: &str, ty: &Type<'_>, layout: &Layout) -> Off {
    match (layout.off_codes.get(name), layout.bit(name, "enable"), layout.bit(name, "vcc")) {
        _ if ty.name == "off" => Off::Code(0x7f),
        _ if ty.classes.is_some_and(|classes| classes.meets(Classes::NULL)) => Off::Never,
        (Some(&code), ..) => Off::Code(code),
        (_, Some(bit), _) => Off::Bit(bit),
        (.., Some(bit)) => Off::VccBit(bit),
        _ => Off::Never,
    }
}

/// Sets what only a slot for registers has: the implied bits of its code, and its source modifiers.
fn place_registers(slot: &mut Slot, name: &str, ty: &Type<'_>, layout: &Layout) {
    let only = |classes: u16| slot.classes.0 != 0 && slot.classes.0 & !classes == 0;
    let implied = u16::from(only(Classes::VGPR.0 | Classes::AGPR.0)) << 8
        | u16::from(slot.classes.meets(Classes::AGPR) && !slot.classes.meets(Classes::VGPR)) << 9;
    slot.field.xor |= implied & !(slot.field.covered as u16);
    let bit = |suffix, wanted: bool| layout.bit(name, suffix).filter(|_| wanted && !ty.has("plain")).unwrap_or(0);
    let is_float = ty.value_type.is_float() && !ty.has("integer") || ty.has("float");
    slot.neg = bit("neg", is_float);
    slot.abs = bit("abs", is_float && !ty.has("no_abs"));
    slot.sext = bit("sext", !is_float);
    if ty.value_type.bits() == 16 {
        slot.half = layout.bit(name, "half").filter(|_| slot.classes.meets(Classes::VGPR)).unwrap_or(0);
        slot.half_in_code = slot.half != 0 && slot.field.positions().any(|at| at == slot.half);
    }
    if let "part" | "rest" = ty.name {
        (slot.listed, slot.width) = (true, if ty.name == "part" { Width::ImagePart } else { Width::ImageRest });
    }
}

/// Adds what follows from the rest of a finished slot.
pub fn summarised(slot: &Slot) -> Slot {
    let is_vector = u32::from(slot.field.xor) & !slot.field.covered & u32::from(code::VGPR) != 0;
    let is_single = slot.count == [1, 1] && slot.width == Width::Fixed && !slot.half_in_code;
    Slot { can_be_invalid: slot.kind == Kind::Value && !(is_vector && is_single), caveats: Caveats::of(slot), ..*slot }
}

fn apply(slot: &mut Slot, attribute: &str) -> Result<(), String> {
    match attribute {
        "plain" | "float" | "integer" | "no_abs" => {}
        "listed" => slot.listed = true,
        "unaligned" => slot.aligned_from = u8::MAX,
        "even" if slot.aligned_from == 2 => slot.aligned_from = 1,
        "even" => {}
        _ if let Some(role) = attribute.strip_prefix("as_").and_then(Role::from_name) => slot.role = role,
        _ if let Some(width) = Width::from_name(attribute) => slot.width = width,
        _ if let Some(range) = Range::from_name(attribute) => slot.range = range,
        _ if let Some(presence) = Presence::from_name(attribute) => slot.presence = presence,
        _ => return Err(format!("'{attribute}' is not an attribute of an operand")),
    }
    Ok(())
}
