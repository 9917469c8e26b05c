//! Expands the rules of `grammar.txt` into script text. That file's head explains its notation.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::random::Random;

/// Below this depth each rule gives its first alternative, so that every expansion ends.
const MAX_DEPTH: usize = 9;

static RULES: LazyLock<HashMap<&str, Vec<Alternative>>> =
    LazyLock::new(|| parse(include_str!("grammar.txt")));

struct Alternative {
    weight: usize,
    template: &'static str,
}

fn parse(text: &'static str) -> HashMap<&'static str, Vec<Alternative>> {
    let mut rules: HashMap<_, Vec<_>> = HashMap::new();
    let mut name = "";
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut alternatives = line;
        if !line.starts_with(' ') {
            let (head, rest) = line.split_once(" =").expect("a rule begins with `NAME =`");
            name = head;
            alternatives = rest;
        }
        let alternatives = alternatives.split('|').map(str::trim).filter(|text| !text.is_empty());
        rules.entry(name).or_default().extend(alternatives.map(parse_alternative));
    }
    rules
}

fn parse_alternative(text: &'static str) -> Alternative {
    if let Some((weight, template)) = text.split_once("x ")
        && let Ok(weight) = weight.parse()
    {
        return Alternative { weight, template };
    }
    Alternative { weight: 1, template: text }
}

/// Expands templates for one part of one project.
pub struct Expander<'a> {
    /// Decides which alternatives the whole world favours. Worlds that lean on a few features each
    /// bring about rare combinations sooner than worlds that use all features evenly.
    pub bias: &'a Random,
    pub random: Random,
    /// The rule `NAME/SCOPE` is used in place of `NAME`, if there is one.
    pub scope: &'a str,
    /// Whether the rule `NAME+` adds its alternatives to those of `NAME`.
    pub has_additions: bool,
}

impl Expander<'_> {
    pub fn expand(&mut self, template: &str) -> String {
        let mut text = String::new();
        self.append(template, 0, &mut text);
        text.replace("; ", "\n")
    }

    fn append(&mut self, mut template: &str, depth: usize, text: &mut String) {
        while let Some(at) = template.find(['@', '?']) {
            text.push_str(&template[..at]);
            let is_optional = template[at..].starts_with('?');
            let rest = &template[at + 1..];
            let length = rest.find(|c: char| !c.is_ascii_lowercase() && c != '_');
            let (name, after) = rest.split_at(length.unwrap_or(rest.len()));
            template = after;

            if !is_optional || self.includes(name) {
                let chosen = self.choose(name, depth);
                self.append(chosen, depth + 1, text);
            }
        }
        text.push_str(template);
    }

    fn includes(&mut self, name: &str) -> bool {
        let percent = self.bias.fork_by_name(name).pick(&[5, 30, 30, 75]);
        self.random.below(100) < percent
    }

    fn choose(&mut self, name: &str, depth: usize) -> &'static str {
        let scoped = RULES.get(format!("{name}/{}", self.scope).as_str());
        let alternatives =
            scoped.or(RULES.get(name)).unwrap_or_else(|| panic!("there is no rule `{name}`"));
        if depth > MAX_DEPTH {
            return alternatives[0].template;
        }

        let mut bias = self.bias.fork_by_name(name);
        let additions = RULES.get(format!("{name}+").as_str());
        let additions = additions.filter(|_| self.has_additions && scoped.is_none());
        let alternatives: Vec<_> =
            alternatives.iter().chain(additions.into_iter().flatten()).collect();
        let weights: Vec<usize> = alternatives
            .iter()
            .map(|alternative| alternative.weight * bias.pick(&[1, 4, 4, 12]))
            .collect();
        alternatives[self.random.weighted(&weights)].template
    }
}
