//! Traces what each class of crawlers gains and loses to the rules that are responsible.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::at_stake::counts_urls;
use super::class::{Class, IMAGE_CRAWLER, all_agents};
use super::effect::merged;
use super::privacy::looks_private_under;
use super::routine::is_cart_or_login;
use super::url_kinds::{RuleGuesser, kind_of_url};
use super::{
    Audience, Cause, Effect, Extent, Harm, Judgement, ListedPages, LostPage, RuleState, Severity,
    SiteBlock, site_blocks, who,
};
use crate::analysis::{Flip, RuleChange, Search, catch_all_rule, flips};
use crate::crawlers::Agent;
use crate::matcher::RuleId;
use crate::robots::RobotsFile;
use crate::syntax::excerpt;

/// Searches or filtered lists that bring more of the clicks than this are landing pages.
const MOST_ROUTINE_SHARE: f64 = 0.05;
/// No cart or login brings more than this, so the name must mean something else on that site.
const MOST_CART_SHARE: f64 = 0.5;

/// The rule that is responsible for a change: one of the new file, or one that the edit removed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RuleKey {
    is_removed: bool,
    id: RuleId,
}

/// The weight of the pages that a rule blocks, and of the carts, searches and the like among them.
#[derive(Clone, Copy, Default)]
struct RuleWeight {
    all: f64,
    routine: f64,
}

/// What one class gains and loses, by whether it is a block, by extent and by rule.
#[derive(Default)]
struct Changes {
    causes: BTreeMap<(bool, Extent), BTreeMap<RuleKey, Cause>>,
    exceptions: Vec<String>,
}

pub(super) struct Judge<'a> {
    pub old: &'a RobotsFile,
    pub new: &'a RobotsFile,
    pub pages: &'a ListedPages<'a>,
    pub is_edit: bool,
    pub search: Search,
}

impl<'a> Judge<'a> {
    pub(super) fn run(&self, asked: Option<Vec<Agent>>) -> Judgement {
        let is_asked = asked.is_some();
        let agents = asked.unwrap_or_else(|| all_agents(&[self.old, self.new]));
        let (pages, weight) = self.pages.totals(self.old, self.new);
        let mut judgement = Judgement { pages, weight, ..Judgement::default() };
        let mut lost_by_row = BTreeMap::<usize, (LostPage, Vec<usize>)>::new();
        for class in Class::all(self.old, self.new, &agents) {
            // A list's weights are clicks in Google's search, unless the user says whose they are.
            let counts_weight = is_asked || class.has("Googlebot");
            let reads_list = !self.pages.is_empty()
                && (counts_weight
                    || if self.is_edit {
                        class.audience().has_value()
                    } else {
                        counts_urls(class.audience(), &class.after)
                    });
            let mut lost =
                if reads_list { self.pages.lost(&class.after, &class.before) } else { vec![] };
            let changes = self.changes(&class, &mut lost);
            if class.audience() == Audience::WebSearch && !changes.causes.is_empty() {
                judgement.touches_search = true;
            }
            judgement.effects.extend(self.effects(&class, changes, counts_weight));
            if !counts_weight {
                continue;
            }
            if self.is_edit && judgement.lost_already.is_empty() {
                judgement.lost_already =
                    self.pages.redirected_into_blocks(&class.before, &class.after);
            }
            for page in lost {
                let (_, losers) = lost_by_row.entry(page.row).or_insert((page, Vec::new()));
                losers.push(judgement.losers.len());
            }
            judgement.losers.push(who(&class.names()));
        }
        judgement.lost = lost_by_row.into_values().collect();
        judgement.lost.sort_by(|(one, _), (other, _)| other.weight.total_cmp(&one.weight));
        judgement.effects = merged(judgement.effects);
        judgement.complete = self.search.is_complete();
        judgement
    }

    fn changes(&self, class: &Class, lost: &mut [LostPage]) -> Changes {
        let mut changes = Changes::default();
        let before = site_blocks(&class.before, &self.search);
        let mut blocks = site_blocks(&class.after, &self.search);
        let was_shut_out = before.first().is_some_and(|block| block.extent.shuts_out());
        let is_shut_out = blocks.first().is_some_and(|block| block.extent.shuts_out());
        blocks.retain(|block| is_news(block, &before));

        let is_mostly_open = class.after.allows(catch_all_rule(&class.after));
        if was_shut_out && is_mostly_open {
            changes.causes.entry((false, Extent::WholeSite)).or_default();
            if let Some(key) = responsible(class, b"/\xFF") {
                self.cause(&mut changes, (false, Extent::WholeSite), key);
            }
            return changes;
        }
        for block in &blocks {
            changes.causes.entry((true, block.extent)).or_default();
            if let Some(id) = block.rule {
                self.cause(&mut changes, (true, block.extent), RuleKey { is_removed: false, id });
            }
            changes.exceptions.extend(exceptions_of(self.new, block));
        }
        self.add_lost_pages(class, lost, &blocks, &mut changes);
        let is_newly_shut_out = is_shut_out && !blocks.is_empty();
        if !is_newly_shut_out {
            self.add_other_rules(class, &blocks, &mut changes);
        }
        changes
    }

    fn add_lost_pages(
        &self,
        class: &Class,
        lost: &mut [LostPage],
        blocks: &[SiteBlock],
        changes: &mut Changes,
    ) {
        let mut heaviest = BTreeMap::new();
        let mut weight_by_rule = BTreeMap::<_, RuleWeight>::new();
        for page in lost.iter_mut() {
            let Some(rule) = page.rule else { continue };
            let pattern = self.new.rules().pattern(rule);
            page.extent = kind_of_url(&page.path, pattern);
            let weight = weight_by_rule.entry(rule).or_default();
            weight.all += page.weight;
            // Clicks on a leaked file do not show that the pages beside it are landing pages.
            let is_leak = || page.weight > 0.0 && looks_private_under(pattern, &page.path);
            if page.extent == Extent::Routine && page.redirect.is_none() && !is_leak() {
                weight.routine += page.weight;
            }
        }
        for page in lost {
            let Some(rule) = page.rule else { continue };
            // Whatever else a crawler is kept from is part of being shut out.
            let block = blocks.iter().find(|one| one.rule == page.rule || one.extent.shuts_out());
            let (extent, key) = match block {
                Some(SiteBlock { extent, rule: Some(id), .. }) => {
                    (*extent, RuleKey { is_removed: false, id: *id })
                }
                _ => {
                    let Some(key) = responsible(class, &page.path) else { continue };
                    (self.kind_of_page(class, page, weight_by_rule[&rule]), key)
                }
            };
            page.extent = extent;
            let cause = self.cause(changes, (true, extent), key);
            cause.pages += 1;
            cause.weight += page.weight;
            let most = heaviest.entry((extent, key)).or_insert(f64::NEG_INFINITY);
            if page.weight > *most {
                *most = page.weight;
                cause.example_row = Some(page.row);
            }
        }
    }

    /// Corrects the kind of the page's URL by what the list says of it.
    fn kind_of_page(&self, class: &Class, page: &LostPage, rule_weight: RuleWeight) -> Extent {
        let is_valuable = || {
            let most =
                if is_cart_or_login(&page.path) { MOST_CART_SHARE } else { MOST_ROUTINE_SHARE };
            page.weight > 0.0 && rule_weight.routine > most * self.pages.weight()
        };
        match page.extent {
            // A page that redirects to a login or a search is lost all the same.
            Extent::Routine if page.redirect.is_some() => Extent::ListedPages,
            Extent::Routine if is_valuable() => Extent::ListedPages,
            Extent::Images if !class.has(IMAGE_CRAWLER) => Extent::OtherUrls,
            Extent::OtherUrls if self.pages.matter(rule_weight.all) => Extent::ListedPages,
            kind => kind,
        }
    }

    /// The rules that are not known to catch a listed page, judged by their own text.
    fn add_other_rules(&self, class: &Class, blocks: &[SiteBlock], changes: &mut Changes) {
        let guesser = RuleGuesser::new(class, &self.search);
        let is_site_block = |rule| blocks.iter().any(|block| block.rule == Some(rule));
        let told: HashSet<RuleKey> =
            changes.causes.values().flat_map(BTreeMap::keys).copied().collect();
        if !self.is_edit {
            for id in guesser.candidates().filter(|&id| !is_site_block(id)) {
                let key = RuleKey { is_removed: false, id };
                if let Some(extent) = guesser.valuable_kind(id).filter(|_| !told.contains(&key)) {
                    self.cause(changes, (true, extent), key);
                }
            }
            return;
        }
        for path in flips(&class.before, &class.after, usize::MAX, &self.search) {
            let Some(key) = responsible(class, &path) else { continue };
            let decision = class.after.decide(&path);
            let Some(rule) = decision.rule.filter(|_| !decision.allowed) else {
                self.cause(changes, (false, Extent::OtherUrls), key);
                continue;
            };
            if is_site_block(rule) || told.contains(&key) {
                continue;
            }
            let removed_allow = key.is_removed.then(|| self.old.rules().pattern(key.id));
            self.cause(changes, (true, guesser.kind(rule, removed_allow)), key);
        }
    }

    fn cause<'c>(
        &self,
        changes: &'c mut Changes,
        place: (bool, Extent),
        key: RuleKey,
    ) -> &'c mut Cause {
        let file = if key.is_removed { self.old } else { self.new };
        let causes = changes.causes.entry(place).or_default();
        causes.entry(key).or_insert_with(|| cause_of(file, key.id, key.is_removed))
    }

    /// A rule that seems removed may still stand under `*`, which the class no longer follows.
    fn traced(&self, class: &Class, key: RuleKey, cause: Cause) -> Cause {
        if !key.is_removed {
            return cause;
        }
        let unnamed = Agent::unnamed();
        let global = self.new.select(&unnamed).set;
        if global.identity() == class.after.identity() {
            return cause;
        }
        let (old, new) = (self.old.rules(), self.new.rules());
        let is_same = |&id: &RuleId| {
            new[id].allow == old[key.id].allow && new.pattern(id) == old.pattern(key.id)
        };
        let followed_global = self.old.select(&unnamed).set.identity() == class.before.identity();
        match global.members().take_while(|_| self.search.spend(1)).find(is_same) {
            Some(id) if followed_global => {
                Cause { line: new[id].line, state: RuleState::Bypassed, ..cause }
            }
            _ => cause,
        }
    }

    fn effects(&self, class: &Class, changes: Changes, counts_weight: bool) -> Vec<Effect> {
        let mut effects = Vec::new();
        for ((blocks, extent), causes) in changes.causes {
            let mut causes: Vec<_> =
                causes.into_iter().map(|(key, cause)| self.traced(class, key, cause)).collect();
            causes.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(b.pages.cmp(&a.pages)));
            for (audience, crawlers) in class.audiences(extent) {
                let mut effect = Effect::new(Harm { audience, extent }, blocks, crawlers);
                effect.causes = causes.clone();
                // To count the listed pages says nothing of a crawler that is kept from them all.
                if extent.shuts_out() && !counts_weight {
                    effect.causes.iter_mut().for_each(Cause::forget_pages);
                }
                effect.counts_weight = counts_weight;
                if extent.is_site_wide() {
                    effect.exceptions = changes.exceptions.clone();
                }
                // A file that opens its home page and names its sections was written so on purpose.
                if !self.is_edit && extent == Extent::AllButHomeAndSections && effect.pages() == 0 {
                    effect.severity = effect.severity.max(Severity::Warning);
                }
                if extent == Extent::ListedPages {
                    let by_weight = self.pages.severity_of_losing(effect.weight());
                    effect.severity = effect.severity.max(by_weight);
                }
                effects.push(effect);
            }
        }
        effects
    }
}

/// Whether the block is wider than any that was there before.
pub fn is_news(block: &SiteBlock, before: &[SiteBlock]) -> bool {
    let covers = |old: &SiteBlock| match block.extent {
        _ if old.extent == block.extent => true,
        Extent::HomePage => old.extent <= Extent::AllButSections,
        _ => old.extent <= block.extent && old.extent != Extent::EveryFolder,
    };
    !before.iter().any(covers)
}

fn responsible(class: &Class, path: &[u8]) -> Option<RuleKey> {
    let flip = Flip { before: class.before.decide(path), after: class.after.decide(path) };
    match flip.cause(class.before.file, class.after.file) {
        RuleChange::Added(_) => Some(RuleKey { is_removed: false, id: flip.after.rule? }),
        RuleChange::Removed(_) => Some(RuleKey { is_removed: true, id: flip.before.rule? }),
    }
}

pub(super) fn cause_of(file: &RobotsFile, id: RuleId, is_removed: bool) -> Cause {
    let rules = file.rules();
    let (text, pattern) = (excerpt(rules.text(id)), excerpt(rules.pattern(id)));
    let state = if is_removed { RuleState::Removed } else { RuleState::Applies };
    Cause { line: rules[id].line, text, pattern, state, ..Cause::default() }
}

pub(super) fn exceptions_of(file: &RobotsFile, block: &SiteBlock) -> Vec<String> {
    let name = |&id: &RuleId| match file.rules().pattern(id) {
        b"/$" => "the home page".to_owned(),
        pattern => excerpt(pattern),
    };
    block.exceptions.iter().map(name).collect()
}
