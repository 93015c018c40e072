//! Gives each harmful cost its remedy, and splits a cost whose pages need different ones.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::choice::{Blame, Remedy, RemedyKind};
use super::costs::{BlockedPage, RuleCost};
use super::lines::opens_more_than;
use super::openings::let_in;
use crate::crawlers::Agent;
use crate::harm::{Extent, guards_privacy, is_data_file, is_kin, is_routine, looks_private_under};
use crate::robots::RobotsFile;

/// Each remedy is proven, which reads the file again. Nobody makes more edits than this at once.
const MAX_REMEDIES: usize = 25;
/// A private address may get so many clicks by chance, so they do not show that it is public.
const MOST_STRAY_CLICKS: f64 = 5.0;

impl RuleCost {
    fn paths(&self) -> Vec<&[u8]> {
        self.paths_of(|_| true)
    }

    fn paths_of(&self, is_wanted: impl Fn(&BlockedPage) -> bool) -> Vec<&[u8]> {
        let mut seen = HashSet::default();
        let pages = self.pages.iter().filter(|page| is_wanted(page));
        pages.map(|page| &page.path[..]).filter(|path| seen.insert(*path)).collect()
    }

    /// Offers `choose` the paths of some pages, and splits off those that its remedy opens.
    fn split_by(
        &mut self,
        is_offered: impl Fn(&BlockedPage) -> bool,
        choose: impl FnOnce(&[&[u8]]) -> Option<(Vec<bool>, Remedy)>,
    ) -> Option<RuleCost> {
        let paths = self.paths_of(is_offered);
        let (opens, remedy) = choose(&paths)?;
        let opened = paths.iter().zip(opens).filter(|(_, opens)| *opens);
        let opened: HashSet<Vec<u8>> = opened.map(|(path, _)| path.to_vec()).collect();
        Some(self.split_off(|page| opened.contains(&page.path), remedy))
    }

    /// Moves the pages that `goes` picks into a cost of their own.
    fn split_off(&mut self, goes: impl Fn(&BlockedPage) -> bool, remedy: Remedy) -> RuleCost {
        let (pages, kept) = std::mem::take(&mut self.pages).into_iter().partition(goes);
        let part = RuleCost { pages, remedy: Some(remedy), ..self.clone() };
        self.pages = kept;
        part
    }
}

pub(super) fn with_remedies(
    costs: Vec<RuleCost>,
    file: &RobotsFile,
    live: Option<&RobotsFile>,
) -> Vec<RuleCost> {
    let (harms, harmless): (Vec<_>, Vec<_>) = costs.into_iter().partition(RuleCost::is_harm);
    let blamed: Vec<_> = harms.iter().flat_map(|cost| cost.rules.clone()).collect();
    let mut done = Vec::new();
    for mut cost in harms {
        if done.len() >= MAX_REMEDIES {
            done.push(RuleCost {
                remedy: Some(Remedy { kind: RemedyKind::Delete, patch: None }),
                ..cost
            });
            continue;
        }
        let is_routine_part = |other: &&RuleCost| {
            other.extent == Extent::Routine && other.rules.iter().any(|id| cost.rules.contains(id))
        };
        let routine: Vec<_> =
            harmless.iter().filter(is_routine_part).flat_map(RuleCost::paths).collect();
        let (agent, rules) = (Agent::named(cost.crawlers[0]), cost.rules.clone());
        let blame = Blame {
            file,
            agent: &agent,
            rules: &rules,
            routine: &routine,
            private: &[],
            blamed: &blamed,
        };
        if cost.extent.is_site_wide() {
            done.extend(split_off_private_pages(&mut cost, file));
            cost.remedy = Some(site_wide_remedy(&cost, &blame, live));
            done.push(cost);
        } else {
            let live = live.filter(|_| cost.is_new);
            done.extend(by_remedy(cost, &blame, live));
        }
    }
    done.extend(harmless);
    done
}

/// To open the site also opens these, so its owner has to hear of them.
/// There is a cost for each rule that decides one, which may be a longer rule than the site's.
fn split_off_private_pages(cost: &mut RuleCost, file: &RobotsFile) -> Vec<RuleCost> {
    let is_private = |page: &BlockedPage| {
        let pattern = file.rules().pattern(page.rule);
        let is_data_in_private_folder = is_data_file(&page.path) && guards_privacy(&page.path);
        !page.is_new && (looks_private_under(pattern, &page.path) || is_data_in_private_folder)
    };
    let mut all = cost.split_off(is_private, Remedy { kind: RemedyKind::Protect, patch: None });
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    for page in std::mem::take(&mut all.pages) {
        by_rule.entry(page.rule).or_default().push(page);
    }
    let part = |(rule, pages)| {
        let rules = if all.rules.contains(&rule) { all.rules.clone() } else { vec![rule] };
        RuleCost { rules, pages, extent: Extent::ListedPages, is_new: false, ..all.clone() }
    };
    by_rule.into_iter().map(part).collect()
}

fn site_wide_remedy(cost: &RuleCost, blame: &Blame, live: Option<&RobotsFile>) -> Remedy {
    if cost.extent.shuts_out() {
        let agents: Vec<_> = cost.crawlers.iter().map(|name| Agent::named(name)).collect();
        let patch = let_in(blame.file, &agents);
        let new = patch.as_ref().and_then(|patch| patch.tried_on(blame.file));
        let loses_rules = live.zip(new).is_some_and(|(live, new)| {
            agents
                .iter()
                .any(|agent| opens_more_than(&new.select(agent).set, &live.select(agent).set))
        });
        if cost.is_new && loses_rules {
            return Remedy { kind: RemedyKind::KeepLive, patch: None };
        }
        return Remedy { kind: RemedyKind::LetIn, patch };
    }
    let paths = cost.paths();
    let is_only_home_page =
        cost.extent == Extent::HomePage && paths.iter().all(|path| *path == b"/");
    let for_home_page = is_only_home_page.then(|| blame.opened_home_page()).flatten();
    for_home_page.unwrap_or_else(|| blame.site_wide_remedy(&paths, live.filter(|_| cost.is_new)))
}

/// A rule may catch some pages by accident, and others as it means to.
fn by_remedy(mut cost: RuleCost, blame: &Blame, live: Option<&RobotsFile>) -> Vec<RuleCost> {
    let leads_to_routine = |page: &BlockedPage| page.redirect.is_some() && is_routine(&page.path);
    let mut parts =
        vec![cost.split_off(leads_to_routine, Remedy { kind: RemedyKind::Redirect, patch: None })];
    let is_private =
        |page: &BlockedPage| live.is_none() && looks_private_under(blame.pattern(), &page.path);
    let private = cost.split_off(is_private, Remedy { kind: RemedyKind::Protect, patch: None });
    parts.push(private.clone());
    let blame = &Blame { private: &private.paths(), ..*blame };
    let may_open_unasked = |page: &BlockedPage| {
        // A sitemap is no sign of that, since many list every page that there is.
        let seems_public = page.weight > MOST_STRAY_CLICKS && !is_data_file(&page.path);
        !guards_privacy(blame.pattern()) || (seems_public && !is_kin(blame.pattern(), &page.path))
    };
    // Narrowing leaves the pages that a weaker rule blocks too. The second round excepts those.
    for _ in 0..2 {
        parts.extend(cost.split_by(may_open_unasked, |paths| blame.for_lookalikes(paths)));
    }
    // To say yes to the other look-alikes must not open what the rule is there for.
    let to_ask = |paths: &[&[u8]]| {
        let (opens, remedy) = blame.for_lookalikes(paths)?;
        Some((opens, Remedy { kind: RemedyKind::MayNarrow, ..remedy }))
    };
    let is_stranger = |page: &BlockedPage| {
        guards_privacy(blame.pattern()) && !is_kin(blame.pattern(), &page.path)
    };
    parts.extend(cost.split_by(is_stranger, to_ask));
    parts.extend(cost.split_by(|_| true, |paths| blame.for_longer_names(paths)));
    if !cost.pages.is_empty() {
        cost.remedy = Some(blame.remedy_for(&cost.paths(), live));
        parts.push(cost);
    }
    parts.retain(|part| !part.pages.is_empty());
    parts
}
