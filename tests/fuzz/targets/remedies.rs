#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile::edit::apply_patches;
use robotsfile::harm::ListedPages;
use robotsfile::remedy::{KnownPages, open_urls, rule_costs};
use robotsfile_fuzz::{dialect, group, parts};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let ([rules, live, list, probe], dialect) = (parts(data), dialect(data));
    let (file, live) = (group(&[rules], dialect), group(&[live], dialect));
    let urls: Vec<_> = list.split(|&byte| byte == b'\n').collect();
    let cells: Vec<_> = urls.iter().copied().map(Some).collect();
    let weights: Vec<_> = urls.iter().map(|url| (url.len() % 3) as f64).collect();
    let pages = ListedPages::new(&cells, &[], &weights);
    let source = KnownPages { file: &file, pages: &pages, is_sitemap: false };
    let costs = rule_costs(&file, Some(&live).filter(|_| list.len() % 2 == 0), &[source]);
    let googlebot = Agent::named("Googlebot");
    let patches = costs.into_iter().filter_map(|cost| cost.remedy?.patch);
    for patch in patches.chain(open_urls(&file, &googlebot, &urls)) {
        let new = file.edited(&apply_patches(&file, &[&patch]).unwrap());
        for path in urls.iter().chain([&probe]).filter_map(|url| file.path_of(url).ok()) {
            for agent in [&googlebot, &Agent::named("bingbot"), &Agent::named("a")] {
                assert!(new.decide(agent, &path).allowed || !file.decide(agent, &path).allowed);
            }
        }
    }
});
