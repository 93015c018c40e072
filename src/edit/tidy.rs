//! Makes a file shorter, with nothing changed for any crawler.

use foldhash::{HashMap, HashSet};

use super::draft::Draft;
use super::proof::{EditError, reads_the_same};
use crate::analysis::{RuleEffect, Search, rule_effects};
use crate::robots::RobotsFile;
use crate::syntax::Key;
use crate::target::Dialect;

/// Dropping rules can make two groups alike, and merging can show more to drop.
const MAX_ROUNDS: usize = 8;

type Step = fn(&[u8]) -> Vec<u8>;

/// Of each pair, the second is tried if the first cannot be proven.
const STEPS: [[Step; 2]; 2] = [
    [|content| merged(content, true), |content| merged(content, false)],
    [without_redundant_rules, |content| without_rules(content, |_| false)],
];

pub fn tidy(file: &RobotsFile) -> Result<Vec<u8>, EditError> {
    EditError::unless_editable(file)?;
    let (mut content, mut idle_steps) = (file.content().to_vec(), 0);
    for steps in STEPS.iter().cycle().take(STEPS.len() * MAX_ROUNDS) {
        let is_proven = |new: &Vec<u8>| {
            *new == content
                || Dialect::BOTH.into_iter().all(|dialect| reads_the_same(&content, new, dialect))
        };
        let Some(new) = steps.iter().map(|step| step(&content)).find(is_proven) else {
            return Err(EditError("no edit can be proven within the work limit".into()));
        };
        idle_steps = if new == content { idle_steps + 1 } else { 0 };
        content = new;
        if idle_steps == STEPS.len() {
            break;
        }
    }
    // A rule that could not be judged has been kept, and the file must not pass for tidy.
    let (tidied, search) = (file.edited(&content), Search::limited());
    rule_effects(&tidied, &search);
    if !search.is_complete() {
        return Err(EditError("not every rule could be judged within the work limit".into()));
    }
    Ok(content)
}

fn without_redundant_rules(content: &[u8]) -> Vec<u8> {
    let [google, standard] = Dialect::BOTH.map(|dialect| {
        let file = RobotsFile::parse(content, dialect);
        let (rules, effects) = (file.rules(), rule_effects(&file, &Search::limited()));
        let is_redundant = |&id: &u32| match effects[id as usize] {
            // `Allow: /` is how people say that the rest is open.
            RuleEffect::Redundant(None) => rules.pattern(id) != b"/",
            effect => matches!(effect, RuleEffect::Redundant(_)),
        };
        let written = (0..rules.count()).filter(|&id| !rules[id].implied);
        written.filter(is_redundant).map(|id| rules[id].line).collect::<HashSet<_>>()
    });
    without_rules(content, |line| google.contains(&line) && standard.contains(&line))
}

/// Less the rules that repeat one of their group, and those on these lines.
fn without_rules(content: &[u8], is_redundant: impl Fn(u32) -> bool) -> Vec<u8> {
    let mut draft = Draft::new(content);
    for rules in std::mem::take(&mut draft.groups).into_iter().map(|group| group.rules) {
        let mut seen = HashSet::default();
        let mut is_to_go = |&at: &usize| {
            let rule = (draft.key(at) == Some(Key::Allow), draft.value(at));
            is_redundant(draft.lines[at].number) || !seen.insert(rule)
        };
        let gone: Vec<_> = rules.iter().copied().filter(&mut is_to_go).collect();
        // A group that lost its last rule would run into the next one.
        let spared = usize::from(gone.len() == rules.len());
        gone.into_iter().skip(spared).for_each(|at| draft.remove_but_for_comment(at));
    }
    draft.finish()
}

/// What a line means, whatever its spelling.
type Meaning<'a> = (&'static str, &'a [u8]);

fn meaning<'a>(draft: &Draft<'a>, at: usize) -> Meaning<'a> {
    match draft.key(at) {
        None | Some(Key::Unknown | Key::Unused | Key::Indexing) => ("", draft.text(at)),
        Some(key) => (key.name(), draft.value(at)),
    }
}

/// Each group's names move to the first with the same rules and records.
fn merged(content: &[u8], with_records: bool) -> Vec<u8> {
    let mut draft = Draft::new(content);
    let groups = std::mem::take(&mut draft.groups);
    let mut firsts = HashMap::default();
    // Cloudflare writes its block anew, so nothing may move into it or out of it.
    let is_border = |&at: &usize| {
        let line = draft.whole(at);
        line.starts_with(b"# BEGIN Cloudflare") || line.starts_with(b"# END Cloudflare")
    };
    let borders: Vec<_> = (0..draft.lines.len()).filter(is_border).collect();
    for group in groups.iter().filter(|group| !group.rules.is_empty()) {
        let says_something = |&at: &usize| {
            !draft.text(at).is_empty()
                && !matches!(draft.key(at), Some(Key::UserAgent | Key::Sitemap))
        };
        let body: Vec<_> = group.all.clone().filter(says_something).collect();
        let (mut rules, records): (Vec<_>, Vec<_>) = body
            .iter()
            .map(|&at| meaning(&draft, at))
            .partition(|line| matches!(line.0, "Allow" | "Disallow"));
        // A record among the names is for only some of them.
        let below_agents = group.agents[group.agents.len() - 1] + 1;
        if body[0] < below_agents || !(with_records || records.is_empty()) {
            continue;
        }
        rules.sort_unstable();
        rules.dedup();
        let likeness = (rules, records, borders.partition_point(|&at| at < group.agents[0]));
        match firsts.get_mut(&likeness) {
            Some(first) => Home::take_in(first, &mut draft, &group.agents, &body),
            None => drop(firsts.insert(likeness, Home::new(&draft, &group.agents, &body))),
        }
    }
    draft.finish()
}

/// A group that others are merged into.
struct Home<'a> {
    below_agents: usize,
    places: HashMap<Meaning<'a>, usize>,
    names: HashSet<Vec<u8>>,
    /// Each with the place of its line.
    comments: HashSet<(usize, &'a [u8])>,
}

impl<'a> Home<'a> {
    fn new(draft: &Draft<'a>, agents: &[usize], body: &[usize]) -> Home<'a> {
        let comments_of = |&at: &usize| {
            (start_of_comments(draft, at)..=at)
                .filter_map(move |one| Some((at, draft.comment(one)?)))
        };
        Home {
            below_agents: agents[agents.len() - 1] + 1,
            places: body.iter().rev().map(|&at| (meaning(draft, at), at)).collect(),
            names: agents.iter().map(|&at| draft.value(at).to_ascii_lowercase()).collect(),
            comments: body.iter().flat_map(comments_of).collect(),
        }
    }

    fn take_in(&mut self, draft: &mut Draft<'a>, agents: &[usize], body: &[usize]) {
        for &at in agents {
            let is_new = self.names.insert(draft.value(at).to_ascii_lowercase());
            for one in start_of_comments(draft, at)..=at {
                let line = if is_new { Some(draft.whole(one)) } else { draft.comment(one) };
                line.into_iter().for_each(|line| draft.insert(self.below_agents, line));
            }
        }
        for &at in body {
            let place = self.places[&meaning(draft, at)];
            for one in start_of_comments(draft, at)..=at {
                if let Some(comment) =
                    draft.comment(one).filter(|&text| self.comments.insert((place, text)))
                {
                    draft.insert(place, comment);
                }
            }
        }
        for &at in agents.iter().chain(body) {
            let start = start_of_comments(draft, at);
            let blank = (0..start).rev().take_while(|&above| draft.is_blank(above)).count();
            (start - blank..=at).for_each(|one| draft.remove(one));
        }
    }
}

/// Comments that stand right above a line belong to it.
fn start_of_comments(draft: &Draft, at: usize) -> usize {
    let is_comment =
        |&above: &usize| draft.text(above).is_empty() && draft.comment(above).is_some();
    at - (0..at).rev().take_while(is_comment).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{agent, file, group_lines, seeded, short_paths};

    fn tidied(text: &str) -> String {
        String::from_utf8(tidy(&file(text)).unwrap()).unwrap()
    }

    #[test]
    fn comments_stay_with_their_lines_and_mistakes_stay() {
        let old = "User-agent: a\nDisallow: /x\nDisallow: /x/y # below\nDisallow: z\n\n\
            # Second\nUser-agent: b # too\nDisallow: z\nDisallow: /x # why\nDisallow: /x\nSitemap: /s\n";
        let new = "User-agent: a\n# Second\nUser-agent: b # too\n# why\nDisallow: /x\n# below\n\
            Disallow: z\nSitemap: /s\n";
        assert_eq!(tidied(old), new);
    }

    #[test]
    fn nothing_moves_into_cloudflares_block() {
        let text = "# BEGIN Cloudflare Managed content\nUser-agent: a\nDisallow: /\n\
            # END Cloudflare Managed Content\nUser-agent: b\nDisallow: /\n";
        assert_eq!(tidied(text), text);
    }

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn nothing_changes_for_any_crawler(text in group_lines()) {
            let text = format!("{text}{}", text.replace("agent: a", "agent: c"));
            let new = tidied(&text);
            prop_assert_eq!(&tidied(&new), &new);
            let (old, new) = (file(&text), file(&new));
            for one in ["a", "b", "c", "z", "Applebot"].map(agent) {
                let agrees = |path: &Vec<u8>| old.decide(&one, path).allowed == new.decide(&one, path).allowed;
                prop_assert!(short_paths().iter().all(agrees));
                prop_assert_eq!(old.select(&one).crawl_delay(), new.select(&one).crawl_delay());
            }
        }
    }
}
