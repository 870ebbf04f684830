//! Choosing among the code objects and kernels of a file.

use super::Error;
use crate::Target;
use gfxasm_container::{CodeObject, Found, Kernel, code_objects};
use gfxasm_isa::Setting;
use gfxasm_listing::demangle;
use std::collections::{BTreeSet, HashMap};

/// How many names an error suggests.
const NAMES_SHOWN: usize = 8;

/// Which code objects of a file are wanted. The default takes them all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Those that are built for this processor and can run with its `xnack` and `sramecc` settings.
    /// It also stands in for a processor that a code object does not name.
    pub target: Option<Target>,
    /// Modes such as `+wavefrontsize64`, applied to the target of each.
    pub attributes: String,
    /// Those with this kernel, by its symbol or its C++ name. The C++ name may omit its scope, template arguments
    /// and parameters.
    pub kernel: Option<String>,
    /// The one at this place in the file, from 0.
    pub index: Option<usize>,
}

/// A code object that a [`Selection`] matches.
pub struct Chosen<'a> {
    /// Its bytes, and where they are.
    pub found: &'a Found<'a>,
    /// What it holds.
    pub object: CodeObject<'a>,
    /// Its target, or the selection's if it names no known processor.
    pub target: Option<Target>,
    /// The kernels that the selection names, if it names any.
    pub named_kernels: Option<Vec<Kernel<'a>>>,
}

impl<'a> Chosen<'a> {
    /// Its target, or an error that asks for one.
    pub fn known_target(&self) -> Result<Target, Error> {
        self.target.ok_or_else(|| {
            let (index, machine) = (self.found.origin.index, self.object.header.flags & 0xff);
            Error::Selection(format!(
                "code object {index} is for the unknown processor {machine:#x}; name the nearest one with --mcpu"
            ))
        })
    }

    /// The machine code of each kernel of [`Self::summaries`]. It is empty if it lies in another file.
    pub fn kernel_code(&self) -> Vec<&'a [u8]> {
        let kernels = self.object.kernels();
        // Only the ranges are wanted, which are the same for any target.
        let any_target = || Target::new(crate::Processor::all().next().expect("there are processors"));
        let functions = self.object.functions(self.target.unwrap_or_else(any_target), &kernels);
        let ends: HashMap<_, _> = functions.iter().map(|each| ((each.section, each.entry), each.range.end)).collect();
        let code = |kernel: &Kernel<'_>| {
            let (section, entry) = kernel.entry.map(|at| (at.section, at.offset as usize))?;
            let code = self.object.sections[section].data.get(entry..*ends.get(&(section, entry))?)?;
            let symbol = kernel.symbol.map(|symbol| &self.object.symbols[symbol]);
            let sized = symbol.filter(|symbol| symbol.size != 0 && symbol.location() == kernel.entry);
            Some(sized.and_then(|symbol| code.get(..symbol.size as usize)).unwrap_or(code))
        };
        self.named_kernels.as_ref().unwrap_or(&kernels).iter().map(|kernel| code(kernel).unwrap_or_default()).collect()
    }

    pub(super) fn only_kernel(&self) -> Result<Option<&[u8]>, Error> {
        match self.named_kernels.as_deref() {
            None => Ok(None),
            Some([kernel]) => Ok(Some(kernel.name)),
            Some(kernels) => {
                let names = listed(kernels.iter().map(|kernel| kernel.name.escape_ascii().to_string()));
                Err(Error::Selection(format!("{} kernels have that name; choose one of {names}", kernels.len())))
            }
        }
    }
}

fn listed(mut names: impl Iterator<Item = String>) -> String {
    let shown = Vec::from_iter(names.by_ref().take(NAMES_SHOWN)).join(", ");
    if names.next().is_some() { shown + ", ..." } else { shown }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `wanted` is the name in a C++ declaration, with as much as it likes of what comes before and after.
fn declares(declaration: &str, wanted: &str) -> bool {
    let depth = |text: &str| text.matches(['<', '(']).count() as isize - text.matches(['>', ')']).count() as isize;
    declaration.match_indices(wanted).any(|(at, _)| {
        let (before, after) = (&declaration[..at], &declaration[at + wanted.len()..]);
        !before.ends_with(is_word) && depth(before) == 0 && (after.is_empty() || after.starts_with(['<', '(']))
    })
}

impl Selection {
    /// Calls `visit` on each code object that matches, in file order. It is an error if none does.
    pub fn visit<E: From<Error>>(
        &self,
        file: &[u8],
        mut visit: impl FnMut(Chosen<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut matched = false;
        for found in code_objects(file) {
            let found = found.map_err(Error::from)?;
            if let Some(chosen) = self.choose(&found)? {
                matched = true;
                visit(chosen)?;
            }
        }
        if matched { Ok(()) } else { Err(self.lack_of_match(file).into()) }
    }

    /// Reads a code object, if it matches.
    pub fn choose<'a>(&self, found: &'a Found<'a>) -> Result<Option<Chosen<'a>>, Error> {
        if self.index.is_some_and(|index| index != found.origin.index) {
            return Ok(None);
        }
        let object = found.parse()?;
        if !self.suits(object.target) {
            return Ok(None);
        }
        let named_kernels = self.kernel.as_ref().map(|name| named(&object, name));
        let target = object.target.or(self.target).map(|target| target.with_attributes(&self.attributes));
        let target = target.transpose().map_err(|error| Error::Selection(error.to_string()))?;
        let chosen = Chosen { found, target, object, named_kernels };
        Ok(Some(chosen).filter(|chosen| chosen.named_kernels.as_ref().is_none_or(|kernels| !kernels.is_empty())))
    }

    fn suits(&self, actual: Option<Target>) -> bool {
        let agree = |a, b| a == b || a == Setting::Any || b == Setting::Any;
        self.target.zip(actual).is_none_or(|(wanted, actual)| {
            wanted.processor == actual.processor
                && agree(wanted.xnack, actual.xnack)
                && agree(wanted.sramecc, actual.sramecc)
        })
    }

    /// Why nothing matches.
    #[cold]
    pub(crate) fn lack_of_match(&self, file: &[u8]) -> Error {
        let (mut count, mut suited) = (0, false);
        let (mut targets, mut similar, mut others) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for found in code_objects(file).flatten() {
            count += 1;
            let is_indexed = self.index.is_none_or(|index| index == found.origin.index);
            let Some(object) = found.parse().ok().filter(|_| is_indexed) else { continue };
            targets.extend(object.target.map(|target| target.to_string()));
            if self.suits(object.target) {
                suited = true;
                for name in object.kernels().iter().map(|kernel| kernel.name.escape_ascii().to_string()) {
                    let is_similar = self.kernel.as_ref().is_some_and(|wanted| name.contains(wanted));
                    let names = if is_similar { &mut similar } else { &mut others };
                    names.extend((names.len() <= NAMES_SHOWN).then_some(name));
                }
            }
        }
        Error::Selection(match (self.index, self.target, &self.kernel) {
            _ if count == 0 => "it holds no AMD GPU code object".to_owned(),
            (Some(index), ..) if index >= count => format!("it has no code object {index}; the last is {}", count - 1),
            (_, Some(target), _) if !suited => {
                format!("it has no code for {target}, only for {}", Vec::from_iter(targets).join(", "))
            }
            (.., name) => {
                let names = listed(if similar.is_empty() { others } else { similar }.into_iter());
                let names = if names.is_empty() { "none" } else { &names };
                format!("it has no kernel named '{}'; it has {names}", name.as_deref().unwrap_or_default())
            }
        })
    }
}

fn named<'a>(object: &CodeObject<'a>, wanted: &str) -> Vec<Kernel<'a>> {
    let mut kernels = object.kernels();
    let symbols = [wanted, wanted.trim_suffix(".kd")].map(str::as_bytes);
    if let Some(index) = kernels.iter().position(|kernel| symbols.contains(&kernel.name)) {
        return vec![kernels.swap_remove(index)];
    }
    // The function's own name stands as it is in its symbol, which spares demangling most of them.
    let qualified = wanted.replace("(anonymous namespace)", "");
    let word =
        qualified.split(['<', '(']).next().and_then(|name| name.rsplit(|c| !is_word(c)).next()).unwrap_or_default();
    kernels.retain(|kernel| {
        memchr::memmem::find(kernel.name, word.as_bytes()).is_some()
            && demangle(kernel.name).is_some_and(|declaration| declares(&declaration, wanted))
    });
    kernels
}

#[cfg(test)]
mod tests {
    use super::declares;

    #[test]
    fn a_cpp_name_may_omit_scope_and_arguments() {
        let declaration = "void rng::detail::fill<pair<int>, 4u>(state*, int)";
        for name in ["fill", "detail::fill", "rng::detail::fill<pair<int>, 4u>", declaration] {
            assert!(declares(declaration, name), "{name}");
        }
        for name in ["ill", "fil", "detail", "pair", "state"] {
            assert!(!declares(declaration, name), "{name}");
        }
    }
}
