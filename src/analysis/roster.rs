//! The crawlers that some files tell apart.

use foldhash::HashSet;

use crate::crawlers::{Agent, Via, catalogue, find};
use crate::robots::RobotsFile;

/// The unnamed crawler, each crawler that the files name, and known ones that follow those by
/// fallback. Every other crawler is treated like one of these.
pub fn roster(files: &[&RobotsFile]) -> Vec<Agent> {
    let values = || {
        files.iter().flat_map(|file| file.agent_lines().iter().map(|line| file.agent_value(line)))
    };
    let mut names = HashSet::from_iter([b"*".to_vec()]);
    let mut newcomer = |name: &[u8]| {
        let agent = Agent::parse(name).ok()?;
        names.insert(agent.name.to_ascii_lowercase()).then_some(agent)
    };
    let mut agents = vec![Agent::unnamed()];
    agents.extend(values().filter_map(|value| newcomer(value.whole())));

    let choices = |agent: &Agent| -> Vec<_> {
        files.iter().map(|file| file.select(agent).set.identity()).collect()
    };
    // Google reads `MJ12bot` as `MJ`. Such a stump is listed only if it is real or fares differently.
    let stumps = values().filter(|value| value.token() != value.whole());
    let stumps: Vec<_> = stumps.filter_map(|value| newcomer(value.token())).collect();
    if !stumps.is_empty() {
        let mut seen: HashSet<_> = agents.iter().map(choices).collect();
        let counts = |agent: &Agent| seen.insert(choices(agent)) || find(&agent.name).is_some();
        agents.extend(stumps.into_iter().filter(counts));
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
