//! Patches that replace, delete or outrank some rules.

use crate::analysis::{Search, agents_to_prove, flips_among};
use crate::crawlers::Agent;
use crate::edit::{Opening, Patch};
use crate::lint::keeps_groups_apart;
use crate::matcher::RuleId;
use crate::robots::{RobotsFile, RuleSet, Selection};

const MAX_ALLOWS: usize = 4;
/// Up to this many URLs are opened one by one, if their block is an accident and no pattern is safe.
pub const MAX_EXCEPTED: usize = 12;

/// Each rule gives way to the patterns. The first keeps its comment, and all keep its spelling.
pub fn replacing(file: &RobotsFile, rules: &[RuleId], patterns: &[Vec<u8>]) -> Patch {
    let content = file.content();
    let mut patch = opening_of(file, rules);
    for line in rules.iter().map(|&id| file.rules().line(id)) {
        let Some(record) = line.record else { continue };
        let key = &content[line.whole.start..record.value.start];
        let mut comment = &content[record.value.end..line.whole.end];
        patch.removed.push(line.number);
        for pattern in patterns {
            let key = if pattern.is_empty() { key.trim_ascii_end() } else { key };
            let text = [key, pattern, std::mem::take(&mut comment)].concat();
            patch.added.push((line.number + 1, text.trim_ascii_end().to_vec()));
        }
    }
    patch
}

/// An empty rule stays where two groups would otherwise run together, even if the reader also
/// deletes all the other rules that `may_go`.
pub fn deleting(file: &RobotsFile, rules: &[RuleId], may_go: &dyn Fn(RuleId) -> bool) -> Patch {
    let mut patch = opening_of(file, rules);
    for line in rules.iter().map(|&id| file.rules().line(id)) {
        patch.removed.push(line.number);
        if keeps_groups_apart(file, &line, |id| rules.contains(&id) || may_go(id)) {
            patch.added.push((line.number + 1, b"Disallow:".to_vec()));
        }
    }
    patch
}

/// The `Allow` lines go above each rule, where parsers that take the first match find them too.
pub fn allowing(file: &RobotsFile, rules: &[RuleId], patterns: &[Vec<u8>]) -> Patch {
    let mut patch = opening_of(file, rules);
    for &id in rules {
        let line = |pattern: &Vec<u8>| (file.rules()[id].line, [b"Allow: ", &pattern[..]].concat());
        patch.added.extend(patterns.iter().map(line));
    }
    patch
}

/// An empty patch that may open what the rules block, to those who obey them.
fn opening_of(file: &RobotsFile, rules: &[RuleId]) -> Patch {
    let groups: Vec<_> = (0..file.groups().len() as u32)
        .filter(|&at| rules.iter().any(|id| file.groups()[at as usize].rules.contains(id)))
        .collect();
    let opening = Opening {
        patterns: rules.iter().map(|&id| file.rules().written_pattern(id).to_vec()).collect(),
        crawlers: crawlers_with(file, |own| own.set.groups.iter().any(|at| groups.contains(at))),
        changes_group: false,
    };
    Patch { opening, ..Patch::default() }
}

/// The training group is left out, so that no patch can take back a refusal of AI training.
pub fn crawlers_with(file: &RobotsFile, is_meant: impl Fn(&Selection) -> bool) -> Vec<Agent> {
    let mut agents = agents_to_prove(&[file]);
    agents.retain(|agent| !agent.is_training_group() && is_meant(&file.select(agent)));
    agents
}

/// The patch, if it is proven and lets the crawler fetch all the paths.
pub fn if_it_opens(
    patch: Patch,
    file: &RobotsFile,
    agent: &Agent,
    paths: &[&[u8]],
) -> Option<Patch> {
    let new = patch.tried_on(file)?;
    let set = new.select(agent).set;
    paths.iter().all(|path| set.decide(path).allowed).then_some(patch)
}

/// Whether the set may allow a path that the `limit` blocks.
pub fn opens_more_than(set: &RuleSet, limit: &RuleSet) -> bool {
    let search = Search::limited();
    let opened = flips_among(limit, set, 1, &|path| set.decide(path).allowed, &search);
    !opened.is_empty() || !search.is_complete()
}

/// The patterns of the paths, unless one has none or they are too many.
pub fn patterns_of(
    paths: &[&[u8]],
    pattern: impl Fn(&[u8]) -> Option<Vec<u8>>,
) -> Option<Vec<Vec<u8>>> {
    let mut patterns = paths.iter().map(|path| pattern(path)).collect::<Option<Vec<_>>>()?;
    patterns.sort_unstable();
    patterns.dedup();
    (patterns.len() <= MAX_ALLOWS).then_some(patterns)
}

/// A pattern for each of the paths, unless they are over the `most`.
pub fn each_exactly(paths: &[&[u8]], most: usize) -> Option<Vec<Vec<u8>>> {
    if paths.len() > most {
        return None;
    }
    paths.iter().map(|path| exactly(path)).collect()
}

/// A pattern for this one URL. A path that has a rule's own marks in it has no such pattern.
pub fn exactly(path: &[u8]) -> Option<Vec<u8>> {
    (!path.contains(&b'*')).then(|| [path, b"$"].concat())
}
