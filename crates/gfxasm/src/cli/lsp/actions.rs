//! Quick fixes.

use super::problems::Remedy;
use super::workspace::View;
use crate::check::{fix_line, fix_source};
use serde_json::{Value, json};

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll";

/// An editor that cannot ask for edits later gets at most this many, as each takes a check of the whole file.
const MOST_EAGER: usize = 4;

/// The actions for the problems on some lines.
pub fn offer(view: &View<'_>, params: &Value, resolves_edits: bool) -> Value {
    let document = view.document;
    let line = |end| document.text.point(&params["range"][end]).map_or(0, |point| point.line);
    let lines = line("start")..=line("end");
    let wants = |kind: &str| {
        let only = params["context"]["only"].as_array();
        only.is_none_or(|only| only.iter().filter_map(Value::as_str).any(|wanted| kind.starts_with(wanted)))
    };
    let later = |line: Option<u32>| json!({ "uri": document.uri, "version": document.version, "line": line });
    let (mut replacements, mut insertions) = (Vec::new(), Vec::<Value>::new());
    for problem in document.problems.iter().filter(|problem| lines.contains(&problem.line) && wants(QUICK_FIX)) {
        let action = |title: String, key: &str, value: Value| json!({ "title": title, "kind": QUICK_FIX, "isPreferred": true, "diagnostics": [problem.shown], key: value });
        match &problem.remedy {
            Some(Remedy::Replace(text)) => {
                let edit = edit(view, json!({ "range": problem.shown["range"], "newText": text }));
                replacements.push(action(format!("Write {text}"), "edit", edit));
            }
            Some(Remedy::Insert(cure)) => match insertions
                .iter_mut()
                .find(|action| action["data"]["line"] == problem.line)
            {
                // One insertion cures all that its line lacks.
                Some(earlier) => earlier["title"] = "Insert the waits and nops that this line lacks".into(),
                None => {
                    insertions.push(action(format!("Insert {}", cure.join(", ")), "data", later(Some(problem.line))))
                }
            },
            None => {}
        }
    }
    let is_curable = document.problems.iter().any(|problem| matches!(problem.remedy, Some(Remedy::Insert(_))));
    let is_asked_for = !insertions.is_empty() || params["context"]["only"].is_array();
    if is_curable && is_asked_for && wants(FIX_ALL) {
        insertions.push(json!({ "title": "Insert every missing wait and nop", "kind": FIX_ALL, "data": later(None) }));
    }
    if !resolves_edits {
        insertions = insertions.into_iter().take(MOST_EAGER).filter_map(|action| resolve(view, action).ok()).collect();
    }
    replacements.into_iter().chain(insertions).collect()
}

/// Gives an insertion its edit, which is what `gfxasm fix` would do.
pub fn resolve(view: &View<'_>, mut action: Value) -> Result<Value, String> {
    let (document, analysis) = (view.document, view.analysis);
    if action["data"]["version"] != document.version || view.file != 0 {
        return Err("the file has changed since this fix was offered".into());
    }
    let (text, allowed) = (document.text.as_str(), view.checks().allowed);
    let fixed = match action["data"]["line"].as_u64() {
        Some(line) => fix_line(&analysis.assembly, &analysis.options, allowed, line as u32),
        None => fix_source(&document.name, text.as_bytes(), &analysis.options, allowed).map(|fixed| fixed.bytes),
    };
    let fixed = fixed.map_err(|errors| errors.first().map(ToString::to_string).unwrap_or_default())?;
    if fixed == text.as_bytes() {
        return Err(
            "nothing can be inserted here: it is inside another file, or a distance written as a number spans it"
                .into(),
        );
    }
    action["edit"] = edit(view, document.text.edit_to(&String::from_utf8_lossy(&fixed)));
    Ok(action)
}

fn edit(view: &View<'_>, edit: Value) -> Value {
    json!({ "changes": { &view.document.uri: [edit] } })
}
