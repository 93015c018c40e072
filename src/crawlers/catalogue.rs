//! The known crawlers, read from `catalogue.tsv`, whose opening comment explains each column.

use std::sync::LazyLock;

use foldhash::HashMap;

#[derive(Debug)]
pub struct Crawler {
    pub name: &'static str,
    pub operator: &'static str,
    pub purpose: &'static str,
    pub sets: Vec<&'static str>,
    pub fallbacks: Vec<&'static str>,
    pub ignores_global: Option<bool>,
    pub honours_crawl_delay: Option<bool>,
    /// `no`, `may`, `generally`, `yes` or `unknown`.
    pub ignores_robots: &'static str,
    pub first_hand: bool,
    pub source: &'static str,
    pub note: &'static str,
}

impl Crawler {
    fn read(row: &'static str) -> Crawler {
        let mut cells = row.split('\t');
        let mut cell = || cells.next().unwrap_or_default();
        let list = |cell: &'static str| cell.split_terminator(',').collect();
        let flag = |cell| (cell != "unknown").then_some(cell == "yes");
        Crawler {
            name: cell(),
            operator: cell(),
            purpose: cell(),
            sets: list(cell()),
            fallbacks: list(cell()),
            ignores_global: flag(cell()),
            honours_crawl_delay: flag(cell()),
            ignores_robots: cell(),
            first_hand: cell() == "first-hand",
            source: cell(),
            note: cell(),
        }
    }

    /// Its operator says that it does not always obey robots.txt.
    pub fn disobedience(&self) -> Option<&'static str> {
        match self.ignores_robots {
            "yes" => Some("ignores robots.txt"),
            "generally" => Some("generally ignores robots.txt"),
            "may" => Some("may ignore robots.txt"),
            _ => None,
        }
    }

    /// Why a verdict for this name does not simply say whether pages get fetched.
    pub fn caveat(&self) -> Option<String> {
        let control = (self.purpose == "control-token").then_some("control token, does not crawl");
        let evidence = if self.first_hand { "" } else { " (second-hand)" };
        control.or(self.disobedience()).map(|caveat| format!("{caveat}{evidence}"))
    }
}

fn rows() -> impl Iterator<Item = &'static str> {
    include_str!("catalogue.tsv").lines().filter(|row| !row.starts_with('#')).skip(1)
}

pub fn catalogue() -> &'static [Crawler] {
    static CATALOGUE: LazyLock<Vec<Crawler>> =
        LazyLock::new(|| rows().map(Crawler::read).collect());
    &CATALOGUE
}

pub fn find(name: &[u8]) -> Option<&'static Crawler> {
    static BY_NAME: LazyLock<HashMap<Vec<u8>, &Crawler>> = LazyLock::new(|| {
        catalogue()
            .iter()
            .rev()
            .map(|crawler| (crawler.name.to_ascii_lowercase().into(), crawler))
            .collect()
    });
    let mut lower_case = [0; 64];
    let lower_case = lower_case.get_mut(..name.len())?;
    lower_case.copy_from_slice(name);
    lower_case.make_ascii_lowercase();
    BY_NAME.get(&*lower_case).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_well_formed() {
        for (row, crawler) in rows().zip(catalogue()) {
            let cells: Vec<_> = row.split('\t').collect();
            assert!((9..=11).contains(&cells.len()), "{row}");
            assert!(
                crawler.sets.iter().all(|set| ["common", "search", "ai"].contains(set)),
                "{row}"
            );
            assert!(
                cells[5..7].iter().all(|cell| ["yes", "no", "unknown"].contains(cell)),
                "{row}"
            );
            assert!(["no", "may", "generally", "yes", "unknown"].contains(&cells[7]), "{row}");
            assert!(["first-hand", "second-hand"].contains(&cells[8]), "{row}");
            assert!(!crawler.first_hand || crawler.source.starts_with("https://"), "{row}");
            assert!(std::ptr::eq(find(crawler.name.as_bytes()).unwrap(), crawler), "twice: {row}");
        }
    }
}
