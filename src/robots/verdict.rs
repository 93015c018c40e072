//! The answer to one question, and its explanation.

use std::borrow::Cow;

use super::{OperatorReading, RobotsFile};
use crate::crawlers::Agent;
use crate::http::Answer;
use crate::matcher::RuleId;
use crate::syntax::excerpt;
use crate::target::{Origin, Target, UrlError, redact};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Rule,
    NoMatchingRule,
    NoMatchingGroup,
    NoRobotsFile,
    Unreachable,
    RobotsFileItself,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::Rule => "rule",
            Reason::NoMatchingRule => "no-matching-rule",
            Reason::NoMatchingGroup => "no-matching-group",
            Reason::NoRobotsFile => "no-robots-file",
            Reason::Unreachable => "unreachable",
            Reason::RobotsFileItself => "robots-file-itself",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub allowed: bool,
    pub reason: Reason,
    pub rule: Option<RuleId>,
}

/// Why a file gives no verdict for a URL.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Invalid(UrlError),
    OutOfScope(Origin),
}

impl RobotsFile {
    /// What the rule on that line decides. A line with no rule stands for no match.
    pub fn decision_of_line(&self, line: u32) -> Decision {
        let rules = self.rules();
        match (0..rules.count()).find(|&id| rules[id].line == line) {
            Some(id) => Decision { allowed: rules[id].allow, reason: Reason::Rule, rule: Some(id) },
            None => Decision { allowed: true, reason: Reason::NoMatchingRule, rule: None },
        }
    }

    /// The path to compare, if the URL is one that this file covers.
    #[inline(always)]
    pub fn path_of<'a>(&self, url: &'a [u8]) -> Result<Cow<'a, [u8]>, Refusal> {
        let target = Target::parse(url, self.dialect).map_err(Refusal::Invalid)?;
        if let Some(location) = &self.location
            && let Some(other) = location.origin.other(target.site).map_err(Refusal::Invalid)?
        {
            return Err(Refusal::OutOfScope(other));
        }
        Ok(target.path)
    }

    #[inline(always)]
    pub fn check(&self, url: &[u8], agent: &Agent) -> Result<Decision, Refusal> {
        Ok(self.decide(agent, &self.path_of(url)?))
    }

    pub fn explain_refusal(&self, refusal: &Refusal, url: &[u8]) -> String {
        match refusal {
            Refusal::Invalid(error) => error.describe(url),
            Refusal::OutOfScope(origin) => format!(
                "{} is not covered by {}: the file that applies is {}",
                excerpt(&redact(url)),
                self.origin().map(Origin::robots_url).unwrap_or_default(),
                origin.robots_url(),
            ),
        }
    }

    /// The end of a sentence that says why the decision is what it is.
    pub fn grounds(&self, decision: Decision) -> String {
        if let Some(id) = decision.rule {
            return format!("line {} says '{}'", self.rules[id].line, excerpt(self.rules.text(id)));
        }
        let said = |words: fn(&Answer) -> String| self.answer().map(words).unwrap_or_default();
        match decision.reason {
            Reason::NoMatchingGroup => "no group applies to it".to_owned(),
            Reason::NoRobotsFile => format!("{} ({})", self.why_no_file(), said(Answer::cause)),
            Reason::Unreachable => {
                format!("robots.txt is unreachable ({})", said(Answer::why_unreachable))
            }
            Reason::RobotsFileItself => "robots.txt itself is always allowed".to_owned(),
            Reason::Rule | Reason::NoMatchingRule => "no rule matches".to_owned(),
        }
    }

    fn why_no_file(&self) -> &'static str {
        if self.answer().is_some_and(Answer::is_refusal) {
            return "a robots.txt that is refused counts as none";
        }
        match self.answer().and_then(|answer| answer.status) {
            Some(300..=399) => "a robots.txt whose redirects lead to no file counts as none",
            _ => "the site has no robots.txt",
        }
    }

    /// The name that chose the crawler's group, if that is in its header but is not its best.
    pub fn other_name_used<'a>(&self, agent: &'a Agent) -> Option<&'a [u8]> {
        if agent.other_names.is_empty() {
            return None;
        }
        let alias = self.choose(agent).1?;
        agent
            .other_names
            .iter()
            .map(AsRef::as_ref)
            .find(|name| alias.name.eq_ignore_ascii_case(name))
    }

    /// The decision as a plain sentence, which also warns of an unreadable or cut file. A second
    /// sentence follows if the crawler may read the file otherwise.
    pub fn sentence(&self, decision: Decision, agent: &Agent, path: &[u8]) -> String {
        let verdict = if decision.allowed { "allowed" } else { "blocked" };
        let mut who =
            if *agent.name == *b"*" { "an unnamed crawler".into() } else { excerpt(&agent.name) };
        if let Some(name) = self.other_name_used(agent) {
            who += &format!(" (as {})", excerpt(name));
        }
        let grounds = self.grounds(decision);
        let mut sentence = format!("{} is {verdict} for {who} because {grounds}", excerpt(path));
        if let Some(defect) = self.defect() {
            sentence += &format!(", but {defect}");
        }
        sentence.push('.');
        if let Some(caveat) = OperatorReading::new(self, agent).caveat_at(path) {
            sentence += &format!(" {caveat}.");
        }
        sentence
    }
}
