#![no_main]

use robotsfile::lint::{Options, UrlList, lint, snippet};
use robotsfile::robots::RobotsFile;
use robotsfile_fuzz::{dialect, parts};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [content, url] = parts(data);
    let file = RobotsFile::parse(content, dialect(data));
    let list = UrlList { all: vec![url], at_risk: vec![url], open_pages: 0, pages: None };
    let options = Options { list: (!url.is_empty()).then_some(&list), ..Options::default() };
    for finding in lint(&file, &options).shown {
        let text = snippet(&finding, content, "robots.txt", false);
        assert!(!text.replace('\n', "").contains(char::is_control));
        assert!(finding.place.is_none_or(|place| place.column(content) > 0));
    }
});
