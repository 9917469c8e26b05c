//! The report's section on commands.

use std::collections::BTreeMap;

use spirant::tooling::suggest;

use super::command_summary::{CommandSummary, Roles};
use super::html::Page;
use super::runs::{Arguments, Occurrence, Run, is_called};
use crate::arguments::ReportArguments;
use crate::messages::{Failure, Outcome};

const EXPLANATION: &str = "Influence is the sum of intensity times duration. In the pictures, each \
                           wedge is as high as its intensity and as long as its duration.";

pub struct Commands<'a> {
    flags: &'a ReportArguments,
    by_name: BTreeMap<String, CommandSummary>,
}

impl<'a> Commands<'a> {
    pub fn new(flags: &'a ReportArguments) -> Self {
        Self { flags, by_name: BTreeMap::new() }
    }

    pub fn add(&mut self, name: &str, occurrence: Occurrence, arguments: &Arguments) {
        let new_summary = || CommandSummary::new(Roles::choose(arguments, self.flags));
        self.by_name.entry(name.into()).or_insert_with(new_summary).add(occurrence, arguments);
    }

    pub fn write(&self, page: &mut Page, runs: &[Run]) -> Outcome {
        self.check_command_flags()?;
        self.check_role_flag(self.flags.kind.as_ref(), |roles| roles.kind.as_ref())?;
        self.check_role_flag(self.flags.intensity.as_ref(), |roles| roles.intensity.as_ref())?;
        self.check_role_flag(self.flags.duration.as_ref(), |roles| roles.duration.as_ref())?;

        page.heading(2, "Commands");
        page.paragraph(if self.by_name.is_empty() { "None was sent." } else { EXPLANATION });
        let wanted = &self.flags.command;
        for (name, summary) in &self.by_name {
            if wanted.is_empty() || wanted.iter().any(|wanted| is_called(name, wanted)) {
                page.heading(3, name);
                summary.write(page, runs);
            }
        }
        Ok(())
    }

    /// Fails if `--command` names one that was never sent.
    fn check_command_flags(&self) -> Outcome {
        let names = self.by_name.keys().map(String::as_str);
        for wanted in &self.flags.command {
            if !names.clone().any(|name| is_called(name, wanted)) {
                let mut message = format!("no run has the command `{wanted}`");
                if let Some(hint) = suggest::nearest_or_all(wanted, names) {
                    message += &format!("; {hint}");
                }
                return Err(Failure::BadInput(message));
            }
        }
        Ok(())
    }

    /// Fails if a flag names a parameter that has its role in no command.
    fn check_role_flag(
        &self,
        flag: Option<&String>,
        role: fn(&Roles) -> Option<&String>,
    ) -> Outcome {
        match flag {
            Some(name) if self.by_name.values().all(|summary| role(summary.roles()) != flag) => {
                Err(Failure::BadInput(format!("no command has a fitting parameter `{name}`")))
            }
            _ => Ok(()),
        }
    }
}
