#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile_fuzz::{dialect, group, parts};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [rules, url, header] = parts(data);
    let file = group(&[rules], dialect(data));
    let (Ok(path), Ok(agent)) = (file.path_of(url), Agent::parse(header)) else { return };
    let unindexed = file.decide(&agent, &path);
    let set = file.select(&agent).set;
    assert_eq!(unindexed, set.decide(&path));
    assert_eq!(set.winner(&path, |_| true), set.matches(&path).first().copied());
});
