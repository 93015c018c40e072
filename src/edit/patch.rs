//! A few lines to take out and put in, which a person can follow by hand, and their proof.

use foldhash::HashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::draft::Draft;
use super::proof::{
    EditError, Pattern, ensure_editable, ensure_proven, lower_name, prove_in_each_reading,
    readings_of,
};
use super::reading::changes_managed_block;
use crate::analysis::{Search, agents_to_prove, flips_among, record_changes};
use crate::crawlers::Agent;
use crate::matcher::pattern::matches;
use crate::robots::RobotsFile;
use crate::syntax::{Key, Lines};

/// More lines than this are no advice that a person would follow.
const MAX_LINES: usize = 24;

/// Its line numbers are those of the file that it was made for.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub removed: Vec<u32>,
    /// Each new line, with the number of the line that it goes above.
    pub added: Vec<(u32, Vec<u8>)>,
    pub opening: Opening,
}

/// All that a patch may do to verdicts: open URLs of these patterns to these crawlers.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub patterns: Vec<Vec<u8>>,
    pub crawlers: Vec<Agent>,
    /// The crawlers get another group, and with it that group's delay and signals.
    pub changes_group: bool,
}

impl Patch {
    /// The lines in which an edited content differs.
    pub fn between(old: &[u8], new: &[u8], opening: Opening) -> Patch {
        let [old, new] = [old, new]
            .map(|text| Lines::new(text).map(|line| line.whole.of(text)).collect::<Vec<_>>());
        let mut patch = Patch { opening, ..Patch::default() };
        for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
            if change.tag() != DiffTag::Equal {
                let above = change.old_range().end as u32 + 1;
                patch.removed.extend(change.old_range().map(|at| at as u32 + 1));
                patch.added.extend(new[change.new_range()].iter().map(|new| (above, new.to_vec())));
            }
        }
        patch
    }

    /// The file with this patch, if it is short and passes its proof.
    pub fn tried_on(&self, file: &RobotsFile) -> Option<RobotsFile> {
        if !(1..=MAX_LINES).contains(&(self.removed.len() + self.added.len())) {
            return None;
        }
        Some(file.edited(&apply_patches(file, &[self]).ok()?))
    }

    /// A `Sitemap` line decides no verdict, and belongs to no group.
    fn is_for_sitemaps(&self, draft: &Draft) -> bool {
        let key_of = |text: &[u8]| Some(Lines::new(text).next()?.record?.key);
        self.removed.iter().all(|&number| draft.key(number as usize - 1) == Some(Key::Sitemap))
            && self.added.iter().all(|(_, text)| key_of(text) == Some(Key::Sitemap))
    }
}

/// The content with all the patches. It is proven that they block nothing, that they open only what
/// each says, and that no record changes but the `Sitemap` lines that they replace.
pub fn apply_patches(file: &RobotsFile, patches: &[&Patch]) -> Result<Vec<u8>, EditError> {
    ensure_editable(file)?;
    let old = file.content();
    let draft = Draft::new(old);
    let mut removed = HashSet::default();
    let is_new_line = |&number: &u32| (1..=draft.lines.len()).contains(&(number as usize));
    let mut numbers = patches.iter().flat_map(|patch| &patch.removed);
    if !numbers.all(|number| is_new_line(number) && removed.insert(*number)) {
        return Err(EditError("two edits change the same line".into()));
    }
    let new = patched(old, patches);
    if changes_managed_block(old, &new) {
        return Err(EditError("Cloudflare writes that line, and would undo the edit".into()));
    }
    let for_rules: Vec<_> =
        patches.iter().copied().filter(|patch| !patch.is_for_sitemaps(&draft)).collect();
    prove_in_each_reading(&readings_of(old), &patched(old, &for_rules), |old, new| {
        prove(old, new, &for_rules)
    })?;
    Ok(new)
}

fn patched(content: &[u8], patches: &[&Patch]) -> Vec<u8> {
    let mut draft = Draft::new(content);
    for patch in patches {
        patch.removed.iter().for_each(|&number| draft.remove(number as usize - 1));
        patch.added.iter().for_each(|(above, text)| draft.insert(*above as usize - 1, text));
    }
    draft.finish()
}

fn prove(old: &RobotsFile, new: &RobotsFile, patches: &[&Patch]) -> Result<(), EditError> {
    let search = Search::limited();
    let agents = agents_to_prove(&[old, new]);
    let names: Vec<HashSet<_>> =
        patches.iter().map(|one| one.opening.crawlers.iter().map(lower_name).collect()).collect();
    let mut keeping_group = Vec::new();
    let mut seen = HashSet::default();
    for agent in &agents {
        let name = lower_name(agent);
        let own: Vec<_> = (0..patches.len()).filter(|&at| names[at].contains(&name)).collect();
        let openings = || own.iter().map(|&at| &patches[at].opening);
        if !openings().any(|opening| opening.changes_group) {
            keeping_group.push(agent);
        }
        let (before, after) = (old.select(agent).set, new.select(agent).set);
        if !seen.insert((before.identity(), after.identity(), own.clone())) {
            continue;
        }
        let written = openings().flat_map(|opening| &opening.patterns);
        let patterns: Vec<_> = written.map(|one| Pattern::parse(one)).collect::<Result<_, _>>()?;
        let is_unmeant = |path: &[u8]| {
            let is_named = patterns.iter().any(|one| matches(one.compared(old.dialect()), path));
            !is_named || !after.decide(path).allowed
        };
        if !flips_among(&before, &after, 1, &is_unmeant, &search).is_empty() {
            return Err(EditError("the edit would change more than is meant".into()));
        }
    }
    ensure_proven(&record_changes(old, new, keeping_group, &search), &search)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    fn applied(old: &str, new: &str, pattern: &str) -> Option<String> {
        let patterns = vec![pattern.into()];
        let opening = Opening { patterns, crawlers: vec![Agent::unnamed()], changes_group: false };
        let patch = Patch::between(old.as_bytes(), new.as_bytes(), opening);
        Some(String::from_utf8(patch.tried_on(&file(old))?.content().to_vec()).unwrap())
    }

    #[test]
    fn a_patch_keeps_every_other_byte() {
        let old = "\u{feff}User-agent: * # all\r\nDisallow: /a\r\nDisallow: /b";
        let new = "\u{feff}User-agent: * # all\r\nDisallow: /a/\r\nDisallow: /b";
        assert_eq!(applied(old, new, "/a").as_deref(), Some(new));
    }

    #[test]
    fn a_patch_that_does_more_than_it_says_is_refused() {
        let old = "User-agent: *\nDisallow: /a\nUser-agent: b\nDisallow: /\n";
        for new in [
            old.replace("Disallow: /a\n", ""),
            old.replace("Disallow: /a\n", "Disallow: /a/\nDisallow: /c\n"),
            old.replace("Disallow: /a\n", "Disallow: /a/\nCrawl-delay: 5\n"),
            old.replace("Disallow: /\n", "Disallow: /\nAllow: /a\n"),
        ] {
            assert_eq!(applied(old, &new, "/a"), None, "{new}");
        }
        assert_eq!(applied(old, &old.replace("/a", "/a/"), "/ab"), None);
    }
}
