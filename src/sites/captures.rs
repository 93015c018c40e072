//! From an archive's answers to each site's robots.txt.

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
}

impl Captures {
    pub fn add(&mut self, mut capture: Capture) {
        let Some(url) = canonical(&std::mem::take(&mut capture.url)) else { return };
        match self.bodies.get(&capture.body) {
            Some(known) => capture.body = known.clone(),
            None => drop(self.bodies.insert(capture.body.clone())),
        }
        self.by_url.entry(url).or_insert_with(|| Vec::with_capacity(1)).push(capture);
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
            for capture in captures {
                let (answer, body) = self.follow(url, capture);
                builder.add(origin.as_bytes(), &answer, &body, || body.clone());
            }
        }
        builder.finish()
    }

    fn follow<'a>(&'a self, mut url: &'a str, mut capture: &'a Capture) -> (Answer, Bytes) {
        for _ in 0..=MAX_REDIRECTS {
            let target =
                capture.location.as_deref().and_then(|location| canonical(&join(url, location)?));
            let Some((target, captures)) =
                target.and_then(|target| self.by_url.get_key_value(&target))
            else {
                let mut answer = Answer::handed_over(capture.status);
                answer.error = answer.error.or(capture.error.map(String::from));
                return (answer, capture.body.clone());
            };
            // Only a few are looked at, or many captures of both ends would take quadratic time.
            let latest_good = captures.iter().rev().take(100).find(|capture| !is_failure(capture));
            (url, capture) = (target, latest_good.unwrap_or(&captures[captures.len() - 1]));
        }
        // A loop, or a sixth redirect.
        (Answer::handed_over(Some(404)), Bytes::new())
    }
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
