//! Chooses a function and puts its blocks into words for the picture.

use super::picture::{self, Drawn};
use super::source;
use super::unit::{self, Unit};
use crate::Target;
use gfxasm_analysis::Analyser;
use gfxasm_asm::{DefinitionKind, Diagnostic, Options};
use gfxasm_container::{CodeObject, Location};
use std::{collections::HashMap, fmt};

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlowError {
    /// No function has the name that was asked for, or none was asked for and there are several. Holds all the names.
    Choose(Vec<String>),
    /// The source has these errors.
    Source(Vec<Diagnostic>),
}

impl fmt::Display for FlowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 10;
        match self {
            Self::Source(diagnostics) => diagnostics.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}")),
            Self::Choose(names) if names.is_empty() => f.write_str("there is no named kernel or function"),
            Self::Choose(names) => {
                write!(f, "name one of {}", names[..names.len().min(SHOWN)].join(", "))?;
                if names.len() > SHOWN { write!(f, " and {} more", names.len() - SHOWN) } else { Ok(()) }
            }
        }
    }
}

impl std::error::Error for FlowError {}

/// An SVG of the blocks and live registers of the function with this name, or of the only one.
pub fn draw_object(object: &CodeObject<'_>, target: Target, name: Option<&[u8]>) -> Result<String, FlowError> {
    let labels = object
        .symbols
        .iter()
        .filter(|symbol| !symbol.name.is_empty())
        .filter_map(|symbol| Some((symbol.location()?, symbol.name)));
    draw(&unit::units(object, target), name, &labels.collect())
}

/// The same for source text, with its labels.
pub fn draw_source(file: &str, text: &[u8], options: &Options, name: Option<&[u8]>) -> Result<String, FlowError> {
    let assembly = &source::assemble(file, text, options).map_err(FlowError::Source)?;
    let labels = assembly.map.definitions.iter().filter_map(|definition| {
        let DefinitionKind::Label { section, offset } = definition.kind else { return None };
        let section = assembly.object.elf_section_number(section) as usize;
        Some((Location { section, offset }, &definition.name[..]))
    });
    source::with_units(assembly, |_, units| draw(units, name, &labels.collect()))
        .map_err(|error| FlowError::Source(vec![*error]))?
}

fn draw(units: &[Unit<'_>], name: Option<&[u8]>, labels: &HashMap<Location, &[u8]>) -> Result<String, FlowError> {
    let named: Vec<_> = units.iter().filter(|unit| !unit.name.is_empty()).collect();
    let unit = match (name, &named[..], units) {
        (Some(name), ..) => named.iter().copied().find(|unit| unit.name == name),
        (None, &[only], _) | (None, [], [only]) => Some(only),
        (None, ..) => None,
    };
    let unit = unit.ok_or_else(|| {
        FlowError::Choose(named.iter().map(|unit| String::from_utf8_lossy(unit.name).into_owned()).collect())
    })?;
    let label = |offset: i64| match labels.get(&unit.location(offset)) {
        Some(label) => String::from_utf8_lossy(label).into_owned(),
        None => format!("{:#x}", unit.address.wrapping_add_signed(offset)),
    };
    let line = |offset: u32| {
        let instruction = gfxasm_isa::decode(&unit.target, &unit.code[offset as usize..]).ok();
        let target =
            instruction.and_then(|one| Some(i64::from(offset) + one.bytes().len() as i64 + one.branch_offset()?));
        unit.text_at(offset, target.map(label).as_deref().map(str::as_bytes))
    };
    let blocks = Analyser::new(unit.target).flow(&unit.function()).into_iter().map(|flow| Drawn {
        label: flow.instructions.first().map_or_else(|| "end of code".to_owned(), |first| label(first.0.into())),
        lines: flow.instructions.iter().map(|instruction| line(instruction.0)).collect(),
        flow,
    });
    let title = format!("{} {}", String::from_utf8_lossy(unit.name), unit.target);
    Ok(picture::draw(title.trim_start(), &blocks.collect::<Vec<_>>()))
}
