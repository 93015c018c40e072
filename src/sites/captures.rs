//! From an archive's answers to each site's robots.txt.

use std::iter::repeat;

use bytes::Bytes;
use foldhash::{HashMap, HashSet};

use super::{Host, Scheme, SiteSet, SiteSetBuilder};
use crate::documents::warc::Capture;
use crate::robots::{Answer, Availability, MAX_REDIRECTS};
use crate::target::{Dialect, Target, join};

/// The answers for each URL, oldest first once they are all there.
#[derive(Default)]
pub struct Captures {
    by_url: HashMap<String, Vec<Capture>>,
    bodies: HashSet<Bytes>,
    by_digest: HashMap<String, Bytes>,
}

impl Captures {
    pub fn add(&mut self, mut capture: Capture) {
        let Some(url) = canonical(&std::mem::take(&mut capture.url)) else { return };
        match self.bodies.get(&capture.body) {
            Some(known) => capture.body = known.clone(),
            None => drop(self.bodies.insert(capture.body.clone())),
        }
        if !capture.is_revisit
            && let Some(digest) = capture.digest.take().filter(|_| is_success(&capture))
        {
            self.by_digest.entry(digest).or_insert_with(|| capture.body.clone());
        }
        self.by_url.entry(url).or_insert_with(|| Vec::with_capacity(1)).push(capture);
    }

    /// Gives each revisit its body, and returns how many of a robots.txt have none.
    pub fn resolve_revisits(&mut self) -> usize {
        let (by_digest, mut unresolved) = (std::mem::take(&mut self.by_digest), 0);
        let captures = self.by_url.iter_mut().flat_map(|(url, all)| repeat(url).zip(all));
        for (url, capture) in captures.filter(|(_, one)| one.is_revisit && is_success(one)) {
            match capture.digest.as_ref().and_then(|digest| by_digest.get(digest)) {
                Some(body) => capture.body = body.clone(),
                None => {
                    capture.error = Some("its body is in a record that is not there");
                    unresolved += usize::from(url.ends_with("/robots.txt"));
                }
            }
        }
        unresolved
    }

    /// Of a site's captures, the latest that leads to a file, or to word that there is none, counts.
    pub fn into_set(mut self, dialect: Dialect) -> SiteSet {
        self.by_url.values_mut().for_each(|captures| captures.sort_by_key(|capture| capture.time));
        let mut builder = SiteSetBuilder::new(dialect, self.by_url.len());
        for (url, captures) in &self.by_url {
            let Some(origin) =
                url.strip_suffix("/robots.txt").filter(|origin| origin.matches('/').count() == 2)
            else {
                continue;
            };
            let mut answers: Vec<_> =
                captures.iter().map(|capture| self.follow(url, capture)).collect();
            // Records can form a loop that no crawler met, so any other good answer counts before it.
            answers.sort_by_key(Option::is_some);
            for answer in answers {
                let (answer, body) =
                    answer.unwrap_or((Answer::handed_over(Some(404)), Bytes::new()));
                builder.add(origin.as_bytes(), &answer, &body, || body.clone());
            }
        }
        builder.finish()
    }

    /// `None` for a loop, or a sixth redirect.
    fn follow<'a>(&'a self, mut url: &'a str, mut capture: &'a Capture) -> Option<(Answer, Bytes)> {
        for _ in 0..=MAX_REDIRECTS {
            let target =
                capture.location.as_deref().and_then(|location| canonical(&join(url, location)?));
            let Some((target, captures)) =
                target.and_then(|target| self.by_url.get_key_value(&target))
            else {
                let mut answer = Answer::handed_over(capture.status);
                answer.error = answer.error.or(capture.error.map(String::from));
                return Some((answer, capture.body.clone()));
            };
            // Only a few are looked at, or many captures of both ends would take quadratic time.
            let latest_good = captures.iter().rev().take(100).find(|capture| !is_failure(capture));
            (url, capture) = (target, latest_good.unwrap_or(&captures[captures.len() - 1]));
        }
        None
    }
}

fn is_success(capture: &Capture) -> bool {
    matches!(capture.status, Some(200..=299)) && capture.error.is_none()
}

fn is_failure(capture: &Capture) -> bool {
    let is_unreachable =
        Answer::handed_over(capture.status).availability() == Availability::Unreachable;
    capture.error.is_some() || (is_unreachable && capture.location.is_none())
}

fn canonical(url: &str) -> Option<String> {
    let target = Target::parse(url.as_bytes(), Dialect::Google).ok()?;
    let origin = Host::parse(target.site, Scheme::Https)?.origin();
    Some(origin + str::from_utf8(&target.path).ok()?)
}
