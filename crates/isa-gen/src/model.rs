//! All the forms of one processor.

use crate::instruction::Resolved;
use crate::layout::Layout;
use crate::modifiers::Modifiers;
use crate::processors::Processor;
use crate::recipe::{Built, Recipe};
use crate::shape::{Shapes, layout_of};
use crate::source::{Error, Line, expand_braces, number};
use crate::{Description, dual, image, vector};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// A form on one processor, with what the proof needs to know of it.
pub struct Entry<'a> {
    pub built: Built,
    pub line: &'a Line,
    /// The places of its shape and groups.
    pub shapes: Vec<String>,
    /// The mnemonics that select it.
    pub texts: Vec<String>,
    /// Text that fits forms of different ranks takes the lowest.
    pub rank: (bool, usize),
    /// Its bits may begin a longer form, which then wins.
    pub is_prefix: bool,
    /// Its bits are a special case of another form's, and it wins.
    pub refines: bool,
}

/// The description as it holds for one processor.
pub struct Model<'a> {
    pub processor: &'a Processor,
    pub shapes: Shapes<'a>,
    pub modifiers: &'a Modifiers,
    description: &'a Description<'a>,
    /// By name, or for a combination by its names with blanks between.
    layouts: RefCell<HashMap<String, Rc<Layout>>>,
}

impl<'a> Model<'a> {
    pub fn new(description: &'a Description<'a>, processor: &'a Processor) -> Result<Self, Error> {
        let mut layouts = HashMap::new();
        for name in description.layouts.iter().flat_map(|line| expand_braces(&line.words[1])) {
            if !layouts.contains_key(&name) {
                layouts.extend(Layout::read(&description.layouts, &name, processor)?.map(|l| (name, Rc::new(l))));
            }
        }
        let shapes = Shapes::new(&description.shapes, processor);
        Ok(Self { processor, shapes, modifiers: &description.modifiers, description, layouts: RefCell::new(layouts) })
    }

    pub fn has_layout(&self, name: &str) -> bool {
        self.layouts.borrow().contains_key(name)
    }

    /// The layouts, each over those before it.
    pub fn layout(&self, names: &[&str]) -> Result<Rc<Layout>, String> {
        let (key, mut layouts) = (names.join(" "), self.layouts.borrow_mut());
        if !layouts.contains_key(&key) {
            let find = |name: &str| layouts.get(name).ok_or(format!("no layout '{name}' on {}", self.processor.name));
            let mut combined = Layout::clone(find(names[0])?);
            names[1..].iter().try_for_each(|name| find(name).map(|later| combined.overlay(later)))?;
            layouts.insert(key.clone(), Rc::new(combined));
        }
        Ok(layouts[&key].clone())
    }

    /// Whether any layout has this field on any processor.
    pub fn is_field(&self, name: &str) -> bool {
        self.description.fields.contains(name)
    }

    /// What is added to the opcode of a short format in its long form.
    pub fn promotion(&self, shape: &str) -> Result<u32, String> {
        let lines = self.description.promotions.iter().filter(|line| self.processor.meets(&line.words[1]));
        let base = lines.flat_map(|line| &line.words).find_map(|word| word.strip_prefix(shape)?.strip_prefix('='));
        base.map_or(Ok(0), |base| number(base, 16))
    }

    pub fn entries(&self) -> Result<Vec<Entry<'a>>, Error> {
        let resolved = self.description.instructions.iter().filter_map(|i| i.on(self.processor).transpose());
        let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
        let (duals, singles): (Vec<_>, Vec<_>) = resolved.iter().partition(|i| i.shape == "vopd");
        let mut entries = Vec::new();
        for instruction in singles {
            for recipe in self.recipes(instruction).map_err(|message| instruction.line.error(message))? {
                entries.push(self.entry(instruction, &recipe)?);
            }
        }
        for (x, y) in duals.iter().flat_map(|x| duals.iter().map(move |y| (x, y))) {
            for recipe in dual::recipes(x, y, self) {
                let mut entry = self.entry(x, &recipe)?;
                entry.built.second.clone_from(&y.name);
                entries.push(entry);
            }
        }
        for Built { form, name, second, .. } in entries.iter_mut().map(|entry| &mut entry.built) {
            let of =
                |name| self.description.effects.of(name, form.encoding, |condition| self.processor.meets(condition));
            form.effects = of(name) | if second.is_empty() { 0 } else { of(second) };
        }
        Ok(entries)
    }

    fn recipes(&self, instruction: &Resolved<'_>) -> Result<Vec<Recipe>, String> {
        if let "vop1" | "vop2" | "vopc" | "vop3" = instruction.shape {
            return vector::recipes(instruction, self);
        }
        let layout = layout_of(instruction.shape);
        let is_wanted = |token: &String| match token.strip_prefix("only=") {
            Some(flag) => instruction.flag(flag) == Some(true),
            None => token != "+returns" || instruction.flag("returns") != Some(false),
        };
        let mut recipes = Vec::new();
        for mut tokens in self.shapes.expand(instruction.shape, instruction.types)? {
            if tokens.iter().all(is_wanted) {
                tokens.push(format!("op={:x}", instruction.opcode));
                tokens.extend(image::flags(layout, &instruction.name));
                let variant = match layout {
                    "vintrp" => "e32",
                    "vop3" | "vop3p" | "mfma" | "vinterp" => "e64",
                    _ => "",
                };
                let shows_suffix = instruction.flag("suffix") == Some(true);
                let recipe = Recipe { layouts: vec![layout.to_owned()], tokens, variant, shows_suffix };
                if instruction.flag("dpp") == Some(true) {
                    recipes.extend(vector::with_dpp(&recipe, self)?);
                }
                recipes.push(recipe);
            }
        }
        Ok(recipes)
    }

    fn entry(&self, instruction: &Resolved<'a>, recipe: &Recipe) -> Result<Entry<'a>, Error> {
        let built = recipe.build(instruction, self).map_err(|message| instruction.line.error(message))?;
        let mut texts: Vec<String> = instruction.aliases.iter().chain([&instruction.name]).cloned().collect();
        if let Some(suffix) = recipe.suffix() {
            texts.extend(texts.clone().iter().map(|text| format!("{text}_{suffix}")));
        }
        let preference = self.description.preferences.iter().position(|variant| variant == recipe.variant);
        let rank =
            (recipe.has_flag("+fallback") || instruction.flag("fallback") == Some(true), preference.unwrap_or(0));
        Ok(Entry {
            built,
            line: instruction.line,
            shapes: recipe.places(),
            texts,
            rank,
            is_prefix: recipe.has_flag("+prefix"),
            refines: recipe.has_flag("+refines"),
        })
    }
}
