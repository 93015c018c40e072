#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile::target::{Dialect, Site, Target, redact};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    match Target::parse(data, robotsfile_fuzz::dialect(data)) {
        Ok(target) => {
            assert!(target.path.starts_with(b"/") && target.path.iter().all(u8::is_ascii_graphic));
            assert_eq!(
                Target::parse(&target.path, Dialect::Google).unwrap().path.first(),
                Some(&b'/')
            );
            // A verdict is pickled with its URL redacted, so that must still be a URL.
            let redacted = redact(data);
            let path = Target::parse(&redacted, robotsfile_fuzz::dialect(data)).unwrap().path;
            assert!(path == target.path || robotsfile::syntax::has_at_sign(data));
        }
        Err(error) => assert!(!error.describe(data).contains(char::is_control)),
    }
    if let Ok(site) = Site::parse_http(data) {
        assert_eq!(
            Site::parse_http(site.origin.robots_url().as_bytes()).unwrap().origin,
            site.origin
        );
    }
    assert!(Agent::parse(data).ok().is_none_or(|agent| !agent.name.is_empty()));
});
