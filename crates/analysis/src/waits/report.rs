//! Puts missing and needless waits into words.

use super::limits::{Limits, name};
use super::order::Queue;
use super::{CALLER, Task, Unfinished, Waits};
use crate::class::*;
use crate::code::{Use, how};
use crate::finding::{Kind, Processors, Source, counted};
use crate::{Context, Finding, Insertion, Rule, Severity};
use gfxasm_isa::Counter;
use std::collections::HashMap;

const fn rule(id: &'static str, on: &'static str, source: Source, explanation: &'static str) -> Rule {
    Rule { id, kind: Kind::Wait, processors: Processors(on), source, explanation }
}

pub(super) static READ: Rule =
    rule("load-read", "all", Source::Both, "A register is read before a wait proves that its load has finished.");
pub(super) static OVERWRITE: Rule = rule(
    "load-overwrite",
    "all",
    Source::Both,
    "A register is written while a load that would overwrite it may be unfinished.",
);
pub(super) static ORDERED_OVERWRITE: Rule = rule(
    "load-overwrite-in-order",
    "all",
    Source::Llvm,
    "LLVM also waits between two LDS loads to one register, and on gfx11.5 between two samples, though the manuals have them finish in order.",
);
pub(super) static SOURCE: Rule = rule(
    "source-overwrite",
    "all",
    Source::Both,
    "The data or EXEC of an export or GDS instruction, or the data of a gfx6 store, is overwritten before `expcnt` shows that it was read.",
);
pub(super) static REPLAY: Rule = rule(
    "replay-overwrite",
    "gfx125",
    Source::Llvm,
    "A register that a memory instruction reads is overwritten before `xcnt` shows that it will not be replayed.",
);
pub(super) static LDS_TRANSFER: Rule = rule(
    "lds-transfer",
    "all",
    Source::Both,
    "LDS is read while every load into it may be unfinished; addresses are not compared.",
);
pub(super) static AT_BARRIER: Rule = rule(
    "barrier-lds",
    "all",
    Source::Llvm,
    "A barrier comes before a write to LDS has finished, so other waves may not see it.",
);
pub(super) static AT_ENTRY: Rule = rule(
    "callee-entry",
    "all",
    Source::Llvm,
    "By LLVM's calling convention a function waits for its caller's loads before it uses a register.",
);
pub(super) static AT_RETURN: Rule = rule(
    "callee-return",
    "all",
    Source::Llvm,
    "By the same convention it waits for its loads, and whatever shares their counters, before it returns.",
);
static NEEDLESS: Rule = Rule {
    kind: Kind::Needless,
    ..rule(
        "needless-wait",
        "all",
        Source::Format,
        "No register, barrier, atomic or earlier store needs all of this wait.",
    )
};
pub(crate) static RULES: [&Rule; 10] = [
    &READ,
    &OVERWRITE,
    &ORDERED_OVERWRITE,
    &SOURCE,
    &REPLAY,
    &LDS_TRANSFER,
    &AT_BARRIER,
    &AT_ENTRY,
    &AT_RETURN,
    &NEEDLESS,
];

/// How far back a message looks for the wait that is there.
const LOOK_BACK: usize = 256;

pub(super) struct Conflict {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub first: Unfinished,
    pub second: u32,
    pub used: Use,
    pub needed: Limits,
}

fn list(context: &Context<'_>, limits: Limits) -> String {
    let parts: Vec<_> =
        limits.iter().map(|(counter, limit)| format!("{}({limit})", name(context.target, counter))).collect();
    parts.join(" ")
}

impl Conflict {
    /// The last wait on the counter between the two, if they lie in that order in the text.
    fn there(&self, context: &Context<'_>) -> String {
        let counter = self.first.counter;
        let between = context.code.ops.get(self.first.op as usize + 1..self.second as usize);
        let Some(between) = between.filter(|ops| ops.len() <= LOOK_BACK && !ops.iter().any(|op| op.is(TRANSFER)))
        else {
            return "on some path no wait covers it".to_owned();
        };
        match between.iter().rev().find_map(|op| Limits::decode(context.target, op).get(counter)) {
            None => format!("nothing waits for {}", name(context.target, counter)),
            Some(limit) => {
                let why = match self.first.queue {
                    Queue::Unordered => "it can finish out of order".to_owned(),
                    _ => format!("its queue has only {}", counted(self.first.later, "later operation")),
                };
                format!("{} is not enough: {why}", list(context, Limits::of(counter, limit)))
            }
        }
    }

    fn message(&self, context: &Context<'_>) -> String {
        let second = context.code.ops[self.second as usize].mnemonic;
        let (needed, registers) = (list(context, self.needed), self.first.span.shared_with(self.used.span));
        let verb = if self.used.is(how::READ) && self.first.task != Task::Read { "reads" } else { "overwrites" };
        if self.first.op == CALLER && self.used.is(how::HANDED_OVER) {
            return format!(
                "{second} returns while the caller's memory instructions may be unfinished; LLVM's calling convention needs {needed} first"
            );
        }
        if self.first.op == CALLER {
            return format!(
                "{second} {verb} {registers}, which the caller's memory instructions may still use; LLVM's calling convention needs {needed} first"
            );
        }
        let first = context.code.ops[self.first.op as usize].mnemonic;
        let problem = match self.first.task {
            _ if self.used.is(how::HANDED_OVER) => format!("returns while {first} may be unfinished"),
            Task::Read => format!("{verb} {registers} while {first} may still read it"),
            Task::Write => format!("{verb} {registers} while {first} may still write it"),
            Task::Access => format!("comes while {first} may be unfinished, so other waves may not see what it writes"),
            Task::FillLds => format!("reads LDS while {first} may not have filled any of it"),
        };
        let needs = match std::ptr::eq(self.rule, &ORDERED_OVERWRITE) {
            true => "the manuals have the two finish in order, but LLVM asks for",
            false => "it needs",
        };
        format!("{second} {problem}; {needs} {needed}, and {}", self.there(context))
    }
}

pub(super) fn conflicts(context: &Context<'_>, conflicts: &[Conflict], findings: &mut Vec<Finding>) {
    let offset = |index: u32| context.code.ops.get(index as usize).map(|op| op.offset);
    for conflict in conflicts {
        let finding = Finding::new(
            conflict.rule,
            conflict.severity,
            offset(conflict.second).unwrap_or(0),
            conflict.message(context),
        );
        findings.push(Finding {
            cause: offset(conflict.first.op),
            ..finding.cured_by(Insertion { limits: conflict.needed, ..Insertion::default() })
        });
    }
}

pub(super) fn needless_waits(context: &Context<'_>, demands: &HashMap<u32, Limits>, findings: &mut Vec<Finding>) {
    let indexes = context.graph.blocks.iter().filter(|block| block.reachable).flat_map(|block| block.ops.clone());
    for (index, op) in indexes.map(|index| (index, &context.code.ops[index])) {
        if !op.is(WAITCNT) || op.waits == Waits::Idle {
            continue;
        }
        let written = Limits::decode(context.target, op);
        let demanded = demands.get(&(index as u32)).copied().unwrap_or_default();
        let mut enough = Limits::default();
        for (counter, limit) in written.iter() {
            // These cover a caller's stores, or also end hazards, which no trial follows.
            let is_kept = context.is_callee && counter == Counter::Store
                || context.target.processor.generation() == "gfx10" && limit == 0
                || context.target.processor.generation() == "gfx115" && counter == Counter::Export;
            let demand = if is_kept { Some(limit) } else { demanded.get(counter) };
            demand.inspect(|&demand| enough.set(counter, demand.max(limit)));
        }
        if enough != written {
            let message = match enough.lines(context.target).join("`, `") {
                lines if lines.is_empty() => {
                    format!("no register or barrier needs this wait for {}", list(context, written))
                }
                lines => format!("this waits for {}; `{lines}` would do", list(context, written)),
            };
            findings.push(Finding::new(&NEEDLESS, Severity::Note, op.offset, message));
        }
    }
}
