//! The modifiers, and their place in a form.

use crate::layout::{Layout, Place};
use crate::source::{Error, Line, expand_braces, number};
use gfxasm_form::{Field, ModifierSlot, Range, Style};
use std::collections::BTreeMap;

pub struct Modifiers {
    /// How each is written unless a shape says otherwise.
    pub by_name: BTreeMap<String, ModifierSlot>,
    tables: Vec<String>,
}

impl Modifiers {
    pub fn read(lines: &[&Line], tables: &[String]) -> Result<Self, Error> {
        let mut modifiers = Self { by_name: BTreeMap::new(), tables: tables.to_vec() };
        for line in lines {
            let mut slot = ModifierSlot {
                id: 0,
                style: Style::Flag,
                table: 0,
                range: Range::Unsigned,
                field: Field::default(),
                length: 0,
                default: 0,
                always: false,
                required: false,
                with_halves: false,
            };
            for attribute in &line.words[2..] {
                modifiers.apply(&mut slot, attribute).map_err(|message| line.error(message))?;
            }
            modifiers.by_name.extend(expand_braces(&line.words[1]).into_iter().map(|name| (name, slot)));
        }
        modifiers.by_name.values_mut().enumerate().for_each(|(id, slot)| slot.id = id as u8);
        Ok(modifiers)
    }

    /// The modifier's name in `name.attribute@field`.
    pub fn name_in(token: &str) -> &str {
        token.split(['.', '@']).next().unwrap_or_default()
    }

    /// Places `name.attribute@field`. It is `None` where the layout has no such field.
    pub fn place(&self, token: &str, layout: &Layout) -> Result<Option<ModifierSlot>, String> {
        let name = Self::name_in(token);
        let mut slot = *self.by_name.get(name).ok_or(format!("'{name}' is not a modifier"))?;
        let (attributes, field) = token.split_once('@').unwrap_or((token, name));
        let place = match layout.places.get(field) {
            Some(place) => *place,
            None if field.starts_with(|c: char| c.is_ascii_lowercase()) => return Ok(None),
            None => Place::parse(field)?,
        };
        slot.field = place.field;
        slot.range = if place.signed { Range::Signed } else { Range::Unsigned };
        slot.length = place.length;
        attributes.split('.').skip(1).try_for_each(|attribute| self.apply(&mut slot, attribute))?;
        Ok(Some(slot))
    }

    fn apply(&self, slot: &mut ModifierSlot, attribute: &str) -> Result<(), String> {
        if let Some(style) = Style::from_name(attribute) {
            slot.style = style;
        } else if let Some(table) = self.tables.iter().position(|table| table == attribute) {
            slot.table = table as u8;
        } else {
            match attribute.split_once('_').unwrap_or((attribute, "")) {
                ("default", value) => slot.default = number(value, 16)? as u8,
                ("always", "") => slot.always = true,
                ("required", "") => slot.required = true,
                ("with", "halves") => slot.with_halves = true,
                _ => return Err(format!("'{attribute}' is not an attribute of a modifier")),
            }
        }
        Ok(())
    }
}
