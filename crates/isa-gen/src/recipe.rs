//! Turns a list of tokens and its layouts into a form.

use crate::instruction::Resolved;
use crate::layout::Layout;
use crate::model::Model;
use crate::modifiers::Modifiers;
use crate::operand::{self, Setting};
use crate::source::number;
use gfxasm_form::{Encoding, Extension, Form, Kind, ModifierSlot, Off, Presence, Rule, Slot, Span, Width, code};
use std::collections::BTreeMap;

/// The flags that steer which forms are derived. All others are rules or modifiers.
const STEERING: &[&str] = &[
    "e32",
    "e64",
    "sdwa",
    "dpp",
    "e64_dpp",
    "suffix",
    "to_lds",
    "fallback",
    "prefix",
    "refines",
    "strict",
    "long_first",
    "wide_lanes",
    "lds_direct",
    "vopd_x",
    "vopd_y",
    "vopd3_x",
    "vopd3_y",
];

/// One form, as text.
#[derive(Clone)]
pub struct Recipe {
    pub layouts: Vec<String>,
    /// Operands, modifiers, fixed fields and flags. The instruction's own flags follow them.
    pub tokens: Vec<String>,
    /// The word that `prefer` ranks it by. It is also the suffix that selects it, if it starts with `e`, `s` or `d`.
    pub variant: &'static str,
    /// Whether that suffix is printed.
    pub shows_suffix: bool,
}

/// A form with its lists and names, before they are numbered.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Built {
    pub form: Form,
    pub name: String,
    pub spelling: String,
    pub second: String,
    pub slots: Vec<Slot>,
    pub modifiers: Vec<ModifierSlot>,
}

impl Recipe {
    pub fn suffix(&self) -> Option<&str> {
        Some(self.variant).filter(|variant| variant.starts_with(['e', 's', 'd']))
    }

    /// The places of the shapes and groups that it was made from.
    pub fn places(&self) -> Vec<String> {
        self.tokens.iter().filter_map(|token| Some(token.strip_prefix('#')?.to_owned())).collect()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.tokens.iter().any(|token| token == flag)
    }

    pub fn build(&self, instruction: &Resolved<'_>, model: &Model<'_>) -> Result<Built, String> {
        let extra = self.tokens.iter().filter_map(|token| token.strip_prefix("with="));
        let layout = model.layout(&self.layouts.iter().map(String::as_str).chain(extra).collect::<Vec<_>>())?;
        let is_flag = |token: &&str| token.starts_with(['+', '-']) && !is_operand(token);
        let flags = self.tokens.iter().map(String::as_str).filter(is_flag).chain(instruction.flags.iter().copied());
        let flags: BTreeMap<&str, &str> = flags.map(|flag| (Modifiers::name_in(&flag[1..]), flag)).collect();
        let mut built = self.start(instruction, &layout)?;
        for (name, flag) in &flags {
            match Rule::from_name(name) {
                Some(rule) => built.form.rules |= u32::from(flag.starts_with('+')) << rule as u32,
                None if STEERING.contains(name) || model.modifiers.by_name.contains_key(*name) => {}
                None => return Err(format!("'{flag}' is not a flag")),
            }
        }
        let is_reversed = instruction.name.contains("rev_") && instruction.shape != "vop1";
        let lds_direct = !is_reversed && model.processor.meets("!gfx90a,!gfx11");
        let lds_direct = flags.get("lds_direct").map_or(lds_direct, |flag| flag.starts_with('+'));
        let setting = Setting { layout: &layout, processor: model.processor, lds_direct };
        let mut pattern = layout.pattern;
        for token in self.tokens.iter().map(String::as_str).filter(|token| !is_flag(token) && !token.starts_with('#')) {
            if token.starts_with(|c: char| c.is_ascii_digit()) {
                pattern.set_bits(token)?;
            } else if is_operand(token) {
                built.slots.push(operand::slot(token, &setting)?);
            } else if let Some((name, value)) = token.split_once(['=', '~']) {
                let null = code::NULL - u16::from(model.processor.meets("gfx11"));
                let value = || if value == "null" { Ok(null.into()) } else { number(value, 16) };
                match layout.places.get(name) {
                    Some(place) => pattern.set(&place.field, value()?, token.contains('='))?,
                    None if name == "words" => built.form.words = value()? as u8,
                    None if ["with", "only"].contains(&name) || model.is_field(name) => {}
                    None => return Err(format!("no layout has a field '{name}'")),
                }
            } else {
                // A flag of the modifier's name turns it on or off, and can restate it.
                let chosen = match flags.get(Modifiers::name_in(token.trim_start_matches('?'))) {
                    _ if token.starts_with('!') => Some(&token[1..]),
                    Some(flag) if flag.contains(['.', '@']) => Some(&flag[1..]),
                    Some(flag) => flag.starts_with('+').then_some(token.trim_start_matches('?')),
                    None => Some(token).filter(|token| !token.starts_with('?')),
                };
                built.modifiers.extend(chosen.map_or(Ok(None), |token| model.modifiers.place(token, &layout))?);
            }
        }
        for (index, slot) in built.modifiers.iter_mut().enumerate() {
            pattern.set(&slot.field, slot.default.into(), false)?;
            slot.required |= slot.field.read(&gfxasm_form::Bits::from_low(pattern.value)) != slot.default.into();
            built.form.required |= u16::from(slot.required) << index;
        }
        for slot in built.slots.iter().filter(|slot| slot.presence == Presence::Quiet) {
            if let Off::Code(off) = slot.off {
                pattern.set(&slot.field, slot.swap(off.into()).into(), false)?;
            }
        }
        (built.form.value, built.form.mask) = (pattern.value, pattern.mask);
        built.form.reserved = reserved_bits(&built, self.has_flag("+strict"));
        built.form.rules |= summary_rules(&built.slots);
        Ok(built)
    }

    fn start(&self, instruction: &Resolved<'_>, layout: &Layout) -> Result<Built, String> {
        let encoding = match &self.layouts[0][..] {
            "sbuffer" => Encoding::Smem,
            "mfma" | "mfma_scale" | "wmma_scale" | "load_scale" => Encoding::Vop3p,
            "vopd3" => Encoding::Vopd,
            name => Encoding::from_name(name).ok_or(format!("'{name}' is not an encoding"))?,
        };
        let extension = self.layouts.get(1).and_then(|name| Extension::from_name(name.trim_start_matches("long_")));
        let name = instruction.name.clone();
        let form = Form {
            value: 0,
            mask: 0,
            modifier_bits: 0,
            reserved: 0,
            effects: 0,
            fields: 0,
            places: 0,
            slots: Span::default(),
            modifiers: Span::default(),
            rules: 0,
            required: 0,
            name: 0,
            spelling: 0,
            second: 0,
            words: layout.words.max(1),
            encoding,
            extension: extension.unwrap_or(Extension::None),
        };
        let spelling = if self.shows_suffix { format!("{name}_{}", self.variant) } else { name.clone() };
        Ok(Built { form, name, spelling, second: String::new(), slots: Vec::new(), modifiers: Vec::new() })
    }
}

fn is_operand(token: &str) -> bool {
    token.split('@').next().is_some_and(|head| head.contains(':'))
}

/// The rules that let the hot paths skip a look at every slot.
fn summary_rules(slots: &[Slot]) -> u32 {
    let rule = |rule: Rule, test: fn(&Slot) -> bool| u32::from(slots.iter().any(test)) << rule as u32;
    rule(Rule::OwnSyntax, |slot| slot.kind >= Kind::Label)
        | rule(Rule::VariableWidth, |slot| slot.width != Width::Fixed)
}

/// The bits for `abs`, `neg`, `clamp` and their kin that a long vector form has no use for.
fn reserved_bits(built: &Built, is_strict: bool) -> u64 {
    let candidates = match built.form.encoding {
        _ if is_strict => !built.form.mask as u64,
        Encoding::Vop3 => 0xf800_0000_0000_8700,
        // Older tools left the idle bits of `op_sel_hi` clear.
        Encoding::Vop3p if built.form.words < 4 => 0xe000_0000_0000_bf00,
        _ => 0,
    };
    let fields = built.slots.iter().map(|slot| &slot.field).chain(built.modifiers.iter().map(|slot| &slot.field));
    let used =
        fields.flat_map(|field| field.positions()).chain(built.slots.iter().flat_map(|slot| [slot.neg, slot.abs]));
    used.fold(candidates, |reserved, at| reserved & !1u64.unbounded_shl(at.into()))
}
