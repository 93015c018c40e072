#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile::robots::RobotsFile;
use robotsfile::syntax::{Lines, escape_for_display};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut end = None;
    for line in Lines::new(data) {
        assert!(end.replace(line.next).is_none_or(|end| end == line.whole.start));
        assert!(line.whole.start <= line.text.start && line.text.end <= line.whole.end);
    }
    assert!(end.is_none_or(|end| end == data.len()));
    assert!(!escape_for_display(data).contains(char::is_control));

    let (file, agent) = (RobotsFile::parse(data, robotsfile_fuzz::dialect(data)), Agent::unnamed());
    let selection = file.select(&agent);
    assert!(selection.request_interval().is_none_or(|seconds| seconds >= 0.0));
    drop((selection.content_signals(b"/"), selection.visit_time(), file.defect()));
});
