//! Control flow, liveness, hazards, wait counters and resources of one function's machine code.
//!
//! ```
//! use gfxasm_analysis::{Analyser, Function, Options};
//!
//! // global_load_dword v0, v[2:3], off; v_add_f32 v1, v0, v0
//! let code = [0xdc50_8000_u32, 0x007f_0002, 0x0202_0100].map(u32::to_le_bytes).concat();
//! let mut analyser = Analyser::new(gfxasm_isa::Target::from_id("gfx942").unwrap());
//! let findings = analyser.check(&Function::snippet(&code), &Options::default());
//! assert_eq!((findings[0].rule.id, findings[0].offset), ("load-read", 8));
//! ```

mod addresses;
mod class;
mod classify;
mod code;
mod dataflow;
mod finding;
mod graph;
mod hazards;
mod insertion;
mod liveness;
mod lower;
mod registers;
mod resources;
mod waits;

pub use finding::{Cure, Finding, Kind, Processors, Rule, Severity, Source};
pub use insertion::Insertion;
pub use liveness::{FlowBlock, Live};
pub use resources::{Allocation, METADATA, VECTOR_OVERRUN};

use code::Code;
use gfxasm_isa::Target;
use graph::{Exit, Graph};
use std::ops::Range;

/// Every rule.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    hazards::rules().chain(waits::RULES).chain(resources::RULES)
}

/// How a function is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// It is launched, and must end.
    Kernel,
    /// It has a function symbol. It is taken for a callee if it returns, and otherwise for a snippet.
    Symbol,
    /// It is the start of a kernel.
    Snippet,
}

/// Code that is entered at its first byte. It must be shorter than 4 GiB.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// Its bytes.
    pub code: &'a [u8],
    /// How it is entered.
    pub entry: Entry,
    /// The offsets of the fields that a linker has yet to fill, in order.
    pub relocations: &'a [u32],
    /// What its descriptor, or that of a kernel that calls it, gives it.
    pub allocation: Option<Allocation>,
}

impl<'a> Function<'a> {
    /// Bare code.
    pub fn snippet(code: &'a [u8]) -> Self {
        Self { code, entry: Entry::Snippet, relocations: &[], allocation: None }
    }

    fn is_relocated(&self, bytes: Range<u32>) -> bool {
        self.relocations.get(self.relocations.partition_point(|&at| at < bytes.start)).is_some_and(|&at| at < bytes.end)
    }
}

/// Says whether the instruction at an offset may break a rule.
pub type Allowed<'a> = &'a dyn Fn(u32, &Rule) -> bool;

/// What to look for.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Also note waits and nops that do more than is needed.
    pub needless: bool,
    /// Take warnings to be cured too, as errors always are, so that the cures add up to no more than is needed.
    pub curing: bool,
    /// Findings to leave out.
    pub allowed: Option<Allowed<'a>>,
}

/// A distance between two places that the code holds as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The instructions that hold it: a branch, or from `s_getpc` to the last addition.
    pub first: u32,
    /// The last of them.
    pub last: u32,
    /// The offset that it leads to, unless a linker supplies it.
    pub target: Option<i64>,
}

/// What the passes share.
struct Context<'a> {
    target: &'a Target,
    function: &'a Function<'a>,
    options: &'a Options<'a>,
    code: &'a Code,
    graph: &'a Graph,
    is_callee: bool,
}

impl Context<'_> {
    fn allows(&self, offset: u32, rule: &Rule) -> bool {
        self.options.allowed.is_some_and(|allowed| allowed(offset, rule))
    }
}

/// Analyses functions of one target. Reusing it saves building its tables again.
pub struct Analyser {
    target: Target,
    table: Box<hazards::Table>,
    forms: classify::Forms,
    code: Code,
}

impl Analyser {
    /// An analyser for a target with one wave size.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            table: Box::new(hazards::Table::new(&target)),
            forms: classify::Forms::default(),
            code: Code::default(),
        }
    }

    /// What it analyses.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// How many instructions the last function had.
    pub fn instruction_count(&self) -> usize {
        self.code.ops.len()
    }

    /// Everything that is wrong with a function, in the order of its code.
    pub fn check(&mut self, function: &Function<'_>, options: &Options<'_>) -> Vec<Finding> {
        self.run(function, options, |context, table, findings| {
            waits::check(context, findings);
            hazards::check(context, table, findings);
            resources::check_registers(context, findings);
            resources::check_paths(context, findings);
        })
    }

    /// Only the findings about its allocation of registers.
    pub fn check_registers(&mut self, function: &Function<'_>) -> Vec<Finding> {
        self.run(function, &Options::default(), |context, _, findings| resources::check_registers(context, findings))
    }

    /// Its basic blocks, in the order of its code.
    pub fn flow(&mut self, function: &Function<'_>) -> Vec<FlowBlock> {
        let graph = self.load(function);
        liveness::flow(&self.code, &graph)
    }

    /// The distances that inserting an instruction must keep right.
    pub fn references(&mut self, function: &Function<'_>) -> Vec<Reference> {
        let graph = self.load(function);
        let indexes = (0..self.code.ops.len()).filter(|&index| self.code.ops[index].is(class::BRANCH));
        let branches = indexes.filter_map(|index| graph.addresses.reference(function, &self.code, index as u32));
        branches.filter(|branch| branch.target.is_some()).chain(graph.addresses.computed.iter().copied()).collect()
    }

    /// Where its reachable calls of other functions lead.
    pub fn calls(&mut self, function: &Function<'_>) -> Vec<Reference> {
        let graph = self.load(function);
        let calls =
            graph.blocks.iter().filter(|block| block.reachable && matches!(block.exit, Exit::Call | Exit::TailCall));
        calls.filter_map(|block| graph.addresses.reference(function, &self.code, block.ops.end as u32 - 1)).collect()
    }

    fn load(&mut self, function: &Function<'_>) -> Graph {
        lower::lower(&self.target, &mut self.forms, function.code, &mut self.code);
        let graph = Graph::build(&self.target, function, &self.code);
        lower::apply_vgpr_msbs(&self.target, function.code, &mut self.code, &graph);
        graph
    }

    fn run(
        &mut self,
        function: &Function<'_>,
        options: &Options<'_>,
        passes: impl FnOnce(&Context<'_>, &hazards::Table, &mut Vec<Finding>),
    ) -> Vec<Finding> {
        let graph = self.load(function);
        let is_callee = function.entry == Entry::Symbol && graph.returns();
        let context = Context { target: &self.target, function, options, code: &self.code, graph: &graph, is_callee };
        let mut findings = Vec::new();
        passes(&context, &self.table, &mut findings);
        findings.retain(|finding| !context.allows(finding.offset, finding.rule));
        findings.sort_by_key(|finding| (finding.offset, finding.rule.kind, finding.rule.id, finding.severity));
        // A subroutine is checked once for each call.
        findings.dedup_by(|later, kept| {
            let same = (later.offset, later.rule.id) == (kept.offset, kept.rule.id);
            if let (true, Some(cure), Some(other)) = (same, &mut kept.cure, &later.cure) {
                cure.insertion.merge(&other.insertion);
            }
            same
        });
        findings
    }
}
