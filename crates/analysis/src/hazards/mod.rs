//! Finds instructions that come too soon after another, by carrying recent first sides along every path.

mod clauses;
mod gcn;
mod matrix;
mod neighbours;
mod rdna;
mod report;
mod rule;
mod table;
mod zero_flag;

pub(crate) use table::Table;

use crate::class::*;
use crate::code::{Code, Op, Use, how};
use crate::dataflow::{self, Pass};
use crate::graph::{Block, Exit};
use crate::registers::{Span, VCC, bank};
use crate::{Context, Finding, Rule, Severity};
use gfxasm_isa::set_bits;
use report::Violation;
use rule::{Need, Pair, Remedy, Unit};
use table::{Arming, FAR, Roles};

const WHOLE_VCC: Span = Span::new(VCC, 2);

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    table::all()
        .map(|hazard| &hazard.rule)
        .chain(clauses::RULES)
        .chain(neighbours::RULES)
        .chain([&zero_flag::RULE, &report::NEEDLESS_NOP])
}

/// An instruction that is the first side of some rules, and how far back it lies on the shortest path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pending {
    pub rules: u64,
    op: u32,
    /// If not 0, this entry tries out life without the `s_nop` before this index.
    without: u32,
    pub span: Span,
    /// For a paired rule, what the earlier of its first instructions wrote.
    pub partner: Span,
    halves: u8,
    states: u8,
    pub valus: u8,
    pub transcendentals: u8,
    pub passed: u8,
    /// Like `states`, if each MFMA also waits for the passes of the one before it.
    pub stalled: u8,
    /// The value of `stalled` at which the next MFMA can start.
    matrix_free: u8,
    /// The wait states after which its matrix instruction has surely finished.
    lifetime: u8,
    /// A SALU has since written all its registers.
    rewritten: bool,
    /// It has had its one warning.
    warned: bool,
}

#[derive(Clone, Debug, Default)]
struct State {
    window: Vec<Pending>,
    /// See [`Arming`].
    armed: u128,
}

struct Hazards<'a> {
    context: &'a Context<'a>,
    code: &'a Code,
    table: &'a Table,
    possible: u64,
    /// For each `s_nop`, the wait states that something needs of it. Empty unless needless ones are wanted.
    demands: Vec<u8>,
    /// The current instruction's uses, with those that only this pass knows.
    uses: Vec<Use>,
}

pub(crate) fn check(context: &Context<'_>, table: &Table, findings: &mut Vec<Finding>) {
    let code = context.code;
    let demands = vec![0; if context.options.needless { code.ops.len() } else { 0 }];
    let mut pass = Hazards { context, code, table, possible: table.possible(code.classes), demands, uses: Vec::new() };
    if pass.possible != 0 {
        let armed = if table.arming == Arming::Pairs && context.is_callee { u128::MAX } else { 0 };
        let violations = dataflow::solve(&mut pass, context.graph, State { window: Vec::new(), armed });
        report::violations(context, violations, findings);
    }
    clauses::check(context, &mut pass.demands, findings);
    neighbours::check(context, &mut pass.demands, findings);
    zero_flag::check(context, findings);
    report::needless_nops(context, &pass.demands, findings);
}

impl Pass for Hazards<'_> {
    type State = State;
    type Found = Violation;

    fn run(&mut self, block: &Block, state: &mut State, found: &mut Vec<Violation>) {
        let hands_over = block.calls_out() || matches!(block.exit, Exit::Return | Exit::TailCall);
        for index in block.ops.clone() {
            self.step(index as u32, hands_over && index + 1 == block.ops.end, state, found);
        }
        if block.calls_out() || block.successors().next().is_none() {
            self.report_lingering(block, state, found);
            state.window.clear();
            state.armed = if self.table.arming == Arming::Pairs { u128::MAX } else { 0 };
        }
    }

    fn join(&mut self, state: &mut State, other: &State) -> bool {
        let armed = state.armed;
        state.armed |= other.armed;
        let (ops, table) = (&self.code.ops, self.table);
        let covers = |a: &Pending, b: &Pending| {
            // Rules that wait states do not end could pile up without bound, so like entries stand for each other.
            let alike = a.op == b.op
                || b.rules & table.in_states == 0 && ops[a.op as usize].passes == ops[b.op as usize].passes;
            let nearer = a.states <= b.states && a.valus <= b.valus && a.transcendentals <= b.transcendentals;
            let passed = if b.rules & table.needs_one != 0 { a.passed == b.passed } else { a.passed <= b.passed };
            b.rules & !a.rules == 0
                && a.partner == b.partner
                && (b.rewritten || !a.rewritten)
                && a.stalled <= b.stalled
                && b.halves & !a.halves == 0
                && nearer
                && passed
                && a.without == b.without
                && (b.warned || !a.warned)
                && alike
        };
        dataflow::merge(&mut state.window, &other.window, |pending| pending.span, covers) || armed != state.armed
    }
}

impl Hazards<'_> {
    #[inline]
    fn step(&mut self, index: u32, hands_over: bool, state: &mut State, found: &mut Vec<Violation>) {
        let op = &self.code.ops[index as usize];
        let mut class = op.class;
        let mut extended = std::mem::take(&mut self.uses);
        let mut uses = self.code.uses(op);
        if self.table.arming != Arming::None {
            extended.clear();
            extended.extend_from_slice(uses);
            class |= self.arm(op, &mut extended, &mut state.armed);
            if hands_over && self.table.arming == Arming::Pairs {
                extended.extend([Span::SGPRS, WHOLE_VCC].map(|span| Use::new(span, how::HANDED_OVER)));
            }
            uses = &extended;
        }
        let roles = self.table.roles(class);
        if !state.window.is_empty() {
            if state.window.iter().any(|pending| pending.rules & roles.closes != 0) {
                self.test(index, uses, roles.closes, state, found);
            }
            if op.is(NOP) && !self.demands.is_empty() {
                self.pass_nop(index, state);
            } else {
                if op.is(SALU) && op.is(WRITES_SGPR) {
                    let is_written =
                        |span: Span| uses.iter().any(|used| used.is(how::WRITE) && used.span.shared_with(span) == span);
                    state
                        .window
                        .iter_mut()
                        .filter(|pending| pending.span != Span::NONE)
                        .for_each(|pending| pending.rewritten |= is_written(pending.span));
                } else if op.is(MFMA) {
                    for pending in state.window.iter_mut().filter(|pending| pending.matrix_free != 0) {
                        pending.stalled = pending.stalled.max(pending.matrix_free);
                        pending.matrix_free = (pending.stalled + op.passes).min(FAR);
                    }
                }
                self.advance(class, op.states, roles, state);
            }
        }
        self.open(index, uses, roles.opens & self.possible, state);
        self.uses = extended;
    }

    /// Marks the writes to armed registers, and returns the classes that depend on what is armed.
    fn arm(&self, op: &Op, uses: &mut [Use], armed: &mut u128) -> Class {
        const LOW_OF_PAIR: u128 = u128::MAX / 3;
        let mut class = 0;
        let masks = self.table.arming == Arming::Masks;
        // gfx12 keeps one record for both halves of VCC, which each write replaces.
        uses.iter_mut().filter(|used| !masks && used.bank == bank::VCC).for_each(|used| used.span = WHOLE_VCC);
        for used in uses.iter().filter(|used| used.bank & bank::MASKS != 0 && used.is(how::READ)) {
            let bits = used.span.scalar_bits();
            if !masks && op.is(VALU) {
                *armed |= ((bits | bits >> 1) & LOW_OF_PAIR) * 3;
            } else if !masks && op.is(SCALAR_UNIT) && *armed & bits != 0 {
                class |= if used.bank == bank::VCC { READS_ARMED_VCC } else { READS_ARMED_SGPR };
            }
        }
        for used in uses.iter_mut().filter(|used| used.bank & bank::MASKS != 0 && used.is(how::WRITE)) {
            if *armed & used.span.scalar_bits() != 0 {
                used.how |= how::ARMED_WRITE;
            }
            if masks {
                *armed &= !used.span.scalar_bits();
            }
        }
        if masks {
            uses.iter().filter(|used| used.is(how::LANE_MASK)).for_each(|used| *armed |= used.span.scalar_bits());
        }
        class
    }

    #[inline]
    fn advance(&self, class: Class, states: u8, roles: Roles, state: &mut State) {
        let is = |wanted: Class| u8::from(class & wanted != 0);
        let (valus, transcendentals, passed) = (is(VALU), is(TRANS), is(self.table.counts));
        state.window.retain_mut(|pending| {
            pending.states = pending.states.saturating_add(states).min(FAR);
            pending.stalled =
                if pending.matrix_free == 0 { 0 } else { pending.stalled.saturating_add(states).min(FAR) };
            pending.valus = (pending.valus + valus).min(FAR);
            pending.transcendentals = (pending.transcendentals + transcendentals).min(2);
            pending.passed = (pending.passed + passed).min(10);
            let [by_states, by_valus] = &self.table.alive;
            pending.rules &=
                !roles.clears & by_states[usize::from(pending.states)] & by_valus[usize::from(pending.valus)];
            if pending.rules & self.table.in_states == 0 {
                pending.states = 0;
            }
            pending.rules != 0 && pending.states < pending.lifetime
        });
    }

    /// Passes an `s_nop`, and adds a copy of each entry that does not.
    fn pass_nop(&self, index: u32, state: &mut State) {
        let real = state.window.iter().filter(|pending| pending.without == 0);
        let trial =
            |pending: &Pending| Pending { rules: pending.rules & self.table.in_states, without: index + 1, ..*pending };
        let trials: Vec<Pending> = real.map(trial).filter(|pending| pending.rules != 0).collect();
        self.advance(NOP, self.code.ops[index as usize].states, Roles::default(), state);
        state.window.extend(trials);
    }

    #[inline]
    fn open(&self, op: u32, uses: &[Use], opens: u64, state: &mut State) {
        if opens == 0 {
            return;
        }
        let first = &self.code.ops[op as usize];
        let matrix_free = if first.is(MFMA) { first.passes - 1 } else { 0 };
        let lifetime = if first.is(MFMA) && !first.is(DGEMM) { first.passes + 4 } else { u8::MAX };
        let mut push = |span: Span, halves: u8, rules: u64| {
            let new = Pending { rules, op, span, halves, matrix_free, lifetime, ..Pending::default() };
            let replaced = if span == WHOLE_VCC && self.table.arming == Arming::Pairs {
                u64::MAX
            } else {
                rules & !self.table.in_states
            };
            if replaced != 0 {
                let older = state.window.iter_mut().filter(|older| older.span == span && older.halves & !halves == 0);
                older.for_each(|older| older.rules &= !replaced);
            }
            if rules & self.table.paired.0 != 0 {
                self.pair_up(new, &mut state.window);
            }
            state.window.push(new);
        };
        if opens & self.table.without_register != 0 {
            push(Span::NONE, 0, opens & self.table.without_register);
        }
        for used in uses {
            match opens & self.table.roles_of_use(used).opens {
                0 => {}
                rules => push(used.span, used.halves, rules),
            }
        }
    }

    /// Adds an entry for each earlier write that makes a pair with `late`. A pair is made on one path, so that a join
    /// cannot match writes from two.
    fn pair_up(&self, late: Pending, window: &mut Vec<Pending>) {
        let (rule, most_between) = self.table.paired;
        for at in 0..window.len() {
            let early = &mut window[at];
            if early.span.overlaps(late.span) || early.partner.overlaps(late.span) {
                early.rules &= !rule;
            } else if early.rules & rule != 0
                && early.partner == Span::NONE
                && early.passed > 0
                && early.valus <= most_between + 1
            {
                let partner = early.span;
                window.push(Pending { rules: rule, partner, passed: 1, ..late });
            }
        }
    }

    /// Reports what the instruction at `index` breaks, worst first. The state goes on as if each error had been cured,
    /// so that one cause gives one finding.
    fn test(&mut self, index: u32, uses: &[Use], closes: u64, state: &mut State, found: &mut Vec<Violation>) {
        let (mut padding, mut warned) = (0, false);
        while let Some((at, mut violation)) = self.worst(index, uses, closes, warned, state) {
            if violation.severity == Severity::Error || self.context.options.curing {
                let (class, count) = match (violation.hazard.remedy, violation.hazard.unit) {
                    (Remedy::Padding, Unit::Valus) => (VALU | V_NOP, violation.missing()),
                    (Remedy::Padding, _) => (SOPP | NOP, violation.missing()),
                    (Remedy::Dependency(fields), _) => (SOPP | crate::classify::dependency_class(fields), 1),
                    (Remedy::IdleValu, _) => (VALU, 1),
                    (Remedy::Line(_, class), _) => (class, 1),
                };
                (0..count).for_each(|_| self.advance(class, 1, self.table.roles(class), state));
                if matches!(violation.hazard.remedy, Remedy::Padding) {
                    violation.already_added = padding;
                    padding += count;
                }
            } else {
                state.window[at].warned = true;
            }
            warned |= !self.context.options.curing;
            found.push(violation);
        }
    }

    fn worst(
        &mut self,
        index: u32,
        uses: &[Use],
        closes: u64,
        errors_only: bool,
        state: &State,
    ) -> Option<(usize, Violation)> {
        let mut worst: Option<(usize, Violation)> = None;
        let (itself, table) = (Use::new(Span::NONE, 0), self.table);
        for (at, pending) in state.window.iter().enumerate() {
            let open = pending.rules & closes & if pending.passed == 0 { !self.table.needs_one } else { u64::MAX };
            if open == 0 {
                continue;
            }
            let mut consider = |shared: &Use, rules: u64| {
                for bit in set_bits(rules) {
                    let Some(violation) = self.judge(index, uses, *shared, bit, pending) else { continue };
                    let wanted = violation.severity == Severity::Error || !(errors_only || pending.warned);
                    if wanted && worst.as_ref().is_none_or(|(_, known)| violation.rank() < known.rank()) {
                        worst = Some((at, violation));
                    }
                }
            };
            if pending.span == Span::NONE {
                consider(&itself, open);
                continue;
            }
            for used in uses.iter().filter(|used| used.span.overlaps(pending.span) && used.halves & pending.halves != 0)
            {
                let rules = open & table.roles_of_use(used).closes;
                if rules != 0 {
                    consider(used, rules);
                }
            }
        }
        worst
    }

    fn judge(&mut self, index: u32, uses: &[Use], shared: Use, bit: usize, pending: &Pending) -> Option<Violation> {
        let hazard = self.table.hazards[bit];
        let (first, second) = (&self.code.ops[pending.op as usize], &self.code.ops[index as usize]);
        let mut need = hazard.refine.map_or(hazard.need, |refine| {
            refine(&Pair { target: self.context.target, first, pending, second, shared, second_uses: uses })
        });
        let there = match hazard.unit {
            Unit::WaitStates => pending.states,
            Unit::Valus => pending.valus,
            Unit::Never => 0,
        };
        if there >= need.most() {
            return None;
        }
        if pending.without != 0 {
            let demand = &mut self.demands[pending.without as usize - 1];
            *demand = (*demand).max(need.most() - there);
            return None;
        }
        if pending.rewritten && first.is(VALU) && hazard.unit == Unit::WaitStates {
            need.doubt = Some("a SALU has rewritten it since, which shipped kernels take to be enough");
        }
        let severity = if there < need.llvm.min(need.others) && need.doubt.is_none() {
            Severity::Error
        } else {
            Severity::Warning
        };
        let (first, second) = (pending.op, Some(index));
        let violation = Violation {
            hazard,
            severity,
            first,
            span: pending.span,
            second,
            exit: None,
            shared,
            need,
            there,
            already_added: 0,
        };
        (!self.context.allows(self.code.ops[index as usize].offset, &hazard.rule)).then_some(violation)
    }

    /// Where control leaves, reports the last write of each lingering rule that nothing has settled.
    fn report_lingering(&self, block: &Block, state: &State, found: &mut Vec<Violation>) {
        for bit in set_bits(self.table.lingering) {
            let hazard = self.table.hazards[bit];
            let open = state.window.iter().filter(|pending| pending.rules >> bit & 1 != 0 && !pending.warned);
            found.extend(open.max_by_key(|pending| pending.op).map(|pending| Violation {
                hazard,
                severity: Severity::Warning,
                first: pending.op,
                span: pending.span,
                second: None,
                // One wait there serves every path, which may each have another write.
                exit: (!block.ops.contains(&(pending.op as usize))).then_some(block.ops.end as u32 - 1),
                shared: Use::new(pending.span, 0),
                need: Need::default(),
                there: 0,
                already_added: 0,
            }));
        }
    }
}
