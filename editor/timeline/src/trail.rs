//! The way by which a voice has come to where it is. Earlier passes of a loop are left out.

use spirant::observation::{SourceSpan, Step};
use spirant_vm::program::Kind;

use crate::Line;
use crate::scripts::Scripts;

const LONGEST: usize = 48;

#[derive(Default)]
pub struct Trail {
    passed: Vec<Passed>,
    /// What statements have seen since the last branch, and what a condition has seen since it was last tested.
    seen: [Vec<Seen>; 2],
    /// What the latest condition saw.
    pub condition: String,
}

struct Passed {
    span: SourceSpan,
    depth: u32,
    text: String,
    /// For a bare value, its name.
    name: Option<String>,
}

struct Seen {
    span: SourceSpan,
    depth: u32,
    name: String,
    value: String,
    /// An enum outside any test most likely chooses from a table.
    is_choice: bool,
}

impl Trail {
    pub fn add(
        &mut self,
        scripts: &Scripts,
        span: SourceSpan,
        step: Step,
        values: [f64; 2],
        depth: u32,
        is_in_condition: bool,
    ) {
        let (probe, seen) =
            (scripts.probe(step, &span), &mut self.seen[usize::from(is_in_condition)]);
        if let Some((version, probe)) = probe {
            for ((quoted, kind), value) in probe
                .values
                .iter()
                .zip(values)
                .filter_map(|(told, value)| Some((told.as_ref()?, value)))
            {
                let (name, is_choice) =
                    (version.quote(*quoted), step == Step::Read && matches!(kind, Kind::Enum(_)));
                // A comparison of values with a unit is told twice, and the second time with their difference.
                if seen.len() < LONGEST
                    && !seen
                        .iter()
                        .any(|known| known.name == name && (is_in_condition || known.span == span))
                {
                    seen.push(Seen {
                        span: span.clone(),
                        depth,
                        name,
                        value: version.show(value, kind),
                        is_choice,
                    });
                }
            }
        }
        let verdict = |values_seen: &str| {
            format!(
                "{}: {}{values_seen}",
                scripts.quote(&span),
                if values[0] == 0.0 { "no" } else { "yes" }
            )
        };
        match step {
            Step::Condition => {
                self.condition = listed(&std::mem::take(seen), &scripts.quote(&span));
                let text = verdict(&self.condition);
                match self.passed.iter_mut().rfind(|passed| passed.span == span) {
                    Some(earlier) => earlier.text = text,
                    None => self.pass(span, depth, text),
                }
            }
            _ if is_in_condition => {}
            Step::Test if probe.is_some_and(|(_, probe)| probe.is_branch) => {
                let own = Vec::from_iter(seen.extract_if(.., |seen| span.contains(&seen.span)));
                seen.retain(|other| own.iter().all(|seen| seen.name != other.name));
                self.pass(span.clone(), depth, verdict(&listed(&own, &scripts.quote(&span))));
            }
            Step::Repeat => {
                seen.clear();
                while self
                    .passed
                    .pop_if(|last| last.depth > depth || span.contains(&last.span))
                    .is_some()
                {}
            }
            _ => {}
        }
    }

    fn pass(&mut self, span: SourceSpan, depth: u32, text: String) {
        self.keep_choices();
        self.passed.push(Passed { span, depth, text, name: None });
        self.passed.drain(..self.passed.len().saturating_sub(LONGEST));
    }

    fn keep_choices(&mut self) {
        for Seen { span, depth, name, value, .. } in
            self.seen[0].drain(..).filter(|seen| seen.is_choice)
        {
            self.passed.retain(|earlier| earlier.name.as_ref() != Some(&name));
            self.passed.push(Passed {
                span,
                depth,
                text: format!("{name} was {value}"),
                name: Some(name),
            });
        }
    }

    pub fn lines(&mut self) -> impl Iterator<Item = Line> {
        self.keep_choices();
        self.passed
            .iter()
            .map(|passed| Line { span: Some(passed.span.clone()), text: passed.text.clone() })
    }
}

/// Leaves out a test that is itself the value.
fn listed(seen: &[Seen], test: &str) -> String {
    let mut parts = Vec::new();
    for part in seen
        .iter()
        .filter(|seen| seen.name != test)
        .map(|seen| format!("{} was {}", seen.name, seen.value))
    {
        parts.extend((!parts.contains(&part)).then_some(part));
    }
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}
