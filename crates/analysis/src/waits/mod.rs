//! Finds registers that are used while a memory operation on them may be unfinished.

mod limits;
mod order;
mod report;

pub(crate) use limits::{Limits, Waits};
pub(crate) use report::RULES;

use crate::class::*;
use crate::code::{Op, Use, WHOLE, how};
use crate::dataflow::{self, Pass};
use crate::graph::{Block, Exit};
use crate::registers::{RegisterSet, Span, bank};
use crate::{Context, Finding, Rule, Severity};
use gfxasm_isa::{Counter, Feature};
use order::{Overwrite, Queue};
use report::Conflict;
use std::collections::HashMap;

/// Stands for the caller in [`Unfinished::op`].
const CALLER: u32 = u32::MAX;
/// Past this many trials at a join, the incoming ones take their waits to be needed.
const MOST_TRIALS: usize = 256;

/// What an unfinished operation still has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Write,
    Read,
    /// Put the first data in LDS.
    FillLds,
    /// Touch memory. Tracked only for returns, barriers, and to learn which waits are needless.
    Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Unfinished {
    op: u32,
    span: Span,
    halves: u8,
    task: Task,
    counter: Counter,
    queue: Queue,
    /// The fewest later operations in its queue, on any path.
    later: u8,
    /// It has had its one warning.
    warned: bool,
    /// The classes of `op` that decide how it may be overwritten or retired.
    flavour: u8,
}

/// An operation that lives on as if the wait that retired it were not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Trial {
    unfinished: Unfinished,
    wait: u32,
    /// The highest count with which that wait would have retired it.
    enough: u8,
}

#[derive(Clone, Debug, Default)]
struct State {
    unfinished: Vec<Unfinished>,
    trials: Vec<Trial>,
    /// Something may have been put in LDS, so that a read need not concern an unfinished transfer.
    lds_filled: bool,
}

struct Counters<'a> {
    context: &'a Context<'a>,
    capacities: [u8; Counter::ALL.len()],
    /// At least the registers of the current state's unfinished operations.
    busy: RegisterSet,
    /// For each wait, what later instructions need of it.
    demands: HashMap<u32, Limits>,
}

pub(crate) fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let capacities = std::array::from_fn(|index| limits::capacity(context.target, Counter::ALL[index]));
    let mut pass = Counters { context, capacities, busy: RegisterSet::default(), demands: HashMap::new() };
    let entry = State { unfinished: pass.left_by_caller(), trials: Vec::new(), lds_filled: context.is_callee };
    let conflicts = dataflow::solve(&mut pass, context.graph, entry);
    report::conflicts(context, &conflicts, findings);
    if context.options.needless {
        report::needless_waits(context, &pass.demands, findings);
    }
}

impl Unfinished {
    #[inline]
    fn is_retired_by(&self, limits: &Limits) -> bool {
        limits.get(self.counter).is_some_and(|limit| limit <= self.later)
    }

    fn covers(&self, other: &Self) -> bool {
        let what = |one: &Self| (one.span, one.halves, one.task, one.counter, one.queue, one.flavour);
        what(self) == what(other) && self.later <= other.later && (other.warned || !self.warned)
    }
}

fn is_drained_by_callee(counter: Counter) -> bool {
    !matches!(counter, Counter::Store | Counter::Async | Counter::Tensor | Counter::Translation)
}

/// Bits of [`Unfinished::flavour`].
const STORING: u8 = 1;
const CHANGES_MEMORY: u8 = 1 << 4;

fn flavour(op: &Op) -> u8 {
    let loads = op.counters.contains(Counter::Load) || op.is(SMEM);
    (u8::from(!loads) * STORING)
        | u8::from(op.is(SAMPLE)) << 1
        | u8::from(op.is(BVH)) << 2
        | u8::from(op.is(DS)) << 3
        | (u8::from(op.is(STORE | ATOMIC | CACHE | FILLS_LDS)) * CHANGES_MEMORY)
}

impl Pass for Counters<'_> {
    type State = State;
    type Found = Conflict;

    fn run(&mut self, block: &Block, state: &mut State, found: &mut Vec<Conflict>) {
        let code = self.context.code;
        self.recount(state);
        for (op, index) in code.ops[block.ops.clone()].iter().zip(block.ops.start as u32..) {
            if op.waits != Waits::None {
                self.wait(Some(index), Limits::decode(self.context.target, op), state);
            }

            let uses = code.uses(op);
            if op.counters.contains(Counter::Translation) && op.is(VMEM) {
                // Its results arrive only after it and all before it have been translated.
                let is_overwritten = |one: &&Unfinished| {
                    one.counter == Counter::Translation
                        && uses.iter().any(|used| used.is(how::WRITE) && used.span.overlaps(one.span))
                };
                if let Some(later) = state.unfinished.iter().filter(is_overwritten).map(|one| one.later).min() {
                    self.wait(None, Limits::of(Counter::Translation, later), state);
                }
            }
            if !state.unfinished.is_empty()
                && (op.is(BARRIER)
                    || op.is(DS) && !state.lds_filled
                    || uses.iter().any(|used| self.busy.overlaps(used.span)))
            {
                self.test(index, uses, state, found);
            }
            if !state.trials.is_empty() {
                self.test_trials(op, uses, state);
            }
            if !op.counters.is_empty() {
                self.issue(index, op, state);
            }
        }
        if block.exit == Exit::Return {
            let everything = [Span::SGPRS, Span::VECTORS].map(|span| Use::new(span, how::HANDED_OVER));
            self.test(block.ops.end as u32 - 1, &everything, state, found);
        }
        if block.exit != Exit::Ordinary {
            std::mem::take(&mut state.trials).iter().for_each(|trial| self.demand(trial));
        }
        if block.calls_out() {
            *state = State { lds_filled: true, ..State::default() };
        }
    }

    fn join(&mut self, state: &mut State, other: &State) -> bool {
        let mut changed = other.lds_filled && !std::mem::replace(&mut state.lds_filled, true);
        changed |= dataflow::merge(&mut state.unfinished, &other.unfinished, |one| one.span, Unfinished::covers);
        let covers = |a: &Trial, b: &Trial| a.enough <= b.enough && a.unfinished.covers(&b.unfinished);
        if state.trials.len() + other.trials.len() > MOST_TRIALS {
            other.trials.iter().for_each(|trial| self.demand(trial));
            return changed;
        }
        changed | dataflow::merge(&mut state.trials, &other.trials, |trial| (trial.wait, trial.unfinished.span), covers)
    }
}

impl Counters<'_> {
    /// A caller need not wait for its loads before a call.
    fn left_by_caller(&self) -> Vec<Unfinished> {
        let has = |feature| self.context.target.has(feature);
        let graphics = !has(Feature::Gfx125);
        let kinds = [
            (true, Counter::Load, Span::VECTORS, Task::Write),
            (true, Counter::Lds, Span::VECTORS, Task::Write),
            (true, if has(Feature::Gfx12) { Counter::Scalar } else { Counter::Lds }, Span::SGPRS, Task::Write),
            (graphics && has(Feature::Gfx12), Counter::Sample, Span::VECTORS, Task::Write),
            (graphics && has(Feature::Gfx12), Counter::Bvh, Span::VECTORS, Task::Write),
            (graphics && !has(Feature::Gfx940), Counter::Export, Span::VECTORS, Task::Read),
        ];
        let (op, halves, queue) = (CALLER, WHOLE, Queue::Unordered);
        (kinds.into_iter().filter(|kind| kind.0 && self.context.is_callee))
            .map(|(_, counter, span, task)| Unfinished {
                op,
                span,
                halves,
                task,
                counter,
                queue,
                later: 0,
                warned: false,
                flavour: u8::MAX,
            })
            .collect()
    }

    fn recount(&mut self, state: &State) {
        self.busy = RegisterSet::default();
        state.unfinished.iter().for_each(|one| self.busy.insert(one.span));
    }

    fn wait(&mut self, index: Option<u32>, mut limits: Limits, state: &mut State) {
        let mut implied = None;
        if self.context.target.has(Feature::Gfx125) {
            implied = translations_implied(&limits, state);
            implied.inspect(|&limit| limits.set(Counter::Translation, limit));
        }
        state.trials.retain(|trial| !trial.unfinished.is_retired_by(&limits) || Some(trial.wait) == index);
        let tries = index.filter(|_| self.context.options.needless);
        let before = state.unfinished.len();
        state.unfinished.retain(|one| {
            let retired = one.is_retired_by(&limits);
            state.lds_filled |= retired && one.task == Task::FillLds;
            if let Some(wait) = tries.filter(|_| retired) {
                match one.counter == Counter::Translation && implied.is_some() {
                    true => self.demands.entry(wait).or_default().tighten(limits),
                    false => state.trials.push(Trial { unfinished: *one, wait, enough: one.later }),
                }
            }
            !retired
        });
        if state.unfinished.len() != before {
            self.recount(state);
        }
    }

    fn issue(&mut self, index: u32, op: &Op, state: &mut State) {
        state.lds_filled |= op.is(DS | FLAT) && op.is(STORE | ATOMIC);
        let is_first_fill =
            op.is(FILLS_LDS) && !state.lds_filled && state.unfinished.iter().all(|one| one.task != Task::FillLds);
        for counter in op.counters.iter() {
            let Some(queue) = order::queue(self.context, op, counter) else { continue };
            let capacity = self.capacities[counter as usize];
            let advance = |one: &mut Unfinished| {
                one.later += u8::from(one.counter == counter && one.queue == queue && queue != Queue::Unordered);
                // Address translation finishes for one kind of memory before it starts for the other.
                one.counter != counter
                    || one.later < capacity && (counter != Counter::Translation || one.queue == queue)
            };
            state.unfinished.retain_mut(|one| {
                let stays = advance(one);
                state.lds_filled |= !stays && one.task == Task::FillLds;
                stays
            });
            state.trials.retain_mut(|trial| advance(&mut trial.unfinished));

            let reads_late = counter == Counter::Translation || counter == Counter::Export && !op.is(PARAMETER_LOAD);
            let mut push = |span: Span, halves: u8, task: Task| {
                let one = Unfinished {
                    op: index,
                    span,
                    halves,
                    task,
                    counter,
                    queue,
                    later: 0,
                    warned: false,
                    flavour: flavour(op),
                };
                if span == Span::NONE || self.busy.overlaps(span) {
                    state.unfinished.retain(|older| !one.covers(older));
                }
                self.busy.insert(span);
                state.unfinished.push(one);
            };
            for used in self.context.code.uses(op) {
                let is_held = match counter {
                    Counter::Translation => used.is(how::READ),
                    _ if op.is(VMEM) => used.is(how::DATA),
                    _ => used.is(how::READ) && used.bank & (bank::VECTOR | bank::EXEC) != 0,
                };
                if reads_late && is_held {
                    push(used.span, WHOLE, Task::Read);
                } else if !reads_late && used.is(how::WRITE) {
                    push(used.span, used.halves, Task::Write);
                }
            }
            if is_first_fill && !reads_late {
                push(Span::NONE, WHOLE, Task::FillLds);
            }
            if (self.context.options.needless || self.context.is_callee || op.is(DS) && op.is(STORE | ATOMIC))
                && !reads_late
            {
                push(Span::NONE, WHOLE, Task::Access);
            }
        }
    }

    /// The rule that `op` breaks by this use of a register that `one` overlaps.
    fn judge(&self, one: &Unfinished, op: &Op, used: &Use) -> Option<(&'static Rule, Severity)> {
        let target = self.context.target;
        let error = |rule| Some((rule, Severity::Error));
        if one.task == Task::Read && (!used.is(how::WRITE) || one.counter == Counter::Translation && op.is(VMEM)) {
            return None;
        }
        if one.op == CALLER {
            return Some((&report::AT_ENTRY, Severity::Warning));
        }
        if one.task == Task::Read {
            let switches = op.is(SMEM) && one.counter == Counter::Translation && one.queue != Queue::Unordered;
            return if switches {
                None
            } else {
                error(if one.counter == Counter::Export { &report::SOURCE } else { &report::REPLAY })
            };
        }
        if used.is(how::HANDED_OVER) {
            return Some((&report::AT_RETURN, Severity::Warning));
        }
        // Before gfx12 a write to one half goes through the whole register.
        if one.halves & used.halves == 0 && (target.has(Feature::Gfx12) || !used.is(how::WRITE)) {
            return None;
        }
        if used.is(how::READ) {
            return error(&report::READ);
        }
        match order::overwrites_in_order(self.context, &self.context.code.ops[one.op as usize], op, one.counter) {
            Overwrite::Safe => None,
            Overwrite::Disputed => Some((&report::ORDERED_OVERWRITE, Severity::Warning)),
            Overwrite::Unsafe => error(&report::OVERWRITE),
        }
    }

    /// The rule that `op` breaks just by coming before `one` has finished.
    fn judge_order(&self, one: &Unfinished, op: &Op, returns: bool, lds_filled: bool) -> Option<&'static Rule> {
        match one.task {
            Task::FillLds if !lds_filled && op.is(DS) && op.is(LOAD) => Some(&report::LDS_TRANSFER),
            Task::Access if op.is(BARRIER) && one.queue == Queue::Lds && one.flavour & CHANGES_MEMORY != 0 => {
                Some(&report::AT_BARRIER)
            }
            Task::Access if self.context.code.ops[one.op as usize].is(CACHE) => None,
            _ => (returns && is_drained_by_callee(one.counter)).then_some(&report::AT_RETURN),
        }
    }

    /// Reports one finding for all that the instruction needs, and goes on as if an error had been cured.
    fn test(&mut self, index: u32, uses: &[Use], state: &mut State, found: &mut Vec<Conflict>) {
        let op = &self.context.code.ops[index as usize];
        let returns = uses.first().is_some_and(|used| used.is(how::HANDED_OVER));
        let whole = Use::new(Span::NONE, if returns { how::HANDED_OVER } else { 0 });
        let mut worst: Option<Conflict> = None;
        let mut needed = [Limits::default(); 2];
        for one in &mut state.unfinished {
            let without_register =
                self.judge_order(one, op, returns, state.lds_filled).map(|rule| ((rule, Severity::Warning), whole));
            let overlapping = uses.iter().filter(|used| used.span.overlaps(one.span));
            let broken =
                overlapping.filter_map(|used| Some((self.judge(one, op, used)?, *used))).chain(without_register);
            let Some(((rule, severity), used)) =
                broken.min_by_key(|((_, severity), used)| (*severity, !used.is(how::READ)))
            else {
                continue;
            };
            if self.context.allows(op.offset, rule) || severity == Severity::Warning && one.warned {
                continue;
            }
            needed[usize::from(severity == Severity::Warning)].set(one.counter, one.later);
            if worst.as_ref().is_none_or(|known| (severity, one.later) < (known.severity, known.first.later)) {
                worst = Some(Conflict { rule, severity, first: *one, second: index, used, needed: Limits::default() });
            }
        }
        let Some(mut conflict) = worst else { return };
        let [mut limits, doubtful] = needed;
        if self.context.options.curing || conflict.severity == Severity::Warning {
            limits.tighten(doubtful);
        }
        conflict.needed = limits;
        if self.context.options.curing || conflict.severity == Severity::Error {
            self.wait(None, limits, state);
        } else {
            // The same wait would cure these, so they are one cause.
            state.unfinished.iter_mut().for_each(|one| one.warned |= one.is_retired_by(&limits) || one.op == CALLER);
        }
        found.push(conflict);
    }

    fn test_trials(&mut self, op: &Op, uses: &[Use], state: &mut State) {
        let synchronises = op.is(BARRIER | CACHE | ATOMIC | MESSAGE | GDS)
            || op.is(END) && self.context.code.classes & (GDS | SCALAR_STORE) != 0;
        state.trials.retain(|trial| {
            let one = &trial.unfinished;
            let stored = one.flavour & CHANGES_MEMORY != 0;
            let needed = match one.task {
                Task::FillLds => synchronises || op.is(DS | FLAT),
                Task::Access => {
                    synchronises || op.is(LOAD | STORE) && (stored || op.is(STORE) && one.queue == Queue::Unordered)
                }
                Task::Read | Task::Write => {
                    uses.iter().any(|used| used.span.overlaps(one.span) && self.judge(one, op, used).is_some())
                }
            };
            if needed {
                self.demand(trial);
            }
            !needed
        });
    }

    fn demand(&mut self, trial: &Trial) {
        self.demands.entry(trial.wait).or_default().set(trial.unfinished.counter, trial.enough);
    }
}

/// An operation that has finished has also had its addresses translated.
fn translations_implied(limits: &Limits, state: &State) -> Option<u8> {
    let translating = || state.unfinished.iter().filter(|one| one.counter == Counter::Translation);
    let (scalar, stores) =
        (translating().any(|one| one.queue == Queue::Unordered), translating().any(|one| one.flavour & STORING != 0));
    let loads = translating().any(|one| one.queue != Queue::Unordered && one.flavour & STORING == 0);
    let empties = |counter| limits.get(counter) == Some(0);
    match (scalar, loads, stores) {
        (true, false, false) => empties(Counter::Scalar).then_some(0),
        (false, true, false) => limits.get(Counter::Load),
        (false, false, true) => empties(Counter::Store).then_some(0),
        _ => None,
    }
}
