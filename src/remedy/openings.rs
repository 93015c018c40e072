//! Patches that let a crawler back in, take out a rule, or correct a `Sitemap` line.

use super::lines::{crawlers_with, deleting, opens_more_than, replacing};
use crate::analysis::Search;
use crate::crawlers::{Agent, SEARCH_CRAWLERS, catalogue};
use crate::edit::{Opening, Patch, Whom, unblock};
use crate::harm::{Audience, shut_out};
use crate::lint::{self, Finding, Options, fix_one};
use crate::matcher::RuleId;
use crate::robots::RobotsFile;
use crate::syntax::AgentValue;

/// Lets in crawlers that are shut out. Any other crawler that the rule names stays out, and
/// what is kept from a search engine that is let in already stays closed.
pub fn let_in(file: &RobotsFile, agents: &[Agent]) -> Option<Patch> {
    let search = Search::limited();
    let rule_for = |agent| shut_out(&file.select(agent).set, &search)?.rule;
    let mut rules: Vec<_> = agents.iter().filter_map(rule_for).collect();
    rules.sort_unstable();
    rules.dedup();
    if rules.is_empty() || rules.iter().any(|&id| file.is_training_directive(id)) {
        return None;
    }
    let engine = engine_that_is_in(file);
    let is_in = |new: &RobotsFile, agent: &Agent| {
        let set = new.select(agent).set;
        let is_held_to_engine =
            agent.crawler.is_none() || Audience::of(agent) == Audience::WebSearch;
        let limit = engine.as_ref().filter(|_| is_held_to_engine).map(|one| file.select(one).set);
        shut_out(&set, &search).is_none()
            && !limit.is_some_and(|limit| opens_more_than(&set, &limit))
    };
    let works = |patch: &Patch| {
        patch.tried_on(file).is_some_and(|new| agents.iter().all(|agent| is_in(&new, agent)))
    };
    let ways = [parting_groups, dropping_own_group, joining_engine, emptying_rule, leaving_group];
    ways.iter().filter_map(|way| way(file, agents, &rules)).find(works)
}

fn engine_that_is_in(file: &RobotsFile) -> Option<Agent> {
    let is_in = |agent: &Agent| shut_out(&file.select(agent).set, &Search::limited()).is_none();
    SEARCH_CRAWLERS.into_iter().map(Agent::named).find(is_in)
}

/// Where only Google is let in by name, Bing is to be named beside it, and the other way round.
fn joining_engine(file: &RobotsFile, agents: &[Agent], _: &[RuleId]) -> Option<Patch> {
    let ([agent], Some(engine)) = (agents, engine_that_is_in(file)) else { return None };
    let name = agent.crawler?.name;
    let without_group = unblock(file, &Whom::Named(agents.to_vec())).ok()?.content;
    let mut patch = Patch::between(file.content(), &without_group, Opening::default());
    for &group in file.select(&engine).set.groups {
        let line = file.agents_of(&file.groups()[group as usize])[0].line;
        patch.added.push((line, format!("User-agent: {name}").into_bytes()));
    }
    let follows = |other: &Agent| {
        other.aliases.iter().any(|alias| alias.name.eq_ignore_ascii_case(name.as_bytes()))
    };
    let mut crawlers: Vec<_> = catalogue().iter().map(|known| Agent::named(known.name)).collect();
    crawlers.retain(follows);
    patch.opening = Opening { patterns: vec![b"/".to_vec()], crawlers, changes_group: true };
    Some(patch)
}

/// The rule was meant for the crawlers further down, whose group has run into this one.
fn parting_groups(file: &RobotsFile, _: &[Agent], rules: &[RuleId]) -> Option<Patch> {
    let findings = lint::lint(file, &Options::default()).shown;
    let group = file.groups().iter().find(|group| group.rules.contains(&rules[0]))?;
    let names = file.agents_of(group);
    let line_of = |finding: &Finding| finding.place.map_or(0, |place| place.line);
    let finding = findings.iter().find(|finding| {
        finding.check.code == "merged-groups"
            && (names[0].line..names[names.len() - 1].line).contains(&line_of(finding))
    })?;
    let above = names.iter().filter(|name| name.line <= line_of(finding));
    let above: Vec<_> = above.map(|name| file.agent_value(name)).collect();
    let opening = opening_for(file, &above);
    Some(Patch::between(file.content(), fix_one(file, finding)?.content(), opening))
}

/// Without a group of their own, the crawlers are still kept from carts and the like by `*`.
fn dropping_own_group(file: &RobotsFile, agents: &[Agent], _: &[RuleId]) -> Option<Patch> {
    let new = unblock(file, &Whom::Named(agents.to_vec())).ok()?.content;
    Some(Patch::between(file.content(), &new, opening_for(file, &names_of(file, agents))))
}

fn emptying_rule(file: &RobotsFile, agents: &[Agent], rules: &[RuleId]) -> Option<Patch> {
    let own = names_of(file, agents);
    let is_to_be_let_in = |name: AgentValue| {
        let audience = Agent::of_line(name.whole()).map(|agent| Audience::of(&agent));
        is_among(name, &own) || audience.is_ok_and(|audience| audience <= Audience::OtherSearch)
    };
    let groups = file.groups().iter().filter(|one| rules.iter().any(|id| one.rules.contains(id)));
    let mut names = groups.flat_map(|group| file.agents_of(group));
    names
        .all(|line| is_to_be_let_in(file.agent_value(line)))
        .then(|| replacing(file, rules, &[Vec::new()]))
}

fn leaving_group(file: &RobotsFile, agents: &[Agent], rules: &[RuleId]) -> Option<Patch> {
    let own = names_of(file, agents);
    let groups = file.groups().iter().filter(|one| rules.iter().any(|id| one.rules.contains(id)));
    let names = groups.flat_map(|group| file.agents_of(group));
    let removed = names.filter(|line| is_among(file.agent_value(line), &own)).map(|line| line.line);
    Some(Patch { removed: removed.collect(), added: Vec::new(), opening: opening_for(file, &own) })
}

/// The names, or the `*`, by which the crawlers find their groups.
fn names_of<'a>(file: &'a RobotsFile, agents: &'a [Agent]) -> Vec<AgentValue<'a>> {
    agents.iter().filter_map(|agent| file.select(agent).group_name()).map(AgentValue).collect()
}

fn is_among(name: AgentValue, names: &[AgentValue]) -> bool {
    names.iter().any(|other| {
        (name.is_global() && other.is_global()) || name.whole().eq_ignore_ascii_case(other.whole())
    })
}

/// The whole site may open to the crawlers that find their group by one of the names.
fn opening_for(file: &RobotsFile, names: &[AgentValue]) -> Opening {
    let crawlers = crawlers_with(file, |selection| {
        selection.group_name().is_some_and(|name| is_among(AgentValue(name), names))
    });
    Opening { patterns: vec![b"/".to_vec()], crawlers, changes_group: true }
}

/// Takes out the rule on that line.
pub fn delete_rule(file: &RobotsFile, line: u32) -> Option<Patch> {
    let patch = deleting(file, &[disallow_on(file, line)?], &|_| true);
    patch.tried_on(file).map(|_| patch)
}

/// Leaves the rule on that line with no value, so that its group cannot run into the next.
pub fn empty_rule(file: &RobotsFile, line: u32) -> Option<Patch> {
    let patch = replacing(file, &[disallow_on(file, line)?], &[Vec::new()]);
    patch.tried_on(file).map(|_| patch)
}

fn disallow_on(file: &RobotsFile, line: u32) -> Option<RuleId> {
    let rules = file.rules();
    (0..rules.count()).find(|&id| rules[id].line == line && !rules[id].allow)
}

/// The validator's fix for the `Sitemap` on that line.
pub fn sitemap_line_fix(file: &RobotsFile, line: u32) -> Option<Patch> {
    let findings = lint::lint(file, &Options::default()).shown;
    let is_on_line = |finding: &&Finding| finding.place.is_some_and(|place| place.line == line);
    let new = findings.iter().filter(is_on_line).find_map(|finding| fix_one(file, finding))?;
    let patch = Patch::between(file.content(), new.content(), Opening::default());
    patch.tried_on(file).map(|_| patch)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    fn text(old: &RobotsFile, patch: Option<Patch>) -> Option<String> {
        Some(String::from_utf8(patch?.tried_on(old)?.content().to_vec()).unwrap())
    }

    fn with_google_in(old: &str) -> Option<String> {
        let old = file(old);
        text(&old, let_in(&old, &[Agent::named("Googlebot")]))
    }

    #[test]
    fn search_is_let_in_and_the_others_stay_out() {
        for (old, new) in [
            ("User-agent: *\nDisallow: / # staging", "User-agent: *\nDisallow: # staging"),
            ("User-agent: *\nUser-agent: GPTBot\nDisallow: /", "User-agent: GPTBot\nDisallow: /"),
            (
                "User-agent: *\nDisallow: /\nUser-agent: bingbot\nDisallow: /admin/",
                "User-agent: *\nDisallow: /\nUser-agent: Googlebot\nUser-agent: bingbot\nDisallow: /admin/",
            ),
            (
                "User-agent: *\nCrawl-delay: 5\n\nUser-agent: BadBot\nDisallow: /",
                "User-agent: *\nCrawl-delay: 5\nDisallow:\n\nUser-agent: BadBot\nDisallow: /",
            ),
            (
                "User-agent: *\nCrawl-delay: 5\nDisallow: /cart\nUser-agent: Googlebot\nDisallow: /\n",
                "User-agent: *\nCrawl-delay: 5\nDisallow: /cart\n",
            ),
        ] {
            assert_eq!(with_google_in(old).as_deref(), Some(new));
        }
        assert_eq!(with_google_in("User-agent: *\nDisallowAITraining: /"), None);
    }
}
