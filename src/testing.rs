//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::crawlers::Agent;
use crate::robots::RobotsFile;
use crate::target::Dialect;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(9309);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub fn dialects() -> impl Strategy<Value = Dialect> {
    prop_oneof![Just(Dialect::Google), Just(Dialect::Rfc9309)]
}

/// Up to `most` rule lines whose values match the regular expression `pattern`.
pub fn rule_lines(pattern: &'static str, most: usize) -> impl Strategy<Value = Vec<String>> {
    let line = ("Allow|Disallow", pattern).prop_map(|(key, value)| format!("{key}: {value}\n"));
    prop::collection::vec(line, 0..=most)
}

pub fn global_group(rules: &[String], dialect: Dialect) -> RobotsFile {
    RobotsFile::parse(format!("User-agent: *\n{}", rules.concat()).as_bytes(), dialect)
}

pub fn file(text: &str) -> RobotsFile {
    RobotsFile::parse(text.as_bytes(), Dialect::Google)
}

pub fn agent(name: &str) -> Agent {
    Agent::parse(name.as_bytes()).unwrap()
}

/// Every path of up to six bytes over `a`, `b`, `/` and an `x` that stands for all other bytes.
pub fn short_paths() -> &'static [Vec<u8>] {
    static PATHS: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
        let longer = |paths: &Vec<Vec<u8>>| {
            let extended =
                paths.iter().flat_map(|path| b"ab/x".map(|byte| [path, &[byte][..]].concat()));
            Some(extended.collect())
        };
        std::iter::successors(Some(vec![b"/".to_vec()]), longer).take(6).flatten().collect()
    });
    &PATHS
}

/// Small files with all that makes an edit hard: shared, repeated and open groups, and delays.
pub fn group_lines() -> impl Strategy<Value = String> {
    let line = prop_oneof![
        3 => "User-agent: (a|b|Googlebot|\\*)\n",
        4 => "(Allow|Disallow): (/[ab*]{0,3}\\$?)?\n",
        1 => "Crawl-delay: [12]\n|# note\n|\n",
    ];
    prop::collection::vec(line, 0..12).prop_map(|lines| lines.concat())
}
