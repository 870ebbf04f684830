//! LLVM 22's answers for a sample of the forms, kept so that the tests without LLVM cover every family.
//!
//! A row has a line, its words (`-` if it is refused), and LLVM's echo and listing where they differ from the line.

use crate::differential::{Verdict, ask_llvm, departure};
use crate::{bytes, cases, target, words};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/answers")
        .join(name.split(',').next().unwrap())
        .with_extension("tsv")
}

fn read(name: &str) -> Vec<Verdict> {
    let row = |row: &str| {
        let mut cells = row.split('\t');
        let (line, code) = (cells.next().unwrap(), cells.next().unwrap());
        let mut text = || cells.next().filter(|cell| !cell.is_empty()).unwrap_or(line).to_owned();
        let assembled = (code != "-").then(|| (text(), bytes(code)));
        Verdict { line: line.to_owned(), assembled, listed: Some(text()).filter(|text| text != "-" && code != "-") }
    };
    std::fs::read_to_string(path(name)).unwrap().lines().map(row).collect()
}

fn row(verdict: &Verdict) -> String {
    let Some((echo, code)) = &verdict.assembled else { return format!("{}\t-\n", verdict.line) };
    let cell = |text: &str| if text == verdict.line { String::new() } else { text.to_owned() };
    let listed = verdict.listed.as_deref().unwrap_or("-");
    format!("{}\t{}\t{}\t{}", verdict.line, words(code), cell(echo), cell(listed)).trim_end().to_owned() + "\n"
}

#[test]
fn the_kept_answers_hold() {
    for name in cases::TARGETS {
        let verdicts = read(name);
        let departures: Vec<String> = verdicts.iter().filter_map(|verdict| departure(&target(name), verdict)).collect();
        assert!(verdicts.len() > 100 && departures.is_empty(), "{name}\n{}", departures.join("\n"));
    }
}

/// With `GFXASM_BLESS=1` it first takes a new sample.
#[test]
#[ignore = "needs LLVM 22"]
fn the_kept_answers_are_those_of_llvm() {
    for name in cases::TARGETS {
        if std::env::var_os("GFXASM_BLESS").is_some() {
            let (target, mut random, mut seen) = (target(name), fastrand::Rng::with_seed(7), HashSet::new());
            let mut forms: Vec<_> = target.processor.forms().collect();
            random.shuffle(&mut forms);
            // One form for each way in which formats, modifiers and operand counts combine.
            forms.retain(|form| {
                let record = form.record();
                seen.insert((
                    record.encoding,
                    record.extension,
                    record.modifiers,
                    record.slots.length,
                    form.slots().last().map(|slot| slot.kind),
                ))
            });
            forms.sort_by_key(|form| form.spelling().text());
            let lines = forms
                .iter()
                .flat_map(|&form| [form; 2])
                .filter_map(|form| cases::line(&target, form, false, &mut random));
            let verdicts = ask_llvm(name, lines.collect());
            let rows = verdicts.iter().filter(|verdict| departure(&target, verdict).is_none()).map(row);
            std::fs::write(path(name), rows.collect::<String>()).unwrap();
        }
        let kept = read(name);
        let fresh = ask_llvm(name, kept.iter().map(|verdict| verdict.line.clone()).collect());
        kept.iter().zip(&fresh).for_each(|(kept, fresh)| assert_eq!(row(kept), row(fresh), "{name}"));
    }
}
