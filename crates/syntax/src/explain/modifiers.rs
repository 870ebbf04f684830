//! Modifiers that are unknown, missing or out of range.

use super::describe::{alternatives, describe_modifier, processor_list};
use super::names::nearest;
use crate::Error;
use crate::parse::Parser;
use gfxasm_isa::{Cause, FormId, Halves, Mismatch, Mnemonic, Modifier, Style, Word};
use std::collections::BTreeSet;
use std::ops::Range;

/// What other processors call a part of the cache policy, or a wait.
const COUNTERPARTS: &[(&str, &str)] =
    &[("glc", "sc0"), ("slc", "nt"), ("scc", "sc1"), ("wait_vdst", "wait_va_vdst"), ("r128", "a16")];

fn names_of(mnemonic: Mnemonic) -> BTreeSet<&'static str> {
    mnemonic.forms().flat_map(FormId::modifiers).map(|slot| Modifier::of(slot).name()).collect()
}

/// Adds the modifier that was probably meant, or else those that there are.
pub(super) fn suggest(parser: &Parser<'_, '_>, name: &str, error: Error) -> Error {
    let known = names_of(parser.mnemonic);
    match nearest(name, known.iter().copied()) {
        Some(near) if near != name => error.with_replacement(near),
        _ if known.is_empty() => error.with_help("this instruction takes no modifiers"),
        _ => error.with_help(format!("this instruction takes {}", alternatives(known.into_iter().map(str::to_owned)))),
    }
}

#[cold]
pub(crate) fn unknown_modifier(parser: &Parser<'_, '_>, name: &[u8], start: usize) -> Error {
    let shown = name[..name.len().min(80)].escape_ascii().to_string();
    suggest(parser, &shown, Error::new(start..start + name.len(), format!("unknown modifier '{shown}'")))
}

#[cold]
pub(crate) fn operand_after_modifier(parser: &Parser<'_, '_>, start: usize) -> Error {
    let error = parser.error(start, "operands come before modifiers");
    let text = &parser.cursor.text[error.span.clone()];
    if text.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_') {
        unknown_modifier(parser, text, start)
    } else {
        error
    }
}

pub(super) fn missing(parser: &Parser<'_, '_>, form: FormId, modifier: Modifier, span: Range<usize>) -> Error {
    let name = form.name().text();
    match form.modifier(modifier) {
        Some(_) if form.record().has(gfxasm_isa::Rule::Returns) && modifier != Modifier::Dim => {
            let needed = if modifier == Modifier::Th { "th:TH_ATOMIC_RETURN" } else { modifier.name() };
            Error::new(span, format!("{name} returns a value only with {needed}"))
                .with_help(format!("add {needed}, or remove the result"))
        }
        slot => {
            let how = slot.map_or(modifier.name().to_owned(), |slot| describe_modifier(parser.target.processor, slot));
            Error::new(span, format!("{name} needs {} with these operands", modifier.name()))
                .with_help(format!("add {how}"))
        }
    }
}

pub(super) fn modifier(parser: &Parser<'_, '_>, mismatch: Mismatch, index: usize) -> Error {
    let (modifier, span) = (parser.modifiers[index].0, parser.modifier_spans[index].clone());
    let (name, processor, form) = (modifier.name(), parser.target.processor, mismatch.form);
    let (Some(slot), false) = (form.modifier(modifier), mismatch.cause == Cause::UnknownModifier) else {
        return absent(parser, form, modifier, span);
    };
    let takes = format!("{} takes {}", form.name().text(), describe_modifier(processor, slot));
    match mismatch.cause {
        Cause::Duplicate => Error::new(span, format!("{name} is written twice")),
        Cause::Conflict if form.record().has(gfxasm_isa::Rule::Atomic) => Error::new(
            span,
            format!("{name} decides whether the atomic returns a value, and disagrees with its operands"),
        ),
        Cause::Conflict => Error::new(span, format!("{name} does not go with these operands and modifiers")),
        _ if slot.style == Style::List => {
            Error::new(span, format!("{name} sets an element that has no bit here")).with_help(takes)
        }
        Cause::Range(least, greatest) if !matches!(slot.style, Style::Named) => {
            Error::new(span, format!("{name} is out of range: on {processor} it goes from {least} to {greatest} here"))
        }
        _ => Error::new(span, format!("{name} cannot have this value here")).with_help(takes),
    }
}

fn absent(parser: &Parser<'_, '_>, form: FormId, modifier: Modifier, span: Range<usize>) -> Error {
    let (name, processor, mnemonic) = (modifier.name(), parser.target.processor, form.name());
    let known = names_of(parser.mnemonic);
    if known.contains(name) {
        let is_halves = modifier == Modifier::OpSel && parser.target.halves == Halves::Plain;
        let help = if is_halves {
            "it needs the attribute +real-true16"
        } else {
            "another form has it, but not with these operands and modifiers"
        };
        return Error::new(span, format!("{} does not take {name}", form.spelling().text())).with_help(help);
    }
    let error = Error::new(span, format!("{} does not take {name} on {processor}", form.spelling().text()));
    let mut counterparts = COUNTERPARTS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    if let Some((_, here)) = counterparts.find(|(written, here)| *written == name && known.contains(here)) {
        return error.with_help(format!("{processor} spells it {here}")).with_replacement(here);
    }
    if known.contains("th") && ["glc", "slc", "dlc", "sc0", "sc1", "nt"].contains(&name) {
        return error.with_help(format!("{processor} sets its cache policy with th: and scope:"));
    }
    let has = |other| {
        let spellings = [mnemonic].into_iter().chain(mnemonic.other_spellings());
        spellings
            .filter_map(|word: Word| Mnemonic::of(other, word))
            .flat_map(Mnemonic::forms)
            .any(|form| form.modifier(modifier).is_some())
    };
    match processor_list(has) {
        _ if has(processor) => error.with_help("write the mnemonic without its suffix"),
        others if others.is_empty() => suggest(parser, name, error),
        others => error.with_help(format!("it does on {others}")),
    }
}
