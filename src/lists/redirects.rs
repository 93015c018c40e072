//! The redirects that a crawler's export lists, followed from row to row.

use std::borrow::Cow;

use foldhash::HashMap;

use super::hash_of_row;
use crate::syntax::{is_among, starts_with_ignore_case};
use crate::target::{Dialect, Origin, Target, join_bytes};

/// Google follows this many for a page.
const MAX_HOPS: usize = 10;

/// Stands for the site of a list whose rows are bare paths.
const NO_SITE: &str = "https://no-site.invalid";

/// Equal for the spellings of a URL that a crawler sends alike, such as those with a fragment.
#[derive(PartialEq, Eq, Hash)]
pub struct UrlKey<'a> {
    site: &'a [u8],
    path: Cow<'a, [u8]>,
}

impl<'a> UrlKey<'a> {
    pub fn of(url: &'a [u8]) -> Option<UrlKey<'a>> {
        let Target { site, path } = Target::parse(url, Dialect::Google).ok()?;
        Some(UrlKey { site, path })
    }

    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// The hash of the URL as it is sent. Text that is no URL is hashed as it is.
    pub fn hash_of(url: &[u8]) -> u64 {
        UrlKey::of(url).map_or_else(
            || hash_of_row([url]),
            |key| hash_of_row([&[key.site, &key.path].concat()[..]]),
        )
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hop {
    pub url: String,
    /// Whether it is on the first URL's site, but for the scheme or a leading `www.`.
    pub is_on_same_site: bool,
}

pub struct Redirects<'a> {
    /// Each target is resolved against its row's URL.
    targets: HashMap<UrlKey<'a>, String>,
    /// How many rows name a target that is no URL, and so cannot be followed.
    pub unreadable: usize,
}

impl<'a> Redirects<'a> {
    pub fn new(urls: &[Option<&'a [u8]>], targets: &[Option<&[u8]>]) -> Self {
        let mut redirects = Redirects { targets: HashMap::default(), unreadable: 0 };
        for (url, target) in urls.iter().zip(targets) {
            let (Some(url), Some(target)) = (*url, target.map(<[u8]>::trim_ascii)) else {
                continue;
            };
            let is_link = target.starts_with(b"/") || starts_with_ignore_case(target, "http");
            if !is_link && names_no_target(target) {
                continue;
            }
            let Some(key) = UrlKey::of(url) else { continue };
            match resolved(&key, target).filter(|_| is_link) {
                Some(target) => _ = redirects.targets.insert(key, target),
                None => redirects.unreadable += 1,
            }
        }
        redirects
    }

    /// Each URL that a crawler is sent to from this one, until the chain ends or loops.
    pub fn chain(&self, url: &[u8]) -> Vec<Hop> {
        let mut hops = Vec::<Hop>::new();
        if self.targets.is_empty() {
            return hops;
        }
        let mut current = url;
        while hops.len() < MAX_HOPS
            && let Some(target) = UrlKey::of(current).and_then(|key| self.targets.get(&key))
            && hops.iter().all(|hop| hop.url != *target)
        {
            hops.push(Hop { url: target.clone(), is_on_same_site: are_twins(url, target) });
            current = target.as_bytes();
        }
        hops
    }
}

/// Exports write such things as "-" where there is no redirect, or only say whether there is one.
fn names_no_target(cell: &[u8]) -> bool {
    const WORDS: [&str; 10] =
        ["n/a", "#n/a", "na", "none", "null", "nan", "no", "yes", "false", "true"];
    !cell.iter().any(u8::is_ascii_alphabetic) || is_among(cell, &WORDS)
}

fn resolved(from: &UrlKey, target: &[u8]) -> Option<String> {
    let origin = Origin::parse(from.site, "https");
    let site = origin.as_ref().map_or(NO_SITE, Origin::as_str);
    let url = join_bytes(&[site.as_bytes(), &from.path].concat(), target)?;
    Some(url.strip_prefix(NO_SITE).map_or(url.clone(), String::from))
}

/// A bare path is on whichever site is meant.
fn are_twins(one: &[u8], other: &str) -> bool {
    let origin = |url| Origin::parse(UrlKey::of(url)?.site, "https");
    match (origin(one), origin(other.as_bytes())) {
        (Some(one), Some(other)) => one.is_twin_of(&other),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(rows: &[(&str, &str)]) -> Vec<(String, bool)> {
        let urls: Vec<_> = rows.iter().map(|row| Some(row.0.as_bytes())).collect();
        let targets: Vec<_> = rows.iter().map(|row| Some(row.1.as_bytes())).collect();
        let hops = Redirects::new(&urls, &targets).chain(rows[0].0.as_bytes());
        hops.into_iter().map(|hop| (hop.url, hop.is_on_same_site)).collect()
    }

    #[test]
    fn a_chain_is_followed_through_the_rows() {
        let hops = chain(&[
            ("http://a.example/1", "https://www.a.example/2#top"),
            ("https://www.a.example/3", "https://b.example/4"),
            ("https://www.a.example/2", "/3"),
        ]);
        let urls =
            ["https://www.a.example/2#top", "https://www.a.example/3", "https://b.example/4"];
        assert_eq!(hops, [(urls[0].into(), true), (urls[1].into(), true), (urls[2].into(), false)]);
    }

    #[test]
    fn bare_paths_redirect_too_and_a_loop_ends() {
        assert_eq!(
            chain(&[("/a", "/b"), ("/b", "/a")]),
            [("/b".into(), true), ("/a".into(), true)]
        );
        assert_eq!(chain(&[("/a", "N/A")]), []);
    }
}
