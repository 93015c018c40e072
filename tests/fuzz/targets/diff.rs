#![no_main]

use robotsfile::analysis::{Diff, distinct_agents};
use robotsfile::crawlers::Agent;
use robotsfile_fuzz::{dialect, group, parts};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [kept, removed, added, url] = parts(data);
    let [old, new] = [removed, added].map(|edit| group(&[kept, edit], dialect(data)));
    let flips = |url: &[u8], agent: &Agent| {
        let [before, after] =
            [&old, &new].map(|file| file.check(url, agent).ok().map(|decision| decision.allowed));
        before != after
    };
    let agents = distinct_agents(&[&old, &new]);
    let diff = Diff::new(&old, &new, agents.clone());
    for section in &diff.sections {
        assert!(
            section
                .examples
                .iter()
                .all(|path| section.agents.iter().all(|agent| flips(path, agent)))
        );
    }
    for agent in agents.iter().filter(|agent| flips(url, agent)) {
        assert!(
            diff.sections
                .iter()
                .flat_map(|section| &section.agents)
                .any(|listed| listed.name == agent.name)
        );
    }
});
