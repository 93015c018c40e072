//! The crawlers that some files tell apart.

use foldhash::HashSet;

use crate::crawlers::{Agent, Crawler, Via, catalogue, find};
use crate::robots::RobotsFile;

/// The unnamed crawler, each crawler that the files name, and known ones that follow those by
/// fallback. Every other crawler is treated like one of these.
pub fn distinct_agents(files: &[&RobotsFile]) -> Vec<Agent> {
    let values = || {
        files.iter().flat_map(|file| file.agent_lines().iter().map(|line| file.agent_value(line)))
    };
    let mut names = HashSet::from_iter([b"*".to_vec()]);
    let mut unseen_agent = |name: &[u8]| {
        let agent = Agent::parse(name).ok()?;
        names.insert(agent.name.to_ascii_lowercase()).then_some(agent)
    };
    let mut agents = vec![Agent::unnamed()];
    agents.extend(values().filter_map(|value| unseen_agent(value.whole())));

    let group_sets = |agent: &Agent| -> Vec<_> {
        files.iter().map(|file| file.select(agent).set.identity()).collect()
    };
    // Google reads `MJ12bot` as `MJ`. Such a name is listed only if it is real or fares differently.
    let truncated_names = values().filter(|value| value.token() != value.whole());
    let truncated_names: Vec<_> =
        truncated_names.filter_map(|value| unseen_agent(value.token())).collect();
    if !truncated_names.is_empty() {
        let mut seen: HashSet<_> = agents.iter().map(group_sets).collect();
        let counts = |agent: &Agent| seen.insert(group_sets(agent)) || find(&agent.name).is_some();
        agents.extend(truncated_names.into_iter().filter(counts));
    }

    let falls_back = |agent: &Agent| {
        let mut aliases = files.iter().filter_map(|file| file.select(agent).alias);
        aliases.any(|alias| alias.via == Via::Fallback)
    };
    let is_named = |name: &&str| names.contains(name.to_ascii_lowercase().as_bytes());
    let followers = catalogue()
        .iter()
        .filter(|crawler| crawler.fallbacks.iter().any(is_named) && !is_named(&crawler.name));
    agents.extend(followers.map(|crawler| Agent::named(crawler.name)).filter(falls_back));
    agents
}

/// The known crawlers that all of the files treat as they do an unnamed one.
pub fn global_followers(files: &[&RobotsFile]) -> impl Iterator<Item = &'static Crawler> {
    catalogue().iter().filter(|crawler| {
        let agent = Agent::named(crawler.name);
        let is_unnamed = |file: &&RobotsFile| {
            file.select(&agent).alias.is_none_or(|alias| alias.via == Via::Global)
        };
        crawler.ignores_global != Some(true) && files.iter().all(is_unnamed)
    })
}
