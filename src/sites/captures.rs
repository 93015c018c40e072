//! From the answers for many URLs, in any order, to each site's robots.txt over time.

use std::cmp::Ordering;

use bytes::Bytes;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::history::{Candidate, Content, Histories, HistoryId, UNDATED};
use super::revisits::resolve_revisits;
use super::set::{Dates, Slot};
use super::stored::{DistinctFiles, Standing, tie_breaker};
use super::{Host, OriginMap, Scheme, SiteSet};
use crate::dates::Moment;
use crate::documents::warc::Capture;
use crate::http::{Answer, FailureKind, MAX_REDIRECTS};
use crate::target::Dialect;

/// None of the captures is of a robots.txt.
#[derive(Debug, PartialEq)]
pub struct NoRobotsFile;

#[derive(Default)]
pub struct Losses {
    /// The file of each damaged record.
    pub damaged: Vec<String>,
    /// How many revisits of a robots.txt repeat a capture that is not there.
    pub lost_revisits: usize,
}

/// The captures must have their URLs in the one spelling of [`super::respelled`].
pub fn set_of_captures(
    mut captures: Vec<Capture>,
    dialect: Dialect,
) -> Result<(SiteSet, Losses), NoRobotsFile> {
    let losses =
        Losses { damaged: damage_among(&captures), lost_revisits: resolve_revisits(&mut captures) };
    let by_url = ByUrl::new(&captures);
    let mut resolver = Resolver {
        by_url: &by_url,
        dialect,
        files: DistinctFiles::new(dialect),
        histories: Histories::default(),
        targets: HashMap::default(),
    };
    let mut origins = OriginMap::with_capacity(by_url.groups().len());
    let mut dates = Dates::default();
    for group in by_url.groups() {
        let Some(host) = host_if_robots_url(&group[0].url) else { continue };
        group.iter().for_each(|capture| dates.count(capture.seen));
        let Resolved { history, is_outdated, .. } = resolver.resolve(group, MAX_REDIRECTS, false);
        dates.outdated_origins += usize::from(is_outdated);
        let latest = resolver.histories.latest_file(history);
        *origins.slot(&host) = Some(Slot::new(latest, false, history));
    }
    if origins.host_count() == 0 {
        return Err(NoRobotsFile);
    }
    let Resolver { files, histories, .. } = resolver;
    Ok((SiteSet::new(dialect, origins, files.finish(), histories, dates), losses))
}

/// The file of each damaged record. They are sorted, so that the order of rows does not matter.
pub fn damage_among(captures: &[Capture]) -> Vec<String> {
    let damaged = captures.iter().filter(|capture| capture.is_damaged());
    let damage = damaged.filter_map(|capture| capture.answer.failure.as_deref());
    let mut files: Vec<_> = damage.map(|failure| failure.detail.to_string()).collect();
    files.sort_unstable();
    files
}

/// The captures of each URL, oldest first.
struct ByUrl<'a> {
    places: HashMap<&'a str, usize>,
    groups: Vec<SmallVec<[&'a Capture; 2]>>,
}

impl<'a> ByUrl<'a> {
    fn new(captures: &'a [Capture]) -> ByUrl<'a> {
        let mut places = HashMap::with_capacity_and_hasher(captures.len(), Default::default());
        let mut groups = Vec::<SmallVec<[&Capture; 2]>>::new();
        for capture in captures {
            let place = *places.entry(&*capture.url).or_insert_with(|| {
                groups.push(SmallVec::new());
                groups.len() - 1
            });
            groups[place].push(capture);
        }
        for group in &mut groups {
            group.sort_by(|&one, &other| {
                one.seen.cmp(&other.seen).then_with(|| by_content(one, other))
            });
        }
        ByUrl { places, groups }
    }

    fn groups(&self) -> impl ExactSizeIterator<Item = &[&'a Capture]> {
        self.groups.iter().map(|group| &group[..])
    }
}

#[derive(Clone)]
struct Resolved {
    history: HistoryId,
    /// When the standing of what counts rises. It never falls, so there are only a few.
    rises: SmallVec<[(Moment, Standing); 2]>,
    /// The latest capture is not the one that counts.
    is_outdated: bool,
}

struct Resolver<'a, 'c> {
    by_url: &'a ByUrl<'c>,
    dialect: Dialect,
    files: DistinctFiles,
    histories: Histories,
    /// What was found for each target of a redirect, by its place and the redirects that were left.
    targets: HashMap<(usize, usize), Resolved>,
}

impl Resolver<'_, '_> {
    /// At each moment, the history gives what the captures up to then would give by themselves.
    fn resolve(&mut self, group: &[&Capture], redirects_left: usize, is_target: bool) -> Resolved {
        let mut candidates = SmallVec::<[Candidate; 4]>::new();
        for (recency, capture) in group.iter().enumerate() {
            let seen = capture.seen.unwrap_or(UNDATED);
            let mut offer = |since: Moment, standing, content| {
                candidates.push(Candidate { since: since.max(seen), standing, recency, content });
            };
            let is_redirect = is_redirect(capture);
            if is_dead_end(capture) || (is_redirect && redirects_left == 0) {
                // A set's table has no headers, so there a 3xx would read as "not followed".
                let file = self.files.id_of(&Answer::new(Some(404), None), &[], Bytes::new);
                offer(seen, Standing::DeadEnd, Content::File(file));
                continue;
            }
            let location = capture.location.as_deref().filter(|_| is_redirect);
            let target = location.and_then(|url| self.target(url, redirects_left - 1));
            if let Some(target) = &target {
                for &(since, standing) in &target.rises {
                    offer(since, standing, Content::Redirect(target.history));
                }
            }
            // Until its target has been captured, a redirect counts as not followed.
            if target.is_none_or(|target| target.rises[0].0 > seen) {
                let file = self.file_of(capture);
                // Most sites have one capture, and then its body need not be looked at.
                let is_alone = group.len() == 1 && !is_redirect && !is_target;
                let standing = if is_alone { Standing::Real } else { self.files.standing(file) };
                offer(seen, at_most_a_wall_if_diverted(capture, standing), Content::File(file));
            }
        }
        // A target's first answer takes the place of "not followed", even if it is a failure too.
        for candidate in &mut candidates {
            let is_followed = matches!(candidate.content, Content::Redirect(_));
            candidate.recency = 2 * candidate.recency + usize::from(is_followed);
        }
        let mut rises = SmallVec::<[_; 2]>::new();
        let mut is_outdated = false;
        let history = self.histories.add(&mut candidates, |new| {
            is_outdated = new.recency / 2 + 1 < group.len();
            if rises.last().is_none_or(|&(_, standing)| standing < new.standing) {
                rises.push((new.since, new.standing));
            }
        });
        Resolved { history, rises, is_outdated }
    }

    fn target(&mut self, url: &str, redirects_left: usize) -> Option<Resolved> {
        let by_url = self.by_url;
        let place = *by_url.places.get(url)?;
        if let Some(known) = self.targets.get(&(place, redirects_left)) {
            return Some(known.clone());
        }
        let resolved = self.resolve(&by_url.groups[place], redirects_left, true);
        self.targets.insert((place, redirects_left), resolved.clone());
        Some(resolved)
    }

    fn file_of(&mut self, capture: &Capture) -> super::FileId {
        let body = capture.body.clone().unwrap_or_default();
        // Such a body was cut when it was read for the dialect that needs less of it.
        let is_cut =
            self.dialect != Dialect::Google && body.len() == Dialect::Google.size_limit() + 1;
        if is_cut {
            let answer = Answer::new(capture.answer.status, Some(FailureKind::CutShort.into()));
            return self.files.id_of(&answer, &[], Bytes::new);
        }
        self.files.id_of(&capture.answer, &body, || body.clone())
    }
}

/// A wall may send a bot to a page that is empty or missing, and that says nothing of the file.
fn at_most_a_wall_if_diverted(capture: &Capture, standing: Standing) -> Standing {
    let path = capture.url.split('?').next().unwrap_or_default();
    let is_blank = capture.body.as_deref().unwrap_or_default().trim_ascii().is_empty();
    let is_diverted = is_blank && !path.ends_with(".txt");
    if is_diverted { standing.min(Standing::Wall) } else { standing }
}

/// Orders captures by all but their URL and date.
pub(super) fn by_content(one: &Capture, other: &Capture) -> Ordering {
    let [one, other] = [one, other].map(|capture| {
        let body = capture.body.as_deref().unwrap_or_default();
        (tie_breaker(&capture.answer, body), &capture.location)
    });
    one.cmp(&other)
}

pub(super) fn is_redirect(capture: &Capture) -> bool {
    let failure = capture.answer.failure.as_deref();
    capture.location.is_some()
        && failure.is_some_and(|failure| failure.kind == FailureKind::RedirectNotFollowed)
}

/// Whether it is a redirect that names no target.
fn is_dead_end(capture: &Capture) -> bool {
    matches!(capture.answer.status, Some(300..=399)) && capture.answer.failure.is_none()
}

pub(super) fn host_if_robots_url(url: &str) -> Option<Host<'_>> {
    let (scheme, name) = Scheme::split(url.strip_suffix("/robots.txt")?.as_bytes());
    (!name.contains(&b'/')).then_some(Host { scheme: scheme?, name: name.into() })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sites::Files;
    use crate::testing::seeded;

    const BODIES: [&str; 4] = ["", "User-agent: a", "User-agent: b", "<html>Just a moment"];

    fn url(site: usize) -> String {
        format!("https://site{site}.example/robots.txt")
    }

    fn captures() -> impl Strategy<Value = Vec<Capture>> {
        let statuses = prop::sample::select(&[200, 200, 301, 301, 302, 403, 404, 503][..]);
        let capture = (0..4_usize, 0..6_i64, statuses, 0..4_usize);
        let capture = capture.prop_map(|(site, seen, status, other)| Capture {
            url: url(site),
            seen: Some(seen),
            answer: match status {
                301 => Answer::handed_over(Some(status)),
                _ => Answer::new(Some(status), None),
            },
            location: (status == 301).then(|| url(other)),
            body: (status == 200).then(|| BODIES[other].into()),
            ..Capture::default()
        });
        prop::collection::vec(capture, 1..10)
    }

    /// Follows each capture in turn, as the manual describes it.
    fn plainly(all: &[Capture], url: &str, hops: usize) -> Option<(Standing, Answer, Bytes)> {
        let by_url = ByUrl::new(all);
        let ends = by_url.groups[*by_url.places.get(url)?].iter().map(|capture| {
            if is_dead_end(capture) || (is_redirect(capture) && hops == 0) {
                return (Standing::DeadEnd, Answer::new(Some(404), None), Bytes::new());
            }
            let followed = capture.location.as_ref().and_then(|url| plainly(all, url, hops - 1));
            followed.unwrap_or_else(|| {
                let body = capture.body.clone().unwrap_or_default();
                let standing = Standing::of(&capture.answer, &body, Dialect::Google);
                (standing, capture.answer.clone(), body)
            })
        });
        ends.max_by_key(|end| end.0)
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_moment_gives_what_the_captures_up_to_it_would_in_any_order(
            (all, shuffled) in captures().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
            moment in 0..6_i64,
        ) {
            let (set, _) = set_of_captures(shuffled, Dialect::Google).unwrap();
            let earlier: Vec<_> = all.into_iter().filter(|one| one.seen <= Some(moment)).collect();
            for site in 0..4 {
                let origin = format!("https://site{site}.example");
                let id = set.find_at(origin.as_bytes(), moment).ok();
                let found = id.map(|id| set.stored(id)).map(|one| (one.answer.clone(), one.body.clone()));
                let expected = plainly(&earlier, &url(site), MAX_REDIRECTS);
                prop_assert_eq!(found, expected.map(|(_, answer, body)| (answer, body)));

                let listed = set.versions().into_iter().rfind(|one| one.site == origin && one.seen <= Some(moment));
                prop_assert_eq!(listed.map(|one| one.file), id);
            }
        }
    }
}
