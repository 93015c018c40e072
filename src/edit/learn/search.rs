//! Finds a few rules that catch some paths and spare others.
//!
//! Each junk path suggests shapes. Those that a kept path also has are struck out, and of the rest
//! the one that catches most is taken, again and again. What is left gets a rule of its own. The
//! real matcher has the last word on what a rule catches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::shape::{Shape, Url};
use super::trust::{ALWAYS_KEPT, Trust, is_asset, preference};
use crate::edit::proof::MAX_PATTERN;
use crate::matcher::pattern::matches;
use crate::robots::RobotsFile;
use crate::target::{Dialect, Target};

/// After so many tries that caught a kept path, no general rule is made at all.
const MAX_TRIES: usize = 12;

/// All paths are as Google compares them.
pub struct Examples<'a> {
    /// Each is listed once.
    pub junk: &'a [&'a [u8]],
    /// For each junk path, whether it needs no rule. It still shows what junk looks like.
    pub is_settled: &'a [bool],
    pub keep: &'a [&'a [u8]],
    /// Whether `keep` stands for the site's real pages, so that a wide rule would show in it.
    pub has_keep: bool,
    /// No general rule may catch these, but a junk path among them gets a rule of its own.
    pub guarded: &'a [&'a [u8]],
    /// Whether a general rule may have this pattern.
    pub admit: &'a dyn Fn(&[u8]) -> bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LearntRule {
    pub pattern: Vec<u8>,
    /// How many junk paths it matches. A path may match several rules.
    pub caught: usize,
    pub example: Option<Vec<u8>>,
    /// False if it is for one URL alone.
    pub is_general: bool,
    /// The rules for one shape, such as the two for a parameter, share this number.
    pub family: usize,
}

pub struct Found {
    pub rules: Vec<LearntRule>,
    /// The places of the junk paths that no rule can catch without a kept one.
    pub inseparable: Vec<usize>,
}

/// The places in the junk of the paths that have a shape.
type Places = SmallVec<[u32; 2]>;

pub fn find_rules(examples: &Examples) -> Found {
    let kept: HashSet<&[u8]> = examples.keep.iter().copied().collect();
    let is_kept: Vec<_> = examples.junk.iter().map(|path| kept.contains(path)).collect();
    let mut is_done: Vec<_> =
        is_kept.iter().zip(examples.is_settled).map(|(&kept, &settled)| kept || settled).collect();
    let mut rules = general_rules(examples, &mut is_done);

    let left: Vec<_> = (0..is_done.len()).filter(|&at| !is_done[at]).collect();
    let exact: Vec<_> = left.iter().map(|&at| exact_pattern(examples.junk[at])).collect();
    // A path with a `*` in it, or one that another dialect spells as it does a kept one.
    let too_wide = catching_any(&exact, examples.keep.iter().copied());
    let mut inseparable: Vec<_> = (0..is_kept.len()).filter(|&at| is_kept[at]).collect();
    for (place, (at, pattern)) in left.into_iter().zip(exact).enumerate() {
        if too_wide.contains(&place) {
            inseparable.push(at);
        } else {
            let example = Some(examples.junk[at].to_vec());
            rules.push(LearntRule {
                pattern,
                caught: 1,
                example,
                is_general: false,
                family: usize::MAX - at,
            });
        }
    }
    inseparable.sort_unstable();
    Found { rules, inseparable }
}

fn exact_pattern(path: &[u8]) -> Vec<u8> {
    if path.len() < MAX_PATTERN {
        return [path, b"$"].concat();
    }
    // The start of so long a path is enough. It must not end inside an escape, or with a `$`.
    let start = &path[..MAX_PATTERN];
    let cut = start[MAX_PATTERN - 2..].iter().position(|byte| b"%$".contains(byte));
    start[..cut.map_or(MAX_PATTERN, |at| MAX_PATTERN - 2 + at)].to_vec()
}

/// Marks the junk that the rules catch as done.
fn general_rules(examples: &Examples, is_done: &mut [bool]) -> Vec<LearntRule> {
    let mut banned = HashSet::default();
    for _ in 0..MAX_TRIES {
        let chosen = choose(examples, is_done.to_vec(), &banned);
        let mut owners = Vec::new();
        let mut patterns = Vec::new();
        for choice in &chosen {
            for pattern in choice.written.patterns() {
                owners.push(choice.shape);
                patterns.push(pattern);
            }
        }
        let spared = examples.keep.iter().chain(examples.guarded).copied().chain(ALWAYS_KEPT);
        let too_wide = catching_any(&patterns, spared);
        if too_wide.is_empty() {
            let mut rules = counted(patterns, examples.junk, is_done);
            for at in 1..rules.len() {
                rules[at].family = rules[at - 1].family + usize::from(owners[at] != owners[at - 1]);
            }
            let mut owners = owners.into_iter();
            rules.retain(|rule| {
                owners.next().is_some_and(Shape::needs_all_patterns) || rule.caught > 0
            });
            return rules;
        }
        banned.extend(too_wide.into_iter().map(|place| owners[place]));
    }
    Vec::new()
}

struct Choice<'a> {
    shape: Shape<'a>,
    /// The shape as it is to be written, which may be narrower.
    written: Shape<'a>,
    places: Places,
}

fn choose<'a>(
    examples: &Examples<'a>,
    mut is_done: Vec<bool>,
    banned: &HashSet<Shape<'a>>,
) -> Vec<Choice<'a>> {
    let was_done = is_done.clone();
    let urls_at = |places: &mut dyn Iterator<Item = u32>| -> Vec<Url<'a>> {
        places.map(|at| Url::of(examples.junk[at as usize])).collect()
    };
    let mut chosen = Vec::new();
    for is_first_round in [true, false] {
        let trust = Trust { has_keep: examples.has_keep, is_first_round };
        let mut candidates = candidates(examples, &is_done, is_first_round);
        // A count in the heap can only be too high, so one that is still right is the highest.
        let mut heap: BinaryHeap<_> = (candidates.iter())
            .filter(|(shape, _)| !banned.contains(shape))
            .map(|(&shape, places)| (places.len(), (tie_break(shape, places), Reverse(shape))))
            .collect();
        while let Some((count, rank)) = heap.pop() {
            let (_, Reverse(shape)) = rank;
            let places = &candidates[&shape];
            let new = urls_at(&mut places.iter().copied().filter(|&at| !is_done[at as usize]));
            if new.is_empty() {
                continue;
            }
            if new.len() < count {
                heap.push((new.len(), rank));
                continue;
            }
            if !trust.believes(shape, &new, places.len()) {
                continue;
            }
            let written = trust.narrowed(shape, &urls_at(&mut places.iter().copied()));
            if written.patterns().iter().all(|pattern| (examples.admit)(pattern)) {
                let places = candidates.remove(&shape).unwrap_or_default();
                places.iter().for_each(|&at| is_done[at as usize] = true);
                chosen.push(Choice { shape, written, places });
            }
        }
    }
    without_needless(chosen, &was_done)
}

/// Most shapes are those of one URL alone, and to weigh all their names would take long.
fn tie_break(shape: Shape, places: &Places) -> usize {
    let is_costly = matches!(shape, Shape::AnyQuery(_)) && places.len() == 1;
    if is_costly { 0 } else { preference(shape) }
}

/// The shapes of the junk that still needs a rule, less those that a kept path has.
fn candidates<'a>(
    examples: &Examples<'a>,
    is_done: &[bool],
    is_first_round: bool,
) -> HashMap<Shape<'a>, Places> {
    let shapes_of = if is_first_round { Url::plain_shapes } else { Url::all_shapes };
    let junk = (0..).zip(examples.junk.iter().map(|path| Url::of(path)));
    let junk = junk.filter(|&(_, url)| !is_asset(url));
    let add = |places: &mut Places, at: u32| {
        if places.last() != Some(&at) {
            places.push(at);
        }
    };
    let mut candidates = HashMap::<Shape, Places>::default();
    for (at, url) in junk.clone().filter(|&(at, _)| !is_done[at as usize]) {
        shapes_of(url, &mut |shape| add(candidates.entry(shape).or_default(), at));
    }
    for path in examples.keep.iter().chain(examples.guarded) {
        if candidates.is_empty() {
            return candidates;
        }
        shapes_of(Url::of(path), &mut |shape| drop(candidates.remove(&shape)));
    }
    for (at, url) in junk.filter(|&(at, _)| is_done[at as usize]) {
        shapes_of(url, &mut |shape| {
            if let Some(places) = candidates.get_mut(&shape) {
                add(places, at);
            }
        });
    }
    candidates
}

/// A shape that was taken early may catch nothing that later ones do not.
fn without_needless<'a>(mut chosen: Vec<Choice<'a>>, was_done: &[bool]) -> Vec<Choice<'a>> {
    let mut catchers: Vec<_> = was_done.iter().map(|&is_done| u32::from(is_done)).collect();
    for &at in chosen.iter().flat_map(|choice| &choice.places) {
        catchers[at as usize] += 1;
    }
    chosen.retain(|choice| {
        let is_needed = choice.places.iter().any(|&at| catchers[at as usize] == 1);
        if !is_needed {
            choice.places.iter().for_each(|&at| catchers[at as usize] -= 1);
        }
        is_needed
    });
    chosen
}

/// Patterns with an index, to find all that match a path.
struct Matcher(Vec<RobotsFile>);

impl Matcher {
    /// The patterns are spread over as many files as the dialect's size limit calls for.
    fn new(patterns: &[Vec<u8>], dialect: Dialect) -> Matcher {
        let mut files = Vec::new();
        let mut content = Vec::new();
        for pattern in patterns {
            if content.is_empty() {
                content.extend_from_slice(b"User-agent: *\n");
            }
            content.extend([b"Disallow: ", &pattern[..], b"\n"].concat());
            if content.len() + 2 * MAX_PATTERN > dialect.size_limit() {
                files.push(RobotsFile::parse(&std::mem::take(&mut content), dialect));
            }
        }
        files.push(RobotsFile::parse(&content, dialect));
        Matcher(files)
    }

    /// Visits the place of each pattern that matches, perhaps more than once.
    fn each_match(&self, path: &[u8], mut visit: impl FnMut(usize)) {
        let mut first = 0;
        for file in &self.0 {
            let Some(set) = file.rule_sets().next() else { continue };
            set.winner(path, |id| {
                if matches(file.rules().pattern(id), path) {
                    visit(first + id as usize);
                }
                false
            });
            first += file.rules().count() as usize;
        }
    }
}

/// The places of the patterns that, in either dialect, match one of the paths.
fn catching_any<'a>(
    patterns: &[Vec<u8>],
    paths: impl Iterator<Item = &'a [u8]> + Clone,
) -> HashSet<usize> {
    let mut places = HashSet::default();
    for dialect in Dialect::BOTH.into_iter().filter(|_| !patterns.is_empty()) {
        let matcher = Matcher::new(patterns, dialect);
        for target in paths.clone().filter_map(|path| Target::parse(path, dialect).ok()) {
            matcher.each_match(&target.path, |place| {
                places.insert(place);
            });
        }
    }
    places
}

fn counted(patterns: Vec<Vec<u8>>, junk: &[&[u8]], is_done: &mut [bool]) -> Vec<LearntRule> {
    let matcher = Matcher::new(&patterns, Dialect::Google);
    let rule =
        |pattern| LearntRule { pattern, caught: 0, example: None, is_general: true, family: 0 };
    let mut rules: Vec<_> = patterns.into_iter().map(rule).collect();
    let mut last_caught = vec![None; rules.len()];
    for (at, path) in junk.iter().enumerate() {
        matcher.each_match(path, |place| {
            if last_caught[place].replace(at) != Some(at) {
                rules[place].caught += 1;
                rules[place].example.get_or_insert_with(|| path.to_vec());
                is_done[at] = true;
            }
        });
    }
    rules
}
