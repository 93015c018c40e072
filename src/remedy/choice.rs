//! Chooses what to do about a rule that blocks pages which matter.

use super::lines::{allowing, deleting, exactly, if_it_opens, replacing};
use crate::crawlers::Agent;
use crate::edit::{Cut, Patch, cut_in, rules_that_open, whole_name_rules};
use crate::harm::{is_for_any_query, is_routine};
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
    /// The rule is meant for other URLs, and the pages are to be excepted.
    Except,
    /// The rule may be meant. If it is not, these pages can be opened one by one.
    OpenEach,
    /// The rule may be meant. If it is not, it can go.
    Delete,
    /// The pages were open through an `Allow` that a draft leaves out.
    Restore,
    /// The pages redirect to a login or a search, which is rightly blocked.
    Redirect,
}

impl RemedyKind {
    pub fn name(self) -> &'static str {
        match self {
            RemedyKind::LetIn => "let-in",
            RemedyKind::Narrow => "narrow",
            RemedyKind::Except => "except",
            RemedyKind::OpenEach => "open-each",
            RemedyKind::Delete => "delete",
            RemedyKind::Restore => "restore",
            RemedyKind::Redirect => "redirect",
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
    /// All the rules that the reader may be told to delete.
    pub blamed: &'a [RuleId],
}

impl Blame<'_> {
    fn pattern(&self) -> &[u8] {
        self.file.rules().pattern(self.rules[0])
    }

    fn set(&self) -> RuleSet<'_> {
        self.file.select(self.agent).set
    }

    fn remedy(&self, kind: RemedyKind, patch: Patch, paths: &[&[u8]]) -> Option<Remedy> {
        Some(Remedy { kind, patch: Some(if_it_opens(patch, self.file, self.agent, paths)?) })
    }

    /// If the rule catches some of the paths only because they start or end alike: which those are,
    /// and the rules for its own name alone.
    pub fn narrowed(&self, paths: &[&[u8]]) -> Option<(Vec<bool>, Remedy)> {
        let wide = self.pattern();
        let ends_in_name = wide.last().is_some_and(u8::is_ascii_alphabetic);
        // `/cart` is not meant for `/cart-covers`, although no word is cut.
        let of_routine_rule = (is_routine(wide) && ends_in_name).then_some(Cut::EndOfWord);
        let cut = paths.iter().find_map(|path| cut_in(wide, path)).or(of_routine_rule)?;
        let patterns = whole_name_rules(self.file.rules().written_pattern(self.rules[0]), cut);
        let compared = whole_name_rules(wide, cut);
        let stays = |path: &[u8]| compared.iter().any(|pattern| matches(pattern, path));
        let opens: Vec<_> = paths.iter().map(|path| !stays(path)).collect();
        let opened: Vec<_> = paths.iter().copied().filter(|path| !stays(path)).collect();
        if opened.is_empty() || !self.routine.iter().all(|path| stays(path)) {
            return None;
        }
        let patch = replacing(self.file, self.rules, &patterns);
        Some((opens, self.remedy(RemedyKind::Narrow, patch, &opened)?))
    }

    /// For paths that the rule matches as it means to. `live` is what a draft replaces, if it is
    /// the draft that blocks them.
    pub fn remedy_for(&self, paths: &[&[u8]], live: Option<&RobotsFile>) -> Remedy {
        live.and_then(|live| self.restored(paths, live))
            .or_else(|| self.excepted(paths))
            .or_else(|| self.opened_one_by_one(paths).filter(|_| live.is_none()))
            .or_else(|| self.deleted(paths))
            .or_else(|| self.opened_by_kind(paths, RemedyKind::OpenEach))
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
        let wide = self.pattern();
        let is_meant_for_others = is_for_any_query(wide) || !self.routine.is_empty();
        // A filtered list that brings many clicks is no accident, so its owner must decide.
        let is_accident = is_meant_for_others && !paths.iter().any(|path| is_routine(path));
        if is_accident { self.opened_by_kind(paths, RemedyKind::Except) } else { None }
    }

    fn opened_by_kind(&self, paths: &[&[u8]], kind: RemedyKind) -> Option<Remedy> {
        let patterns = rules_that_open(self.pattern(), paths, self.routine)?;
        self.remedy(kind, allowing(self.file, self.rules, &patterns), paths)
    }

    fn opened_one_by_one(&self, paths: &[&[u8]]) -> Option<Remedy> {
        let is_for_one_url =
            paths.iter().any(|path| exactly(path).as_deref() == Some(self.pattern()));
        if paths.len() > FEW_PAGES || is_for_one_url {
            return None;
        }
        let patterns: Vec<_> = paths.iter().map(|path| exactly(path)).collect::<Option<_>>()?;
        self.remedy(RemedyKind::OpenEach, allowing(self.file, self.rules, &patterns), paths)
    }

    /// A weaker rule that blocks the same paths has to go too. One that is also there for carts or
    /// the like must stay.
    fn deleted(&self, paths: &[&[u8]]) -> Option<Remedy> {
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
        let is_also_for_others = !self.routine.is_empty() || is_for_any_query(self.pattern());
        if is_also_for_others && let Some(remedy) = self.opened_by_kind(paths, RemedyKind::OpenEach)
        {
            return Some(remedy);
        }
        self.remedy(RemedyKind::Delete, patch, paths)
    }
}
