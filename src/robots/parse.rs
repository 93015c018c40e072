//! How a file's lines form groups.

use bytes::Bytes;

use super::file::{AgentLine, Few, Group, OtherLine};
use crate::matcher::{RuleList, Rules};
use crate::syntax::{Key, KeySet, Lines, PlainRule, RecordLine, Span, counted_length};
use crate::target::Dialect;

pub struct Parts {
    pub rules: Rules,
    pub groups: Few<Group>,
    pub agents: Few<AgentLine>,
    pub others: Few<OtherLine>,
    pub other_keys: KeySet,
}

#[inline]
pub fn parse(content: Bytes, dialect: Dialect) -> Parts {
    let counted = &content[..counted_length(&content, dialect.size_limit())];
    let mut parser = Parser {
        content: counted,
        rules: RuleList::with_capacity(counted.len() / 16),
        groups: Few::new(),
        agents: Few::new(),
        others: Few::new(),
        other_keys: KeySet::default(),
    };
    // Each dialect gets a loop of its own, which need not ask for the dialect at each line.
    match dialect {
        Dialect::Google => parser.read(Dialect::Google),
        Dialect::Rfc9309 => parser.read(Dialect::Rfc9309),
    }
    let Parser { rules, groups, agents, others, other_keys, .. } = parser;
    Parts { rules: rules.finish(content), groups, agents, others, other_keys }
}

struct Parser<'a> {
    content: &'a [u8],
    rules: RuleList,
    groups: Few<Group>,
    agents: Few<AgentLine>,
    others: Few<OtherLine>,
    other_keys: KeySet,
}

impl Parser<'_> {
    #[inline(always)]
    fn read(&mut self, dialect: Dialect) {
        let content = self.content;
        let mut lines = Lines::new(content);
        let mut in_agent_run = false;
        while let Some(RecordLine { number, start, record }) = lines.next_record() {
            match record.key {
                Key::Allow | Key::Disallow => {
                    if let Some(key) = record.training_directive(content) {
                        self.add_other(key, record.value);
                        // Google takes these for rules only because it matches keys by prefix.
                        if dialect == Dialect::Rfc9309 {
                            continue;
                        }
                    }
                    // A rule above the first `User-agent` line belongs to no group, and is dropped.
                    if self.groups.is_empty() {
                        continue;
                    }
                    // Only a rule, even an empty one, ends a run of agents.
                    in_agent_run = false;
                    let allow = record.key == Key::Allow;
                    let rule = PlainRule { number, start, value: record.value, allow };
                    self.rules.push(content, rule, true, dialect);
                }
                Key::UserAgent => {
                    if !in_agent_run {
                        self.end_group();
                        self.start_group();
                        in_agent_run = true;
                    }
                    let group = self.groups.len() as u32 - 1;
                    let value = record.value.start as u32..record.value.end as u32;
                    self.agents.push(AgentLine { line: number, group, value });
                }
                Key::Unknown | Key::Unused | Key::Indexing => continue,
                key => {
                    self.add_other(key, record.value);
                    continue;
                }
            }
            // After an agent or a rule most lines are plain rules, which take the fastest way through
            // the scanner.
            while let Some(rule) = lines.next_plain_rule(|bytes| dialect.may_change(bytes)) {
                self.rules.push(content, rule, false, dialect);
                in_agent_run = false;
            }
        }
        self.end_group();
    }

    #[inline(always)]
    fn start_group(&mut self) {
        let (agent, rule) = (self.agents.len() as u32, self.rules.count());
        self.groups.push(Group { agents: agent..agent, rules: rule..rule });
    }

    #[inline(always)]
    fn end_group(&mut self) {
        if let Some(group) = self.groups.last_mut() {
            group.agents.end = self.agents.len() as u32;
            group.rules.end = self.rules.count();
        }
    }

    #[inline(always)]
    fn add_other(&mut self, key: Key, value: Span) {
        self.other_keys.insert(key);
        self.others.push(OtherLine {
            key,
            value_start: value.start as u32,
            value_length: (value.end - value.start) as u16,
            agents_above: self.agents.len() as u32,
        });
    }
}
