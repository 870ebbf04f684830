//! Hover and go to definition.

use super::text::{Point, range, word_at};
use super::workspace::View;
use crate::{instruction, reference};
use gfxasm_asm::{Definition, DefinitionKind, Position};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

/// How many of a symbol's values a hover lists.
const VALUES_SHOWN: usize = 8;

/// The name at a point, unless it is a macro's parameter.
fn name_at<'a>(view: &View<'a>, point: Point) -> Option<(&'a str, Range<usize>)> {
    let line = view.document.text.line(point.line);
    let span = word_at(line, point.byte);
    (!span.is_empty() && !line[..span.start].ends_with('\\')).then(|| (&line[span.clone()], span))
}

/// The definitions of a name, and the one in force at a line: the last before it, or else the first.
fn definitions<'a>(view: &View<'a>, name: &str, line: u32) -> Option<(Vec<&'a Definition>, &'a Definition)> {
    let map = &view.analysis.assembly.map;
    let named = map.definitions.iter().filter(|definition| definition.name == name.as_bytes());
    let all = Vec::from_iter(named.filter(|definition| !matches!(definition.kind, DefinitionKind::Kernel { .. })));
    let is_earlier = |definition: &&&Definition| {
        let outwards =
            [definition.position].into_iter().chain(map.calls_to(definition.position).map(|call| call.position));
        outwards.filter(|position| position.file == view.file).last().is_some_and(|position| position.line <= line)
    };
    let current = *all.iter().rfind(is_earlier).or(all.first())?;
    Some((all, current))
}

/// What a definition says, in a few words.
pub fn summary(definition: &Definition) -> String {
    match &definition.kind {
        DefinitionKind::Label { offset, .. } => format!("label at offset {offset:#x}"),
        DefinitionKind::Variable { value: Some(value @ 0..10) } => format!("= {value}"),
        DefinitionKind::Variable { value: Some(value) } => format!("= {value} ({value:#x})"),
        DefinitionKind::Variable { value: None } => "depends on addresses or later symbols".into(),
        DefinitionKind::Macro { parameters } => format!("macro({})", parameters.join(", ")),
        DefinitionKind::Kernel { .. } => "kernel".into(),
    }
}

pub fn hover(view: &View<'_>, point: Point) -> Option<Value> {
    let (name, span) = name_at(view, point)?;
    let text = describe_name(view, name, point.line).or_else(|| describe_instruction(view, name, point.line))?;
    // Four backticks, as a quoted line may hold three.
    let contents = json!({ "kind": "markdown", "value": format!("````text\n{}\n````", text.trim_end()) });
    Some(json!({ "contents": contents, "range": range(point.line, view.document.text.line(point.line), span) }))
}

fn describe_name(view: &View<'_>, name: &str, line: u32) -> Option<String> {
    let (all, current) = definitions(view, name, line)?;
    let map = &view.analysis.assembly.map;
    let file = Path::new(&*map.files[current.position.file as usize].name).file_name()?.display();
    let written = String::from_utf8_lossy(map.line(current.position)).replace('`', "'");
    let mut text = format!("{name} {}\n{file}:{}: {}", summary(current), current.position.line, written.trim());
    let value = |definition: &&Definition| match definition.kind {
        DefinitionKind::Variable { value } => value,
        _ => None,
    };
    let values = BTreeSet::from_iter(all.iter().filter_map(value));
    if values.len() > 1 {
        let shown = Vec::from_iter(values.iter().take(VALUES_SHOWN).map(i64::to_string)).join(", ");
        text +=
            &format!("\nset {} times, to {shown}{}", all.len(), if values.len() > VALUES_SHOWN { ", ..." } else { "" });
    }
    Some(text)
}

/// The encoding of this very line, if it has one, and then every form.
fn describe_instruction(view: &View<'_>, name: &str, line: u32) -> Option<String> {
    let (target, assembly) = (view.target()?, &view.analysis.assembly);
    let forms = reference::instruction(&target, name).ok()?;
    let is_here = |position: Position| (position.file, position.line) == (view.file, line);
    let encoding = assembly.map.instructions.iter().find(|emitted| is_here(emitted.position)).and_then(|emitted| {
        let code = assembly.object.sections.get(emitted.section as usize)?.data.get(emitted.offset as usize..)?;
        let target = target.with_wave64(emitted.wave64);
        Some(reference::explain(&target, instruction::decode(&target, code).ok()?.bytes()) + "\n")
    });
    Some(encoding.unwrap_or_default() + &forms)
}

pub fn definition(view: &View<'_>, point: Point) -> Option<Value> {
    if let Some(file) = included_file(view, view.document.text.line(point.line)) {
        return Some(json!({ "uri": view.uri(file), "range": range(1, "", 0..0) }));
    }
    let (name, _) = name_at(view, point)?;
    let (file, line, name) = match numbered_label(view, name, point) {
        Some(line) => (view.file, line, &name[..name.len() - 1]),
        None => {
            definitions(view, name, point.line).map(|(_, found)| (found.position.file, found.position.line, name))?
        }
    };
    let text = String::from_utf8_lossy(view.analysis.assembly.map.files.get(file as usize)?.line(line));
    let is_whole = |&(start, _): &(usize, &str)| word_at(&text, start) == (start..start + name.len());
    let span = text.match_indices(name).find(is_whole).map_or(0..0, |(start, _)| start..start + name.len());
    Some(json!({ "uri": view.uri(file), "range": range(line, &text, span) }))
}

fn included_file(view: &View<'_>, line: &str) -> Option<u32> {
    let (directive, rest) = line.split_once('"')?;
    let name = rest.split_once('"').filter(|_| directive.trim().eq_ignore_ascii_case(".include"))?.0;
    let files = &view.analysis.assembly.map.files;
    let name = name.trim_start_matches("./");
    (1..files.len() as u32).find(|&file| Path::new(&*files[file as usize].name).ends_with(name))
}

/// The line of the `1:` that `1b` or `1f` means.
fn numbered_label(view: &View<'_>, name: &str, point: Point) -> Option<u32> {
    let (number, direction) = name.split_at(name.len() - 1);
    let text = &view.document.text;
    let defines =
        |&line: &u32| text.line(line).trim_start().strip_prefix(number).is_some_and(|rest| rest.starts_with(':'));
    match direction {
        _ if number.parse::<u64>().is_err() => None,
        "b" => (1..=point.line).rfind(defines),
        "f" => (point.line.checked_add(1)?..=text.line_count()).find(defines),
        _ => None,
    }
}
