//! What an edit did to a file's rules, beyond adding the plain ones that were asked for.

use foldhash::HashSet;

use crate::robots::RobotsFile;
use crate::syntax::excerpt;

pub struct RuleChanges {
    /// The rules that no group has any longer, each with its old line.
    pub removed: Vec<(u32, String)>,
    /// The new rules that have more stars than their pattern needs.
    pub padded: Vec<String>,
}

impl RuleChanges {
    pub fn between(old: &RobotsFile, new: &RobotsFile) -> RuleChanges {
        let (_, padded): (Vec<_>, Vec<_>) =
            only_in(new, old).into_iter().filter(|(_, text)| text.contains("**")).unzip();
        RuleChanges { removed: only_in(old, new), padded }
    }
}

fn only_in(file: &RobotsFile, other: &RobotsFile) -> Vec<(u32, String)> {
    let texts = other.rules();
    let mut seen: HashSet<_> = (0..texts.count()).map(|id| texts.text(id)).collect();
    let rules = file.rules();
    let ids = (0..rules.count()).filter(|&id| seen.insert(rules.text(id)));
    ids.map(|id| (rules[id].line, excerpt(rules.text(id)))).collect()
}
