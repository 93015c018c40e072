//! Parts a long list into the few rows that a file could cost, and the rest, which are only counted.

use std::borrow::Cow;

use super::AtStake;
use crate::analysis::Flip;
use crate::lists::redirects::UrlKey;
use crate::lists::{RowSet, hash_of_row, parallel};

const LONG_LIST: usize = 50_000;

/// The rows that are the site's, that do not redirect, and that are not at stake.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OpenRows {
    pub rows: usize,
    /// How many distinct URLs they have.
    pub pages: usize,
    pub weight: f64,
}

pub struct Sifted {
    /// The other rows, the heaviest first.
    pub rows: Vec<usize>,
    pub open: OpenRows,
}

/// `targets` and `weights` are empty, or have a value for each URL. With weights, a row that
/// repeats another in every cell is left out. `hash_of_cells` is asked only about a repeated URL.
pub fn sift(
    urls: &[Option<&[u8]>],
    targets: &[Option<&[u8]>],
    weights: &[f64],
    at_stake: &AtStake,
    mut hash_of_cells: impl FnMut(usize) -> u64,
) -> Sifted {
    let [old, new] = at_stake.files;
    let rows = parallel::filter_map(urls, |url| {
        let url = url.unwrap_or(b"-");
        let path = Flip::path_of(url, old, new);
        // Most URLs are sent just as they are written.
        let is_as_sent = matches!(&path, Some(Cow::Borrowed(path)) if path.as_ptr_range().end == url.as_ptr_range().end);
        let key = if is_as_sent { hash_of_row([url]) } else { UrlKey::hash_of(url) };
        Some((key, path.is_some_and(|path| !at_stake.has(&path))))
    });

    let mut redirecting = RowSet::default();
    for (&(key, _), target) in rows.iter().zip(targets) {
        if target.is_some_and(|target| !target.is_empty()) {
            redirecting.insert(key);
        }
    }
    let is_open = |&(key, is_open): &(u64, bool)| {
        is_open && (redirecting.count() == 0 || !redirecting.has(key))
    };

    // Each core looks for repeats among its own share of the hashes.
    let shares = if rows.len() < LONG_LIST { 1 } else { parallel::core_count().min(4) };
    let share_of = |key: u64| (key >> 32) as usize % shares;
    let by_share = parallel::map((0..shares).collect(), |share| {
        let (mut seen, mut repeated) =
            (RowSet::with_capacity(rows.len() / shares), RowSet::default());
        let mut open_pages = 0;
        for row in rows.iter().filter(|row| share_of(row.0) == share) {
            if seen.insert(row.0) {
                open_pages += usize::from(is_open(row));
            } else if !weights.is_empty() {
                repeated.insert(row.0);
            }
        }
        (open_pages, repeated)
    });
    let has_repeats = by_share.iter().any(|(_, repeated)| repeated.count() > 0);
    let is_repeated = |key: u64| has_repeats && by_share[share_of(key)].1.has(key);

    let mut sifted = Sifted { rows: Vec::new(), open: OpenRows::default() };
    sifted.open.pages = by_share.iter().map(|(open_pages, _)| open_pages).sum();
    let mut whole_rows = RowSet::default();
    for (at, row) in rows.iter().enumerate() {
        if is_repeated(row.0) && !whole_rows.insert(hash_of_cells(at)) {
            continue;
        }
        if is_open(row) {
            sifted.open.rows += 1;
            sifted.open.weight += weights.get(at).copied().unwrap_or_default();
        } else {
            sifted.rows.push(at);
        }
    }
    if !weights.is_empty() {
        sifted.rows.sort_by(|&one, &other| weights[other].total_cmp(&weights[one]));
    }
    sifted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    #[test]
    fn only_rows_that_could_be_lost_are_kept() {
        let urls = ["/a", "/a#top", "/x1", "/x2", "/moved", "/moved", "page.html", "/a"];
        let urls = urls.map(|url| Some(url.as_bytes()));
        let mut targets = [None; 8];
        targets[4] = Some(&b"/x1"[..]);
        let file = file(
            "User-agent: *\nDisallow: /x\nUser-agent: GPTBot\nUser-agent: ChatGPT-User\nDisallow: /",
        );
        let weights = [1.0, 2.0, 3.0, 9.0, 1.0, 1.0, 1.0, 1.0];
        let sifted =
            sift(&urls, &targets, &weights, &AtStake::in_file(&file), |row| row as u64 % 7);
        assert_eq!(sifted.rows, [3, 2, 4, 5, 6]);
        assert_eq!(sifted.open, OpenRows { rows: 2, pages: 1, weight: 3.0 });
    }
}
