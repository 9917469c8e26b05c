//! The namespaces: which item or enum member a name reaches from a given module.
//!
//! A name is looked up in three tiers. The module's own namespace comes first, and then the modules
//! that it uses. The project's scripts also see the modules that those use in turn. A name of the
//! library that begins with `_` is private to its module.

use std::collections::HashMap;
use std::mem::discriminant;

use spirant_vm::EnumId;

use super::item::{Item, ItemId, ItemKind};
use crate::project::{ModuleId, PROJECT_MODULE, Project};
use crate::source::Span;
use crate::syntax::ast::Word;

pub struct Names<'a> {
    project: &'a Project,
    items: Vec<Item<'a>>,
    /// The namespace of each module.
    namespaces: Vec<HashMap<&'a str, ItemId>>,
    /// Tests are in no namespace. Their names need only differ within a file.
    tests: HashMap<(u32, &'a str), ItemId>,
    /// The module and the members of each enum.
    enums: Vec<(ModuleId, &'a [Word])>,
    /// The members of all enums, by name.
    members: HashMap<&'a str, Vec<Member>>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub owner: EnumId,
    pub number: usize,
}

/// What a name means in the nearest tier that knows it. More than one entry is an ambiguity.
pub enum Found {
    Items(Vec<ItemId>),
    Members(Vec<Member>),
}

impl<'a> Names<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            items: Vec::new(),
            namespaces: vec![HashMap::new(); project.modules.len()],
            tests: HashMap::new(),
            enums: Vec::new(),
            members: HashMap::new(),
        }
    }

    /// Adds an item to a module. If its name is taken, this returns the place of the first item
    /// with that name, which keeps it.
    pub fn add_item(&mut self, item: Item<'a>, module: ModuleId) -> Option<Span> {
        let id = self.items.len();
        let first = if item.declaration.is_test() {
            *self.tests.entry((item.name.span.file, &item.name.text)).or_insert(id)
        } else {
            *self.namespaces[module].entry(item.short_name()).or_insert(id)
        };
        self.items.push(item);
        (first != id).then(|| self.items[first].name.span)
    }

    /// Adds the members of the next enum. Returns each member that repeats an earlier one, with the
    /// place of the earlier one.
    pub fn add_enum(&mut self, module: ModuleId, members: &'a [Word]) -> Vec<(&'a Word, Span)> {
        let owner = EnumId(self.enums.len() as u32);
        self.enums.push((module, members));

        let mut repeats = Vec::new();
        for (number, member) in members.iter().enumerate() {
            let namesakes = self.members.entry(&member.text).or_default();
            match namesakes.last() {
                Some(first) if first.owner == owner => {
                    repeats.push((member, members[first.number].span));
                }
                _ => namesakes.push(Member { owner, number }),
            }
        }
        repeats
    }

    pub fn items(&self) -> &[Item<'a>] {
        &self.items
    }

    pub fn item(&self, id: ItemId) -> &Item<'a> {
        &self.items[id]
    }

    pub fn kind(&self, id: ItemId) -> ItemKind {
        self.items[id].kind
    }

    /// The members of all enums that have this name, whether or not they are in scope.
    pub fn members_named(&self, name: &str) -> &[Member] {
        self.members.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn member(&self, owner: EnumId, name: &str) -> Option<Member> {
        self.members_named(name).iter().copied().find(|member| member.owner == owner)
    }

    pub fn member_span(&self, member: Member) -> Span {
        let (_, members) = self.enums[member.owner.index()];
        members[member.number].span
    }

    pub fn member_names(&self) -> impl Iterator<Item = &str> {
        self.members.keys().copied()
    }

    /// The modules that `from` sees, nearest first.
    fn tiers(&self, from: ModuleId) -> [Vec<ModuleId>; 3] {
        let modules = &self.project.modules;
        let used = &modules[from].uses;
        let indirect =
            (1..modules.len()).filter(|module| from == PROJECT_MODULE && !used.contains(module));
        [vec![from], used.clone(), indirect.collect()]
    }

    pub fn visible_modules(&self, from: ModuleId) -> Vec<ModuleId> {
        self.tiers(from).concat()
    }

    /// The item of this name in `module`, unless it is private and `from` is another module.
    pub fn declared_in(&self, from: ModuleId, module: ModuleId, name: &str) -> Option<ItemId> {
        if module != from && name.starts_with('_') {
            return None;
        }
        self.namespaces[module].get(name).copied()
    }

    fn items_in_tier(&self, from: ModuleId, tier: &[ModuleId], name: &str) -> Vec<ItemId> {
        tier.iter().filter_map(|&module| self.declared_in(from, module, name)).collect()
    }

    /// The items of this name in the nearest tier that has any.
    pub fn items_named(&self, from: ModuleId, name: &str) -> Vec<ItemId> {
        for tier in self.tiers(from) {
            let items = self.items_in_tier(from, &tier, name);
            if !items.is_empty() {
                return items;
            }
        }
        Vec::new()
    }

    /// Looks up a name that stands as a value, where an enum's member counts too.
    pub fn find_value(&self, from: ModuleId, name: &str) -> Option<Found> {
        for tier in self.tiers(from) {
            let items = self.items_in_tier(from, &tier, name);
            if !items.is_empty() {
                return Some(Found::Items(items));
            }

            let is_in_tier = |member: &Member| tier.contains(&self.enums[member.owner.index()].0);
            let members: Vec<Member> =
                self.members_named(name).iter().copied().filter(is_in_tier).collect();
            if !members.is_empty() {
                return Some(Found::Members(members));
            }
        }
        None
    }

    /// The sorted names of the `wanted` items in `modules` that `from` may use.
    pub fn names_in(
        &self,
        from: ModuleId,
        modules: &[ModuleId],
        wanted: impl Fn(ItemKind) -> bool,
    ) -> Vec<&'a str> {
        let mut names = Vec::new();
        for &module in modules {
            for &name in self.namespaces[module].keys() {
                let item = self.declared_in(from, module, name);
                if item.is_some_and(|item| wanted(self.kind(item))) {
                    names.push(name);
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The library's item that is shadowed by an item of this name in `from` itself.
    pub fn shadowed(&self, from: ModuleId, name: &str) -> Option<&Item<'a>> {
        self.namespaces[from].get(name)?;
        let others = self.tiers(from)[1..].concat();
        let id = others.into_iter().find_map(|module| self.declared_in(from, module, name))?;
        Some(&self.items[id])
    }

    /// The items that the game could mean by `item`'s name without its module. The game says what
    /// kind of thing it wants, so only items of the same kind compete.
    pub fn short_name_candidates(&self, item: &Item) -> Vec<ItemId> {
        for tier in self.tiers(PROJECT_MODULE) {
            let mut items = self.items_in_tier(PROJECT_MODULE, &tier, item.short_name());
            items.retain(|&other| discriminant(&self.kind(other)) == discriminant(&item.kind));
            if !items.is_empty() {
                return items;
            }
        }
        Vec::new()
    }
}
