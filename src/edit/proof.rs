//! Shows, for every URL and crawler and in every reading, that an edit does what was meant.

use foldhash::HashSet;

use super::reading::{Reading, loose_lines};
use super::signals::{may_invite, without_invitation};
use crate::analysis::{
    Diff, RecordChange, Search, Subject, agents_to_prove, counterexample_among, distinct_agents,
    flips_among, matches_some_url, record_changes,
};
use crate::crawlers::{Agent, find};
use crate::http::Availability;
use crate::matcher::pattern::matches;
use crate::robots::{RobotsFile, RuleSet};
use crate::syntax::{Defect, Key, Lines, counted_length, excerpt};
use crate::target::Dialect;

pub const MAX_PATTERN: usize = 2_000;

/// Why no edit is made.
#[derive(Debug, PartialEq)]
pub struct EditError(pub String);

/// Refuses a file that is not what its owner thinks, such as a web page or an unreachable one.
pub fn ensure_editable(file: &RobotsFile) -> Result<(), EditError> {
    if file.availability() == Availability::Unreachable {
        return Err(EditError("robots.txt is unreachable, so what it says is not known".into()));
    }
    if let Some(defect) = Defect::find(file.content(), Dialect::Google.size_limit()) {
        return Err(EditError(defect.to_string()));
    }
    if file.is_withheld() {
        return Err(EditError(
            "the server refuses or withholds robots.txt, so what it says is not known".into(),
        ));
    }
    if file.is_foreign() {
        return Err(EditError("none of its lines is that of a robots.txt".into()));
    }
    Ok(())
}

/// Holds the new content to `prove` in each reading of the old.
pub fn prove_in_each_reading(
    old: &[(Reading, RobotsFile)],
    new: &[u8],
    prove: impl Fn(&RobotsFile, &RobotsFile) -> Result<(), EditError>,
) -> Result<(), EditError> {
    if new.len() > Dialect::Google.size_limit() {
        let reason = "the edit would take the file past the 500 KiB that Google reads";
        return Err(EditError(reason.into()));
    }
    let (_, as_google_reads) = &old[0];
    let content = as_google_reads.content();
    for (reading, old) in old {
        prove(old, &reading.parse(new)).map_err(|error| match reading {
            Reading::Strict | Reading::StrictRules => disagreement(content),
            Reading::Lenient(_) => error,
        })?;
    }
    Ok(())
}

/// The content in each reading that an edit of it has to hold in, with Google's first.
pub fn readings_of(content: &[u8]) -> Vec<(Reading, RobotsFile)> {
    Reading::all_for(content).iter().map(|&reading| (reading, reading.parse(content))).collect()
}

/// A loose `User-agent` line is the likeliest cause, since it decides whose the other lines are.
fn disagreement(content: &[u8]) -> EditError {
    let is_agent = |key: Option<Key>| key == Some(Key::UserAgent);
    let likeliest =
        loose_lines(content).min_by_key(|line| !is_agent(line.record.map(|record| record.key)));
    let line = likeliest.expect("a strict reading is made only of a file with a loose line");
    EditError(format!(
        "no edit would be right for every parser, since only some read line {} ('{}'). Correct \
         the lines that 'robotsfile lint' calls misspelled, and try again",
        line.number,
        excerpt(line.text.of(content)),
    ))
}

/// The URLs that an edit is about, written as a rule's value.
pub struct Pattern {
    pub written: Vec<u8>,
    /// The pattern as each dialect escapes it for matching.
    compared: [Vec<u8>; 2],
}

impl Pattern {
    pub fn parse(written: &[u8]) -> Result<Pattern, EditError> {
        let fault = |why| Err(EditError(format!("'{}' is no pattern: {why}", excerpt(written))));
        if !matches!(written, [b'/' | b'*', ..]) {
            return fault("it must start with / or *");
        }
        if written.iter().any(|&byte| byte <= b' ' || byte == b'#' || byte == 0x7F) {
            return fault(
                "no URL has a space, a control character or a # in it unless percent-encoded",
            );
        }
        if written.len() > MAX_PATTERN {
            return fault("it is longer than 2,000 bytes");
        }
        let compared = Dialect::BOTH.map(|dialect| {
            let mut compared = Vec::new();
            dialect.escape_rule(written, &mut compared);
            compared
        });
        if !matches_some_url(
            &compared[Dialect::Google as usize],
            Dialect::Google,
            &Search::limited(),
        ) {
            return fault("it matches no URL that a crawler sends");
        }
        Ok(Pattern { written: written.to_vec(), compared })
    }

    pub fn compared(&self, dialect: Dialect) -> &[u8] {
        &self.compared[dialect as usize]
    }
}

/// These crawlers are to get the verdict for every URL of the patterns, and nothing else changes.
pub struct Promise<'a> {
    pub patterns: &'a [Pattern],
    pub allow: bool,
    /// Whether URLs of the patterns may keep their old verdict, where an older rule outranks them.
    pub yields: bool,
    /// Whether the crawlers may also lose a signal that invites training.
    pub drops_invitation: bool,
    pub crawlers: &'a [Agent],
    /// Whether a name exists only because Google truncates another, as `MJ12bot` to `MJ`.
    pub is_truncated_name: &'a dyn Fn(&Agent) -> bool,
}

impl Promise<'_> {
    /// Those of the agents for which nothing is to change.
    pub fn bystanders<'a>(&self, agents: &'a [Agent]) -> impl Iterator<Item = &'a Agent> {
        let names: HashSet<_> = self.crawlers.iter().map(lower_name).collect();
        agents.iter().filter(move |agent| {
            !names.contains(&lower_name(agent)) && !(self.is_truncated_name)(agent)
        })
    }

    pub fn prove(&self, old: &RobotsFile, new: &RobotsFile) -> Result<(), EditError> {
        let search = Search::limited();
        let mut agents: Vec<_> = self.bystanders(&agents_to_prove(&[old, new])).cloned().collect();
        let bystander_count = agents.len();
        agents.extend_from_slice(self.crawlers);

        let mut seen = HashSet::default();
        for (index, agent) in agents.iter().enumerate() {
            let is_meant = index >= bystander_count;
            let before = old.select(agent).set;
            let after = new.select(agent).set;
            if !seen.insert((before.identity(), after.identity(), is_meant)) {
                continue;
            }
            if let Some(path) = self.wrong_path(&before, &after, is_meant, &search) {
                let verdict = if after.decide(&path).allowed { "allowed" } else { "blocked" };
                let path = excerpt(&path);
                let name = excerpt(&agent.name);
                let dialect = old.dialect().name();
                return Err(EditError(format!(
                    "no edit can be proven: in the best one, {path} would be {verdict} for {name} \
                     under the {dialect} dialect"
                )));
            }
        }
        let (bystanders, meant) = agents.split_at(bystander_count);
        let mut changes = record_changes(old, new, bystanders, &search);
        let may_stay_unsaid = self.drops_invitation
            && meant
                .iter()
                .filter(|agent| !agent.is_training_group())
                .all(|agent| other_signals(old, agent) == other_signals(new, agent));
        let of_meant = record_changes(old, new, meant, &search).into_iter();
        changes.extend(of_meant.filter(|change| match change.subject {
            Subject::Record(key) => !(may_stay_unsaid && may_invite(key)),
            // Its rules were held to the promise above, as a crawler's are.
            Subject::TrainingGroup => false,
        }));
        ensure_proven(&changes, &search)
    }

    /// A path whose new verdict breaks the promise. `is_meant` says whether the rules are those of
    /// one of the promise's crawlers.
    fn wrong_path(
        &self,
        before: &RuleSet,
        after: &RuleSet,
        is_meant: bool,
        search: &Search,
    ) -> Option<Vec<u8>> {
        let patterns = || self.patterns.iter().map(|one| one.compared(before.file.dialect()));
        if is_meant
            && !self.yields
            && let Some(path) = counterexample_among(after, patterns(), self.allow, search)
        {
            return Some(path);
        }
        let is_to_stay = |path: &[u8]| !(is_meant && patterns().any(|one| matches(one, path)));
        let goes_wrong_way = |path: &[u8]| self.yields && after.decide(path).allowed != self.allow;
        flips_among(before, after, 1, &|path| is_to_stay(path) || goes_wrong_way(path), search)
            .pop()
    }
}

/// All that the crawler's content signals say, but for an invitation to train.
fn other_signals(file: &RobotsFile, agent: &Agent) -> HashSet<Vec<u8>> {
    let selection = file.select(agent);
    let said_by =
        |key| selection.values(key).filter_map(move |value| without_invitation(key, value));
    said_by(Key::ContentSignal).chain(said_by(Key::ContentUsage)).collect()
}

/// The last step of a proof: no record changes, and nothing was left undecided.
pub fn ensure_proven(changes: &[RecordChange], search: &Search) -> Result<(), EditError> {
    if let Some(change) = changes.first() {
        let key = change.subject.name();
        let whom =
            if change.agents.is_empty() { "the site".into() } else { change.agents.join(", ") };
        return Err(EditError(format!("no edit can be proven: {key} would change for {whom}")));
    }
    if !search.is_complete() {
        let reason = "no edit can be proven within the work limit: the file has too many wildcards";
        return Err(EditError(reason.into()));
    }
    Ok(())
}

pub fn lower_name(agent: &Agent) -> Vec<u8> {
    agent.name.to_ascii_lowercase()
}

/// Whether the name is a known crawler's, or is written in full in the file. Any other exists only
/// because Google truncates a name, as `MJ12bot` to `MJ`.
pub fn is_real_name(file: &RobotsFile, agent: &Agent) -> bool {
    let is_written = |line| file.agent_value(line).whole().eq_ignore_ascii_case(&agent.name);
    find(&agent.name).is_some() || file.agent_lines().iter().any(is_written)
}

/// Whether a record that crawlers read in the old content is past the size limit in the new one.
pub fn pushes_record_past_limit(old: &[u8], new: &[u8], dialect: Dialect) -> bool {
    let old_end = counted_length(old, dialect.size_limit());
    let new_end = counted_length(new, dialect.size_limit());
    // An edit past the limit moves nothing across it.
    if old[..old_end] == new[..new_end] {
        return false;
    }
    let unread_before = old.len() - old_end;
    let newly_unread =
        new.get(new_end..new.len().saturating_sub(unread_before)).unwrap_or_default();
    Lines::new(newly_unread).any(|line| line.record.is_some())
}

/// Whether every crawler gets the same verdicts and records from both.
pub fn reads_the_same(old: &[u8], new: &[u8], dialect: Dialect) -> bool {
    let [old, new] = [old, new].map(|content| {
        RobotsFile::parse(&content[..counted_length(content, dialect.size_limit())], dialect)
    });
    are_alike(&old, &new)
}

pub fn are_alike(old: &RobotsFile, new: &RobotsFile) -> bool {
    Diff::new(old, new, distinct_agents(&[old, new])).is_empty()
}
