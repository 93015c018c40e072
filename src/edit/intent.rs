//! Blocks or allows a pattern for some crawlers, by the smallest edit that can be proven.

use foldhash::HashSet;

use super::draft::Draft;
use super::proof::{EditError, Pattern, Promise};
use super::rule_plan::Goal;
use crate::analysis::{Search, counterexample, distinct_agents};
use crate::crawlers::{Agent, Via, catalogue, find};
use crate::robots::{GROUP_KEYS, RobotsFile, answers_to};
use crate::syntax::{AgentValue, Key, excerpt};
use crate::target::Dialect;

pub enum Whom {
    /// Also those that neither the file nor the catalogue names.
    Everyone,
    Named(Vec<Agent>),
}

pub struct Edited {
    pub content: Vec<u8>,
    /// Those that were named, and for which some verdict changes.
    pub changed: Vec<Agent>,
    /// Those that change because they fall back on one of these.
    pub followers: Vec<Agent>,
}

/// How a crawler that shares a group with others gets rules of its own.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// Its name moves to a new group, with copies of the rules.
    Split,
    /// Nothing is removed: a second group with its name outranks the first.
    Add,
}

pub fn set_verdict(
    file: &RobotsFile,
    whom: Whom,
    pattern: &Pattern,
    allow: bool,
) -> Result<Edited, EditError> {
    EditError::unless_editable(file)?;
    let files = Dialect::BOTH.map(|dialect| RobotsFile::parse(file.content(), dialect));
    let (old, goal) = (&files[0], Goal { pattern, allow, search: Search::limited() });
    let in_file = distinct_agents(&[old]);
    let named = match whom {
        Whom::Named(agents) => agents,
        Whom::Everyone => everyone(&in_file),
    };
    if let Some(odd) =
        named.iter().find(|one| one.name.iter().any(|&byte| byte < b' ' || byte == b'#'))
    {
        return Err(EditError(format!("'{}' cannot be written as a name", excerpt(&odd.name))));
    }
    let followers = followers(old, &named);
    let crawlers = [&named[..], &followers[..]].concat();

    // Crawlers that obey the same groups need the same change.
    let mut alike = Vec::<(&[u32], Vec<&Agent>)>::new();
    for agent in &named {
        let groups = old.select(agent).set.groups;
        match alike.iter_mut().find(|(known, _)| std::ptr::eq(*known, groups)) {
            Some((_, agents)) => agents.push(agent),
            None => alike.push((groups, vec![agent])),
        }
    }
    let needs_change = |agent: &Agent| {
        files.iter().any(|file| {
            let (set, pattern) = (file.select(agent).set, pattern.compared(file.dialect()));
            counterexample(&set, pattern, allow, &goal.search).is_some()
        })
    };
    alike.retain(|(_, agents)| needs_change(agents[0]));

    let tokens: HashSet<_> =
        named.iter().map(|one| AgentValue(&one.name).token().to_ascii_lowercase()).collect();
    let is_truncated_name = |agent: &Agent| {
        let is_written = |line| old.agent_value(line).whole().eq_ignore_ascii_case(&agent.name);
        tokens.contains(&agent.name.to_ascii_lowercase())
            && find(&agent.name).is_none()
            && !old.agent_lines().iter().any(is_written)
    };
    let names: HashSet<_> = crawlers.iter().map(lower_name).collect();
    let bystanders =
        in_file.iter().filter(|one| !names.contains(&lower_name(one)) && !is_truncated_name(one));
    let shared = bystanders.flat_map(|agent| old.select(agent).set.groups).copied().collect();

    let promise =
        Promise { pattern, allow, crawlers: &crawlers, is_truncated_name: &is_truncated_name };
    let attempt = |way| {
        let mut editor = Editor {
            old,
            draft: Draft::new(old.content()),
            goal: &goal,
            shared: &shared,
            way,
            new_groups: Vec::new(),
            added: HashSet::default(),
        };
        alike.iter().for_each(|(groups, agents)| editor.change(groups, agents));
        let content = editor.finish();
        if content.len() > Dialect::Google.size_limit() {
            return Err(EditError(
                "the edit would take the file past the 500 KiB that Google reads".into(),
            ));
        }
        for old in &files {
            promise.prove(old, &RobotsFile::parse(&content, old.dialect()))?;
        }
        Ok(content)
    };
    let content = attempt(Way::Split).or_else(|error| attempt(Way::Add).or(Err(error)))?;
    Ok(Edited {
        content,
        changed: alike.iter().flat_map(|(_, agents)| agents.iter().copied().cloned()).collect(),
        followers: followers.iter().filter(|agent| needs_change(agent)).cloned().collect(),
    })
}

fn lower_name(agent: &Agent) -> Vec<u8> {
    agent.name.to_ascii_lowercase()
}

/// Those that `*` does not reach must be named.
fn everyone(in_file: &[Agent]) -> Vec<Agent> {
    let names: HashSet<_> = in_file.iter().map(lower_name).collect();
    let unreached = catalogue().iter().filter(|crawler| crawler.ignores_global == Some(true));
    let unreached = unreached.map(|crawler| Agent::named(crawler.name));
    in_file
        .iter()
        .cloned()
        .chain(unreached.filter(|one| !names.contains(&lower_name(one))))
        .collect()
}

/// The known crawlers that look for the group of a named one before they find any other.
fn followers(file: &RobotsFile, named: &[Agent]) -> Vec<Agent> {
    let names: HashSet<_> = named.iter().map(lower_name).collect();
    let is_named = |name: &&str| names.contains(name.to_ascii_lowercase().as_bytes());
    let candidates =
        catalogue().iter().filter(|one| one.fallbacks.iter().any(is_named) && !is_named(&one.name));
    let follows = |agent: &Agent| {
        let found = file.select(agent).alias;
        let place = agent
            .aliases
            .iter()
            .position(|alias| found.is_some_and(|found| std::ptr::eq(alias, found)));
        let tried = &agent.aliases[..place.map_or(agent.aliases.len(), |place| place + 1)];
        tried.iter().any(|alias| alias.via == Via::Fallback && names.contains(&*alias.name))
    };
    candidates.map(|crawler| Agent::named(crawler.name)).filter(follows).collect()
}

struct NewGroup<'a> {
    names: Vec<&'a [u8]>,
    body: Vec<Vec<u8>>,
}

struct Editor<'a> {
    old: &'a RobotsFile,
    draft: Draft<'a>,
    goal: &'a Goal<'a>,
    /// The groups that some crawler obeys which is not to change.
    shared: &'a HashSet<u32>,
    way: Way,
    new_groups: Vec<NewGroup<'a>>,
    /// The lines that each old group has been given.
    added: HashSet<(u32, Vec<u8>)>,
}

impl<'a> Editor<'a> {
    fn change(&mut self, groups: &[u32], agents: &[&'a Agent]) {
        let is_own = |agent: &&Agent| {
            let via = self.old.select(agent).alias.map(|alias| alias.via);
            via.is_some_and(|via| via == Via::Own || *agent.name == *b"*")
        };
        let (owners, others): (Vec<_>, Vec<_>) = agents.iter().copied().partition(is_own);
        let is_shared = groups.iter().any(|group| self.shared.contains(group));
        match self.way {
            _ if !is_shared && !groups.is_empty() => self.change_in_place(groups),
            Way::Add if !owners.is_empty() => {
                let kept: Vec<_> = self.rules_of(groups).map(|at| self.draft.text(at)).collect();
                self.add_group(&owners, self.goal.additions(&kept));
                self.copy_group(groups, &others);
            }
            _ => {
                self.copy_group(groups, agents);
                owners.iter().for_each(|agent| self.take_name_out(groups, agent));
            }
        }
    }

    fn rules_of(&self, groups: &[u32]) -> impl Iterator<Item = usize> {
        groups.iter().flat_map(|&group| self.draft.groups[group as usize].rules.iter().copied())
    }

    fn is_opposed(&self, at: usize) -> bool {
        (self.draft.key(at) == Some(Key::Allow)) != self.goal.allow
    }

    fn change_in_place(&mut self, groups: &[u32]) {
        let is_to_go = |&at: &usize| {
            self.way == Way::Split && self.is_opposed(at) && self.goal.covers(self.draft.value(at))
        };
        let (gone, kept): (Vec<_>, Vec<_>) = self.rules_of(groups).partition(is_to_go);
        let additions =
            self.goal.additions(&kept.iter().map(|&at| self.draft.text(at)).collect::<Vec<_>>());
        gone.iter().for_each(|&at| self.draft.remove_but_for_comment(at));
        // The last is the site's own, where a host puts its block above the file.
        let last = groups[groups.len() - 1];
        for &group in groups {
            let rules = self.draft.groups[group as usize].rules.clone();
            let mut lines = if group == last { additions.clone() } else { Vec::new() };
            // A group that lost its last rule would run into the next one.
            if lines.is_empty()
                && !rules.is_empty()
                && rules.iter().all(|&at| self.draft.is_removed(at))
            {
                lines.push(self.goal.line(&self.goal.pattern.written));
            }
            lines.retain(|line| self.added.insert((group, line.clone())));
            let empty =
                rules.iter().find(|&&at| self.draft.value(at).is_empty() && !lines.is_empty());
            let freed = empty.or_else(|| rules.iter().find(|&&at| self.draft.is_removed(at)));
            // For crawlers that take the first match, an `Allow` goes first.
            let edge = if self.goal.allow {
                rules.first().copied()
            } else {
                rules.last().map(|at| at + 1)
            };
            let below_agents =
                self.draft.groups[group as usize].agents.last().map_or(0, |at| at + 1);
            let place = freed.copied().or(edge).unwrap_or(below_agents);
            empty.into_iter().for_each(|&at| self.draft.remove_but_for_comment(at));
            lines.iter().for_each(|line| self.draft.insert(place, line));
        }
    }

    /// A group of their own for the agents, with all that they obeyed until now.
    fn copy_group(&mut self, groups: &[u32], agents: &[&'a Agent]) {
        let mut seen = HashSet::default();
        let is_wanted = |&at: &usize| {
            let (key, value) = (self.draft.key(at), self.draft.value(at));
            // Any other never matches, and would only repeat a mistake.
            matches!(value, [b'/' | b'*', ..])
                && seen.insert((key == Some(Key::Allow), value))
                && !self.goal.covers(value)
        };
        let mut kept: Vec<_> =
            self.rules_of(groups).filter(is_wanted).map(|at| self.draft.text(at)).collect();
        let mut additions = self.goal.additions(&kept);
        if kept.is_empty() && additions.is_empty() {
            additions.push(self.goal.line(&self.goal.pattern.written));
        }
        let place = if self.goal.allow { 0 } else { kept.len() };
        kept.splice(place..place, additions.iter().map(Vec::as_slice));
        for agent in agents {
            let selection = self.old.select(agent);
            let records = GROUP_KEYS.into_iter().flat_map(|key| {
                selection
                    .values(key)
                    .map(move |value| [key.name().as_bytes(), b": ", value].concat())
            });
            self.add_group(
                &[agent],
                records.chain(kept.iter().map(|line| line.to_vec())).collect(),
            );
        }
    }

    fn add_group(&mut self, agents: &[&'a Agent], body: Vec<Vec<u8>>) {
        let names = agents.iter().map(|agent| &*agent.name);
        match self.new_groups.iter_mut().find(|group| group.body == body) {
            Some(group) => group.names.extend(names),
            None => self.new_groups.push(NewGroup { names: names.collect(), body }),
        }
    }

    /// A group that is left with no name goes too, or its rules would join the one above.
    fn take_name_out(&mut self, groups: &[u32], agent: &Agent) {
        let Some(alias) = self.old.select(agent).alias else { return };
        for &group in groups {
            let lines = &self.draft.groups[group as usize];
            let (agents, all) = (lines.agents.clone(), lines.all.clone());
            for &at in &agents {
                if answers_to(AgentValue(self.draft.value(at)), alias).is_some() {
                    self.draft.remove_but_for_comment(at);
                }
            }
            if agents.iter().all(|&at| self.draft.is_removed(at)) {
                for at in all {
                    if self
                        .draft
                        .key(at)
                        .is_some_and(|key| key.is_rule() || GROUP_KEYS.contains(&key))
                    {
                        self.draft.remove_but_for_comment(at);
                    }
                }
            }
        }
    }

    fn finish(mut self) -> Vec<u8> {
        let (draft, end) = (&mut self.draft, usize::MAX);
        let mut needs_gap =
            draft.lines.len().checked_sub(1).is_some_and(|last| !draft.is_blank(last));
        // Only a rule ends a run of agents, and a `Crawl-delay` or `Sitemap` line does not.
        if let Some(open) = draft.groups.last().filter(|group| group.rules.is_empty())
            && let Some(&last_agent) = open.agents.last()
            && open.agents.iter().any(|&at| !draft.is_removed(at))
            && !self.added.iter().any(|(group, _)| *group as usize == draft.groups.len() - 1)
            && !self.new_groups.is_empty()
        {
            draft.insert(last_agent + 1, b"Disallow:");
        }
        for group in &self.new_groups {
            if std::mem::replace(&mut needs_gap, true) {
                draft.insert(end, b"");
            }
            group
                .names
                .iter()
                .for_each(|name| draft.insert(end, &[b"User-agent: ", *name].concat()));
            group.body.iter().for_each(|line| draft.insert(end, line));
        }
        self.draft.finish()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::matcher::pattern::matches;
    use crate::testing::{agent, file, group_lines, seeded, short_paths};

    fn edited(text: &str, names: &str, pattern: &str, allow: bool) -> Result<String, EditError> {
        let whom = match names {
            "all" => Whom::Everyone,
            _ => Whom::Named(names.split(',').map(agent).collect()),
        };
        let edited = set_verdict(&file(text), whom, &Pattern::parse(pattern.as_bytes())?, allow)?;
        Ok(String::from_utf8(edited.content).unwrap())
    }

    #[test]
    fn the_edit_is_the_one_that_a_careful_person_makes() {
        for (old, names, pattern, allow, new) in [
            ("", "a,b", "/", false, "User-agent: a\nUser-agent: b\nDisallow: /\n"),
            (
                "User-agent: *\r\nCrawl-delay: 5",
                "a",
                "/",
                false,
                "User-agent: *\r\nDisallow:\r\nCrawl-delay: 5\r\n\r\nUser-agent: a\r\nCrawl-delay: 5\r\nDisallow: /\r\n",
            ),
            (
                "User-agent: *\nDisallow: /x # why\n",
                "a",
                "/y",
                false,
                "User-agent: *\nDisallow: /x # why\n\nUser-agent: a\nDisallow: /x\nDisallow: /y\n",
            ),
            (
                "User-agent: a\nUser-agent: b\nDisallow: /\n",
                "a",
                "/y",
                true,
                "User-agent: b\nDisallow: /\n\nUser-agent: a\nAllow: /y\nDisallow: /\n",
            ),
            (
                "User-agent: a\nAllow: /p/x # old\nAllow: /*.css\n",
                "a",
                "/p/",
                false,
                "User-agent: a\n# old\nDisallow: /p/\nDisallow: /p/*.css\nAllow: /*.css\n",
            ),
            ("User-agent: a\nDisallow:\n", "a", "/", false, "User-agent: a\nDisallow: /\n"),
            ("User-agent: a\nDisallow: /\n", "a", "/", true, "User-agent: a\nAllow: /\n"),
        ] {
            assert_eq!(edited(old, names, pattern, allow).unwrap(), new);
        }
    }

    #[test]
    fn what_cannot_be_proven_is_refused_with_an_example() {
        let error = edited("User-agent: a\nDisallow: /", "a", "/d/index.html", true).unwrap_err();
        assert!(
            error.0.contains("/d/ would be allowed for a under the google dialect"),
            "{error:?}"
        );
    }

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn an_edit_agrees_with_brute_force(
            text in group_lines(),
            names in "a|b,c|Googlebot|\\*|all",
            pattern in "/[ab*]{0,2}(\\*[ab]\\$)?",
            allow: bool,
        ) {
            let new = edited(&text, &names, &pattern, allow).unwrap();
            prop_assert_eq!(&edited(&new, &names, &pattern, allow).unwrap(), &new);
            let (old, new) = (file(&text), file(&new));
            for name in ["a", "b", "c", "z", "Googlebot", "Applebot", "AdsBot-Google"] {
                let one = agent(name);
                let via = old.select(&one).alias.map(|alias| alias.via);
                let is_meant = names == "all"
                    || names.split(',').any(|named| named == name)
                    || (names == "Googlebot" && name == "Applebot")
                    || (names == "*" && name != "AdsBot-Google" && via.is_none_or(|via| via == Via::Global));
                for path in short_paths().iter().filter(|path| path.len() < 6) {
                    let is_set = is_meant && matches(pattern.as_bytes(), path);
                    let expected = if is_set { allow } else { old.decide(&one, path).allowed };
                    prop_assert_eq!(new.decide(&one, path).allowed, expected, "{}", name);
                }
                prop_assert_eq!(old.select(&one).crawl_delay(), new.select(&one).crawl_delay());
            }
        }
    }
}
