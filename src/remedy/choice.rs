//! Chooses what to do about a rule that blocks pages which matter.

use super::exceptions::{guarded, is_plain_page, pages_of_list};
use super::guards::{rules_against, spares_other_rules};
use super::lines::{
    MAX_EXCEPTED, allowing, deleting, each_exactly, exactly, if_it_opens, patterns_of, replacing,
};
use crate::crawlers::Agent;
use crate::edit::{Cut, Patch, cut_in, rules_that_open, whole_name_rules};
use crate::harm::{guards_privacy, is_for_any_query, is_routine, looks_private, trim_end};
use crate::matcher::RuleId;
use crate::matcher::pattern::matches;
use crate::robots::{RobotsFile, RuleSet};

/// Up to this many pages are opened one by one, since their rule may also hide what is private.
const FEW_PAGES: usize = 3;
const MAX_DELETIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RemedyKind {
    /// The crawlers are shut out, and are to be let in.
    LetIn,
    /// The rule is to match its own name only as a whole.
    Narrow,
    /// As `Narrow`, but the names that start with the rule's own may be meant too.
    MayNarrow,
    /// The rule is meant for other URLs, and the pages are to be excepted.
    Except,
    /// The rule may be meant. If it is not, these pages or their like can be opened.
    OpenEach,
    /// The rule may be meant. If it is not, it can go.
    Delete,
    /// The pages were open through an `Allow` that a draft leaves out.
    Restore,
    /// The pages redirect to a login or a search, which is rightly blocked.
    Redirect,
    /// The pages look private, so the fault may be that they can be found at all.
    Protect,
    /// A draft shuts the crawlers out, and has lost the rules that they had.
    KeepLive,
}

impl RemedyKind {
    pub fn name(self) -> &'static str {
        match self {
            RemedyKind::LetIn => "let-in",
            RemedyKind::Narrow => "narrow",
            RemedyKind::MayNarrow => "may-narrow",
            RemedyKind::Except => "except",
            RemedyKind::OpenEach => "open-each",
            RemedyKind::Delete => "delete",
            RemedyKind::Restore => "restore",
            RemedyKind::Redirect => "redirect",
            RemedyKind::Protect => "protect",
            RemedyKind::KeepLive => "keep-live",
        }
    }

    /// Whether only the owner can know if the block is meant.
    pub fn is_owners_choice(self) -> bool {
        !matches!(self, RemedyKind::LetIn | RemedyKind::Narrow | RemedyKind::Except)
    }
}

#[derive(Clone, Debug)]
pub struct Remedy {
    pub kind: RemedyKind,
    /// `None` if no short edit could be proven.
    pub patch: Option<Patch>,
}

/// Rules with one pattern, and what is known of them.
pub struct Blame<'a> {
    pub file: &'a RobotsFile,
    pub agent: &'a Agent,
    pub rules: &'a [RuleId],
    /// The known paths that they are meant for, such as carts and sorted lists.
    pub routine: &'a [&'a [u8]],
    /// The known paths that they block and that look private. No edit may open one.
    pub private: &'a [&'a [u8]],
    /// All the rules that the reader may be told to delete.
    pub blamed: &'a [RuleId],
}

impl Blame<'_> {
    pub fn pattern(&self) -> &[u8] {
        self.file.rules().pattern(self.rules[0])
    }

    fn set(&self) -> RuleSet<'_> {
        self.file.select(self.agent).set
    }

    fn remedy(&self, kind: RemedyKind, patch: Patch, paths: &[&[u8]]) -> Option<Remedy> {
        let patch = if_it_opens(patch, self.file, self.agent, paths)?;
        self.keeps_private_paths(&patch).then_some(Remedy { kind, patch: Some(patch) })
    }

    fn keeps_private_paths(&self, patch: &Patch) -> bool {
        let blocks_all =
            |new: RobotsFile| self.private.iter().all(|path| !new.decide(self.agent, path).allowed);
        self.private.is_empty() || patch.tried_on(self.file).is_some_and(blocks_all)
    }

    /// If the rule catches some of the paths only because it cuts into a word: which those are,
    /// and their remedy.
    pub fn for_lookalikes(&self, paths: &[&[u8]]) -> Option<(Vec<bool>, Remedy)> {
        let wide = self.pattern();
        let is_cut: Vec<_> = paths.iter().map(|path| cut_in(wide, path).is_some()).collect();
        let cut: Vec<_> =
            paths.iter().zip(&is_cut).filter(|(_, is)| **is).map(|(path, _)| *path).collect();
        let is_plain = cut_in(wide, cut.first()?) == Some(Cut::EndOfWord) && !wide.contains(&b'*');
        if is_plain
            && !guards_privacy(wide)
            && let Some(found) = self.narrowed(paths)
        {
            return Some(found);
        }
        let up_to_word_end = |path: &[u8]| {
            let rest = path.get(wide.len()..)?.iter().take_while(|byte| byte.is_ascii_alphabetic());
            Some(path[..wide.len() + rest.count()].to_vec())
        };
        let by_word = || patterns_of(&cut, up_to_word_end).filter(|_| is_plain);
        let by_list = patterns_of(&cut, pages_of_list);
        let allows = by_list.or_else(|| patterns_of(&cut, exactly)).or_else(by_word)?;
        let is_sure = cut.iter().all(|path| is_plain_page(path) && !looks_private(path));
        let mut remedy = self.exception(&allows, &cut, is_sure)?;
        if is_plain && remedy.kind == RemedyKind::OpenEach {
            remedy.kind = RemedyKind::MayNarrow;
        }
        Some((is_cut, remedy))
    }

    /// As `for_lookalikes`, where the pattern's word is the first of a longer name, as `/search` is
    /// in `/search-for-a-hiker`.
    pub fn for_longer_names(&self, paths: &[&[u8]]) -> Option<(Vec<bool>, Remedy)> {
        let wide = self.pattern();
        if !wide.last()?.is_ascii_alphabetic() || wide.iter().any(|byte| b"*?".contains(byte)) {
            return None;
        }
        let is_longer =
            |path: &[u8]| matches!(path.get(wide.len()), Some(b'-' | b'_')) && !is_routine(path);
        let longer: Vec<_> = paths.iter().copied().filter(|path| is_longer(path)).collect();
        longer.first()?;
        let (opens, remedy) = if guards_privacy(wide) {
            let own_folder = |path: &[u8]| {
                Some(path[..=wide.len() + memchr::memchr(b'/', &path[wide.len()..])?].to_vec())
            };
            let allows = patterns_of(&longer, exactly).or_else(|| patterns_of(&longer, own_folder));
            let opens = paths.iter().map(|path| is_longer(path)).collect();
            (opens, self.exception(&allows?, &longer, false)?)
        } else {
            self.narrowed(paths)?
        };
        Some((opens, Remedy { kind: RemedyKind::MayNarrow, ..remedy }))
    }

    /// The rules for the pattern's own name, and which of the paths they open.
    fn narrowed(&self, paths: &[&[u8]]) -> Option<(Vec<bool>, Remedy)> {
        let whole_names = |pattern: &[u8]| {
            let mut patterns = whole_name_rules(pattern, Cut::EndOfWord);
            // The rule may be there for `/cart.php`.
            let has_ending = |path: &&[u8]| path.get(self.pattern().len()) == Some(&b'.');
            if self.routine.iter().any(has_ending) {
                patterns.push([pattern, b"."].concat());
            }
            patterns
        };
        let compared = whole_names(self.pattern());
        let stays = |path: &[u8]| compared.iter().any(|pattern| matches(pattern, path));
        if !self.routine.iter().all(|path| stays(path)) {
            return None;
        }
        let set = self.set();
        // A weaker rule may block a path too, and would take over.
        let opens = |path: &[u8]| {
            !stays(path) && set.allows(set.winner(path, |id| !self.rules.contains(&id)))
        };
        let opened: Vec<_> = paths.iter().copied().filter(|path| opens(path)).collect();
        opened.first()?;
        let written = whole_names(self.file.rules().written_pattern(self.rules[0]));
        let patch = replacing(self.file, self.rules, &written);
        let remedy = self.remedy(RemedyKind::Narrow, patch, &opened)?;
        Some((paths.iter().map(|path| opens(path)).collect(), remedy))
    }

    /// It is the owner's choice unless it `is_sure`, and opens nothing that other rules block. One
    /// for every query is not meant for the pages of a list, and so does not count.
    fn exception(&self, allows: &[Vec<u8>], paths: &[&[u8]], is_sure: bool) -> Option<Remedy> {
        let patch = guarded(self.file, self.agent, self.rules, allows, paths)?;
        let mut yielding = rules_against(&self.set(), paths);
        yielding.retain(|id| {
            self.rules.contains(id) || is_for_any_query(self.file.rules().pattern(*id))
        });
        let is_sure = is_sure && spares_other_rules(self.file, self.agent, &yielding, &patch);
        self.remedy(if is_sure { RemedyKind::Except } else { RemedyKind::OpenEach }, patch, paths)
    }

    /// For paths that the rule matches as it means to. `live` is what a draft replaces, if it is
    /// the draft that blocks them.
    pub fn remedy_for(&self, paths: &[&[u8]], live: Option<&RobotsFile>) -> Remedy {
        live.and_then(|live| self.restored(paths, live))
            .or_else(|| self.excepted(paths))
            .or_else(|| self.opened_one_by_one(paths).filter(|_| live.is_none()))
            .or_else(|| self.deleted(paths))
            .or_else(|| self.opened_by_kind(paths, false))
            .unwrap_or(Remedy { kind: RemedyKind::Delete, patch: None })
    }

    /// A rule for nearly everything is not mended by opening a few pages.
    pub fn site_wide_remedy(&self, paths: &[&[u8]], live: Option<&RobotsFile>) -> Remedy {
        live.and_then(|live| self.restored(paths, live))
            .or_else(|| self.deleted(paths))
            .unwrap_or(Remedy { kind: RemedyKind::Delete, patch: None })
    }

    pub fn opened_home_page(&self) -> Option<Remedy> {
        let patch = match self.pattern() {
            b"/$" => deleting(self.file, self.rules, &|id| self.blamed.contains(&id)),
            _ => allowing(self.file, self.rules, &[b"/$".to_vec()]),
        };
        self.remedy(RemedyKind::Except, patch, &[b"/"])
    }

    fn restored(&self, paths: &[&[u8]], live: &RobotsFile) -> Option<Remedy> {
        let set = live.select(self.agent).set;
        let mut allows: Vec<_> =
            paths.iter().map(|path| set.decide(path).rule).collect::<Option<_>>()?;
        allows.sort_unstable();
        allows.dedup();
        let written = |id| live.rules().written_pattern(id).to_vec();
        // `Allow: /` only says what is so anyway, and would not outrank the rule.
        let patterns: Vec<_> = allows.into_iter().map(written).filter(|one| one != b"/").collect();
        self.remedy(RemedyKind::Restore, allowing(self.file, self.rules, &patterns), paths)
    }

    fn excepted(&self, paths: &[&[u8]]) -> Option<Remedy> {
        let is_meant_for_others = is_for_any_query(self.pattern()) || !self.routine.is_empty();
        if !is_meant_for_others {
            return None;
        }
        // A filter may be a landing page, and an unknown parameter may only track a visit.
        let is_accident = paths.iter().all(|path| !is_routine(path) && is_plain_page(path))
            && is_for_any_query(self.pattern());
        let first_parameter = |path: &[u8]| {
            let query = &path[memchr::memchr(b'?', path)?..];
            Some([b"/*", &query[..=memchr::memchr(b'=', query)?]].concat())
        };
        let is_for_all_paths = is_accident && self.pattern().starts_with(b"/*");
        match patterns_of(paths, first_parameter).filter(|_| is_for_all_paths) {
            Some(allows) => self
                .exception(&allows, paths, true)
                .or_else(|| self.exception(&patterns_of(paths, pages_of_list)?, paths, true))
                .or_else(|| self.exception(&each_exactly(paths, MAX_EXCEPTED)?, paths, true)),
            None => self.opened_by_kind(paths, is_accident),
        }
    }

    fn opened_by_kind(&self, paths: &[&[u8]], is_sure: bool) -> Option<Remedy> {
        self.exception(&rules_that_open(self.pattern(), paths, self.routine)?, paths, is_sure)
    }

    fn opened_one_by_one(&self, paths: &[&[u8]]) -> Option<Remedy> {
        let wide = self.pattern();
        let names_one_page = wide.ends_with(b"$") || wide.contains(&b'.');
        let is_for_this_page = names_one_page && paths.contains(&trim_end(wide, b"$"));
        let has_search = paths.iter().any(|path| path.contains(&b'?') && is_routine(path));
        if is_for_this_page || has_search {
            return None;
        }
        let patterns = each_exactly(paths, FEW_PAGES)?;
        self.remedy(RemedyKind::OpenEach, allowing(self.file, self.rules, &patterns), paths)
    }

    /// A weaker rule that blocks the same paths has to go too. One that is there for every
    /// query, or also for carts or the like, must stay.
    fn deleted(&self, paths: &[&[u8]]) -> Option<Remedy> {
        if matches!(self.pattern(), b"/*?" | b"/*?*" | b"*?" | b"*?*") {
            return None;
        }
        let (set, mut rules) = (self.set(), self.rules.to_vec());
        for path in paths {
            while let Some(weaker) = set.winner(path, |id| !rules.contains(&id))
                && !set.allows(Some(weaker))
            {
                let pattern = set.rules().pattern(weaker);
                if rules.len() == MAX_DELETIONS || is_routine(pattern) || is_for_any_query(pattern)
                {
                    return None;
                }
                rules.push(weaker);
            }
        }
        rules.sort_unstable();
        let patch = deleting(self.file, &rules, &|id| self.blamed.contains(&id));
        self.remedy(RemedyKind::Delete, patch, paths)
    }
}
