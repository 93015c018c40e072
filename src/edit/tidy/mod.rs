//! Makes a file shorter, with nothing changed for any crawler, and says why each line went.

mod groups;
mod reason;
mod rules;

use super::draft::Draft;
use super::proof::{EditError, are_alike, ensure_editable};
use super::reading::Reading;
use crate::analysis::{Search, rule_effects};
use crate::robots::RobotsFile;
use crate::syntax::escape_for_display;
use reason::Reason;

/// Dropping rules can make two groups alike, and merging can show more to drop.
const MAX_ROUNDS: usize = 8;

/// Edits the draft, and gives the index of each line that it took out, with the reason.
type Rewrite = fn(&mut Draft) -> Vec<(usize, Reason)>;

/// Each step has a thorough rewrite, and a cautious one for when that cannot be proven.
const STEPS: [[Rewrite; 2]; 2] = [
    [groups::merge_all, groups::merge_those_without_records],
    [rules::remove_redundant, rules::remove_repeated],
];

/// A line that was removed, or moved to another group. Lines are numbered as in the old file.
pub struct Removal {
    pub line: u32,
    pub text: String,
    pub reason: String,
}

pub struct Tidied {
    pub content: Vec<u8>,
    pub removals: Vec<Removal>,
}

struct Progress {
    content: Vec<u8>,
    /// For each line, its number in the old file. A comment that was added has 0.
    old_numbers: Vec<u32>,
    removals: Vec<Removal>,
}

impl Progress {
    /// Returns whether the step changed anything.
    fn take(&mut self, step: &[Rewrite]) -> Result<bool, EditError> {
        for rewrite in step {
            let mut draft = Draft::new(&self.content);
            let removed = rewrite(&mut draft);
            if removed.is_empty() {
                return Ok(false);
            }
            let removals: Vec<_> = (removed.into_iter())
                .map(|(at, reason)| Removal {
                    line: self.old_numbers[at],
                    text: escape_for_display(draft.text(at)),
                    reason: reason.in_words(&draft, at, &self.old_numbers),
                })
                .collect();
            let new = draft.rewritten();
            let agrees = |reading: &Reading| {
                are_alike(&reading.parse(&self.content), &reading.parse(&new.content))
            };
            if Reading::all_for(&self.content).iter().all(agrees) {
                let old_number =
                    |origin: &Option<usize>| origin.map_or(0, |at| self.old_numbers[at]);
                self.old_numbers = new.origins.iter().map(old_number).collect();
                self.content = new.content;
                self.removals.extend(removals);
                return Ok(true);
            }
        }
        Err(EditError("no edit can be proven within the work limit".into()))
    }
}

pub fn tidy(file: &RobotsFile) -> Result<Tidied, EditError> {
    ensure_editable(file)?;
    let mut progress = Progress {
        content: file.content().to_vec(),
        old_numbers: Draft::new(file.content()).lines.iter().map(|line| line.number).collect(),
        removals: Vec::new(),
    };
    let mut idle_steps = 0;
    for step in STEPS.iter().cycle().take(STEPS.len() * MAX_ROUNDS) {
        idle_steps = if progress.take(step)? { 0 } else { idle_steps + 1 };
        if idle_steps == STEPS.len() {
            break;
        }
    }
    let Progress { content, mut removals, .. } = progress;
    // A rule that could not be judged has been kept, and the file must not pass for tidy.
    let search = Search::limited();
    rule_effects(&file.edited(&content), &search);
    if !search.is_complete() {
        return Err(EditError("not every rule could be judged within the work limit".into()));
    }
    // A name may move more than once, and its first move is the one from its old place.
    removals.sort_by_key(|removal| removal.line);
    removals.dedup_by_key(|removal| removal.line);
    Ok(Tidied { content, removals })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{agent, file, group_lines, seeded, short_paths};

    fn tidied(text: &str) -> String {
        String::from_utf8(tidy(&file(text)).unwrap().content).unwrap()
    }

    #[test]
    fn comments_stay_with_their_lines_and_mistakes_stay() {
        let old = "User-agent: a\nDisallow: /x\nDisallow: /x/y # below\nDisallow: z\n\n\
            # Second\nUser-agent: b # too\nDisallow: z\nDisallow: /x # why\nDisallow: /x\nSitemap: /s\n";
        let new = "User-agent: a\n# Second\nUser-agent: b # too\n# why\nDisallow: /x\n\
            Disallow: z\nSitemap: /s\n\n# The line for /x/y was removed. It had this comment:\n# below\n";
        assert_eq!(tidied(old), new);
    }

    #[test]
    fn nothing_moves_into_cloudflares_block() {
        let text = "# BEGIN Cloudflare Managed content\nUser-agent: a\nDisallow: /\n\
            # END Cloudflare Managed Content\nUser-agent: b\nDisallow: /\n";
        assert_eq!(tidied(text), text);
    }

    #[test]
    fn a_line_that_only_some_parsers_read_is_no_reason_to_drop_another() {
        for loose in ["Dissallow: /a/", "Disallow /a/", "Disallowed: /a", "DisallowAITraining: /"] {
            let text = format!("User-agent: *\n{loose}\nDisallow: /a/\nDisallow: /b\n");
            assert_eq!(tidied(&text), text);
        }
    }

    #[test]
    fn a_rule_stays_for_the_day_that_cloudflares_block_is_gone() {
        let text = "# BEGIN Cloudflare Managed content\nUser-agent: a\nDisallow: /\n\
            # END Cloudflare Managed Content\nUser-agent: a\nDisallow: /x\nDisallow: /y\n";
        assert_eq!(tidied(text), text);
    }

    #[test]
    fn a_rule_stays_for_crawlers_that_take_the_first_match() {
        let text = "User-agent: *\nDisallow: /a/b\nAllow: /\nDisallow: /a\n";
        assert_eq!(tidied(text), text);
    }

    #[test]
    fn each_reason_cites_the_lines_of_the_original() {
        let text = "User-agent: a\nDisallow: /x\n\nUser-agent: b\nDisallow: /x/y\nDisallow: /x\n";
        let removals = tidy(&file(text)).unwrap().removals;
        let found: Vec<_> = removals.iter().map(|one| (one.line, &*one.reason)).collect();
        let expected = [
            (4, "Moved to the group on line 1, which has the same rules."),
            (5, "Line 6, 'Disallow: /x', already blocks all of these URLs."),
            (6, "Line 2 says the same, and the two groups are now one."),
        ];
        assert_eq!(found, expected);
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
