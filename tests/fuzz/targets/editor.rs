#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile::edit::{Pattern, Whom, set_verdict, tidy};
use robotsfile::matcher::pattern::matches;
use robotsfile::robots::RobotsFile;
use robotsfile_fuzz::{dialect, parts};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let ([content, pattern, url], dialect) = (parts(data), dialect(data));
    let (old, allow) = (RobotsFile::parse(content, dialect), content.len() % 2 == 0);
    let (target, other) = (Agent::named("a"), Agent::named("b"));
    let Ok(path) = old.path_of(url) else { return };
    let allowed = |file: &RobotsFile, agent| file.decide(agent, &path).allowed;
    if let Ok(tidied) = tidy(&old) {
        assert_eq!(allowed(&old.edited(&tidied.content), &target), allowed(&old, &target));
    }
    let Ok(pattern) = Pattern::parse(pattern) else { return };
    let whom = Whom::Named(vec![target.clone()]);
    let edit = |file| set_verdict(file, &whom, std::slice::from_ref(&pattern), allow);
    let Ok(edited) = edit(&old) else { return };
    let new = old.edited(&edited.content);
    let is_set = matches(pattern.compared(dialect), &path) && !dialect.exempts(&path);
    assert_eq!(allowed(&new, &target), if is_set { allow } else { allowed(&old, &target) });
    assert_eq!(allowed(&new, &other), allowed(&old, &other));
    assert_eq!(edit(&new).unwrap().content, edited.content);
});
