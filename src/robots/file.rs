//! A parsed file.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;

use bytes::Bytes;
use smallvec::SmallVec;

use super::group_index::GroupIndex;
use super::parse::{Parts, parse};
use super::stand_ins::{hides_rules, is_foreign};
use crate::http::{Answer, Availability};
use crate::matcher::{RuleId, Rules};
use crate::syntax::{AgentValue, Defect, Key, KeySet, counted_length};
use crate::target::{Dialect, Origin, Site, UrlError};

/// A run of `User-agent` lines and the rules after it.
#[derive(Clone, Debug)]
pub struct Group {
    pub agents: Range<u32>,
    pub rules: Range<RuleId>,
}

#[derive(Clone, Debug)]
pub struct AgentLine {
    pub line: u32,
    pub group: u32,
    pub(super) value: Range<u32>,
}

/// A known record that is neither an agent nor a plain rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct OtherLine {
    pub key: Key,
    pub value_start: u32,
    /// The line limit keeps a value this short.
    pub value_length: u16,
    /// How many `User-agent` lines of the whole file stand above it.
    pub agents_above: u32,
}

/// Most small files have at most two groups, agents and other records, which then need no allocation.
pub(super) type Few<T> = SmallVec<[T; 2]>;

#[derive(Clone)]
pub(super) struct Location {
    pub origin: Origin,
    /// The file's URL as the caller gave it, without credentials.
    url: String,
}

pub struct RobotsFile {
    pub(super) rules: Rules,
    pub(super) dialect: Dialect,
    pub(super) availability: Availability,
    pub(super) location: Option<Location>,
    pub(super) group_index: OnceLock<GroupIndex>,
    /// How many URLs were checked before the group index was built.
    pub(super) unindexed_checks: AtomicU8,
    pub(super) groups: Few<Group>,
    pub(super) agents: Few<AgentLine>,
    pub(super) others: Few<OtherLine>,
    /// The keys that `others` has.
    pub(super) other_keys: KeySet,
    answer: Option<Answer>,
}

impl RobotsFile {
    pub fn parse(content: &[u8], dialect: Dialect) -> RobotsFile {
        RobotsFile::from_bytes(Bytes::copy_from_slice(content), dialect)
    }

    /// Keeps the caller's bytes rather than a copy.
    #[inline]
    pub fn from_bytes(content: Bytes, dialect: Dialect) -> RobotsFile {
        let Parts { rules, groups, agents, others, other_keys } = parse(content, dialect);
        RobotsFile {
            rules,
            dialect,
            availability: Availability::Parsed,
            location: None,
            group_index: OnceLock::new(),
            unindexed_checks: AtomicU8::new(0),
            groups,
            agents,
            others,
            other_keys,
            answer: None,
        }
    }

    /// The body counts only if the answer was a success.
    pub fn from_answer(answer: Answer, body: Bytes, dialect: Dialect) -> RobotsFile {
        let availability = answer.availability();
        let body = if availability == Availability::Parsed { body } else { Bytes::new() };
        RobotsFile { availability, answer: Some(answer), ..RobotsFile::from_bytes(body, dialect) }
    }

    /// Ties the file to the origin of `url`.
    pub fn located_at(self, url: &[u8]) -> Result<RobotsFile, UrlError> {
        let Site { origin, rest, .. } = Site::parse(url)?;
        let path = rest.split(|byte| b"?#".contains(byte)).next().unwrap_or_default();
        // The URL of a page only says which site is meant.
        let url = if crate::syntax::ends_with_ignore_case(path, ".txt") {
            format!("{}{}", origin.as_str(), String::from_utf8_lossy(path))
        } else {
            origin.robots_url()
        };
        Ok(RobotsFile { location: Some(Location { origin, url }), ..self })
    }

    /// A file with other content, but the same location and dialect.
    pub fn edited(&self, content: &[u8]) -> RobotsFile {
        RobotsFile { location: self.location.clone(), ..RobotsFile::parse(content, self.dialect) }
    }

    /// Every byte, even those past the size limit.
    pub fn content(&self) -> &[u8] {
        self.rules.content()
    }

    /// The bytes that count.
    pub fn counted(&self) -> &[u8] {
        &self.content()[..counted_length(self.content(), self.dialect.size_limit())]
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn availability(&self) -> Availability {
        self.availability
    }

    pub fn answer(&self) -> Option<&Answer> {
        self.answer.as_ref()
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.location.as_ref().map(|location| &location.origin)
    }

    pub fn url(&self) -> Option<&str> {
        self.location.as_ref().map(|location| location.url.as_str())
    }

    pub fn defect(&self) -> Option<Defect> {
        Defect::find(self.content(), self.dialect.size_limit())
    }

    /// Whether it has text, but no record that any crawler knows, as a list given by mistake does.
    pub fn is_foreign(&self) -> bool {
        is_foreign(self.counted())
    }

    /// Whether a refusal or something else stands in place of the site's rules. A 404 hides
    /// nothing, since it is a way to say that there are none.
    pub fn hides_rules(&self) -> bool {
        self.is_withheld() || hides_rules(self.content(), self.dialect)
    }

    /// Whether the server's answer alone shows that the site's rules were not seen.
    pub fn is_withheld(&self) -> bool {
        self.answer().is_some_and(|answer| answer.withholds_file(self.content()))
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    pub fn agent_lines(&self) -> &[AgentLine] {
        &self.agents
    }

    pub fn agents_of(&self, group: &Group) -> &[AgentLine] {
        &self.agents[group.agents.start as usize..group.agents.end as usize]
    }

    pub fn first_line(&self, group: &Group) -> u32 {
        self.agents_of(group)[0].line
    }

    /// How many rules the groups with these numbers have in all.
    pub(super) fn count_rules(&self, groups: &[u32]) -> usize {
        groups.iter().map(|&group| self.groups[group as usize].rules.len()).sum()
    }

    /// The group's rules, less those that Google implies.
    pub fn written_rules(&self, group: &Group) -> impl Iterator<Item = RuleId> + use<'_> {
        group.rules.clone().filter(|&id| !self.rules[id].implied)
    }

    #[inline]
    pub fn agent_value(&self, agent: &AgentLine) -> AgentValue<'_> {
        AgentValue(&self.content()[agent.value.start as usize..agent.value.end as usize])
    }

    pub(super) fn value_of(&self, other: &OtherLine) -> &[u8] {
        &self.content()[other.value_start as usize..][..usize::from(other.value_length)]
    }
}
