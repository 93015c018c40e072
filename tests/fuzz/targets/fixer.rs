#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile::lint::{Fixed, fix};
use robotsfile::robots::RobotsFile;
use robotsfile_fuzz::{dialect, parts};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [content, url, header] = parts(data);
    let file = RobotsFile::parse(content, dialect(data));
    for unsafe_too in [false, true] {
        let Some(Fixed { file: fixed, .. }) = fix(&file, unsafe_too, &[]) else { continue };
        assert!(fix(&fixed, unsafe_too, &[]).is_none());
        if let (Ok(agent), false) = (Agent::parse(header), unsafe_too) {
            let allowed =
                |file: &RobotsFile| file.check(url, &agent).ok().map(|decision| decision.allowed);
            assert_eq!(allowed(&file), allowed(&fixed));
        }
    }
});
