//! What each rule costs in Google's and Bing's search, over all the pages that are known.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::choice::Remedy;
use super::prescription::with_remedies;
use crate::analysis::Search;
use crate::crawlers::{Agent, SEARCH_CRAWLERS};
use crate::harm::{
    Extent, IMAGE_CRAWLER, ListedPages, LostPage, Severity, SiteBlock, is_data_file, is_image,
    is_news, looks_private_under, of_file, site_blocks,
};
use crate::matcher::RuleId;
use crate::robots::RobotsFile;

/// The pages of one source, and the file as it is placed for their URLs.
pub struct KnownPages<'a> {
    pub file: &'a RobotsFile,
    pub pages: &'a ListedPages<'a>,
    pub is_sitemap: bool,
}

#[derive(Clone, Debug)]
pub struct BlockedPage {
    pub url: Vec<u8>,
    pub weight: f64,
    pub is_listed: bool,
    pub is_in_sitemap: bool,
    /// The blocked URL that it redirects to, if the page itself is allowed.
    pub redirect: Option<String>,
    /// The path that is blocked: its own, or that of the redirect.
    pub(super) path: Vec<u8>,
    pub(super) rule: RuleId,
    extent: Extent,
    pub(super) is_new: bool,
}

/// Pages that are blocked by one pattern, and that have one remedy.
#[derive(Clone, Debug)]
pub struct RuleCost {
    /// Each has the pattern, as when Google and Bing have a group each.
    pub rules: Vec<RuleId>,
    pub crawlers: Vec<&'static str>,
    pub extent: Extent,
    pub severity: Severity,
    /// Whether it is a draft that brings the block.
    pub is_new: bool,
    /// The most valuable come first.
    pub pages: Vec<BlockedPage>,
    /// `None` if the block does no known harm.
    pub remedy: Option<Remedy>,
}

impl RuleCost {
    pub fn weight(&self) -> f64 {
        self.pages.iter().map(|page| page.weight).sum()
    }

    /// Whether a list's weights are what these crawlers bring.
    pub fn is_googles(&self) -> bool {
        self.crawlers != ["bingbot"]
    }

    pub(super) fn is_harm(&self) -> bool {
        self.extent <= Extent::ListedPages
    }
}

/// The most costly come first. With `live`, the `file` is a draft that is to replace that.
pub fn rule_costs(
    file: &RobotsFile,
    live: Option<&RobotsFile>,
    sources: &[KnownPages],
) -> Vec<RuleCost> {
    let [mut costs, of_bing] = SEARCH_CRAWLERS.map(|name| costs_for(name, file, live, sources));
    join_alike(file, &mut costs, of_bing);
    let of_images = costs_for(IMAGE_CRAWLER, file, live, sources).into_iter();
    costs.extend(of_images.filter(|cost| cost.extent == Extent::ListedPages));
    costs.sort_by(by_cost);
    let mut costs = with_remedies(costs, file, live);
    for cost in costs.iter_mut().filter(|cost| cost.extent == Extent::ListedPages) {
        cost.severity = severity_of(cost, sources);
    }
    costs.sort_by(by_cost);
    costs
}

fn by_cost(one: &RuleCost, other: &RuleCost) -> std::cmp::Ordering {
    let class = |cost: &RuleCost| (!cost.is_harm(), !cost.is_new, !cost.extent.is_site_wide());
    class(one)
        .cmp(&class(other))
        .then(other.weight().total_cmp(&one.weight()))
        .then(other.pages.len().cmp(&one.pages.len()))
}

/// A page in the sitemap matters although it has no clicks, since the block may be why it has none.
fn severity_of(cost: &RuleCost, sources: &[KnownPages]) -> Severity {
    let list = sources.iter().find(|source| !source.is_sitemap);
    match list {
        Some(list) if !cost.pages.iter().any(|page| page.is_in_sitemap && page.weight == 0.0) => {
            list.pages.severity_of_losing(cost.weight())
        }
        _ => Severity::Error,
    }
}

fn costs_for(
    crawler: &'static str,
    file: &RobotsFile,
    live: Option<&RobotsFile>,
    sources: &[KnownPages],
) -> Vec<RuleCost> {
    let (agent, search) = (Agent::named(crawler), Search::limited());
    let set = file.select(&agent).set;
    let blocks = site_blocks(&set, &search);
    let blocks_before = live.map(|live| site_blocks(&live.select(&agent).set, &search));
    let is_new_block =
        |block: &SiteBlock| blocks_before.as_ref().is_some_and(|before| is_news(block, before));
    let shut_out = blocks.iter().find(|block| block.extent.shuts_out());

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for page in blocked_pages(&agent, live, sources) {
        // Whatever else a crawler is kept from is part of being shut out.
        let key = match shut_out {
            Some(block) => (block.rule.unwrap_or(page.rule), block.extent, is_new_block(block)),
            None => {
                let block = blocks.iter().find(|block| block.rule == Some(page.rule));
                (page.rule, page.extent, page.is_new || block.is_some_and(is_new_block))
            }
        };
        groups.entry(key).or_default().push(page);
    }
    for block in &blocks {
        if let Some(rule) = block.rule
            && !groups.keys().any(|&(id, _, _)| id == rule)
        {
            groups.insert((rule, block.extent, is_new_block(block)), Vec::new());
        }
    }

    let rules = file.rules();
    let mut by_pattern = HashMap::<_, Vec<_>>::default();
    for id in set.members().filter(|&id| !rules[id].allow) {
        by_pattern.entry(rules.pattern(id)).or_default().push(id);
    }
    let cost = |((rule, extent, is_new), pages): ((RuleId, Extent, bool), Vec<BlockedPage>)| {
        // A file that opens its home page and names its sections was written so on purpose.
        let seems_meant = extent == Extent::AllButHomeAndSections && pages.is_empty() && !is_new;
        let severity = match extent {
            _ if seems_meant => Severity::Warning,
            _ if extent <= Extent::ListedPages => Severity::Error,
            _ => Severity::Info,
        };
        let rules = by_pattern[rules.pattern(rule)].clone();
        RuleCost { rules, crawlers: vec![crawler], extent, severity, is_new, pages, remedy: None }
    };
    groups.into_iter().map(cost).collect()
}

/// Each page once, however many sources have it, and the most valuable first.
fn blocked_pages(
    agent: &Agent,
    live: Option<&RobotsFile>,
    sources: &[KnownPages],
) -> Vec<BlockedPage> {
    let before = live.map(|live| live.select(agent).set);
    let mut pages = Vec::<BlockedPage>::new();
    let mut places = HashMap::default();
    for source in sources {
        for (lost, _) in of_file(source.file, Some(vec![agent.clone()]), source.pages).lost {
            let url = source.pages.url_of(lost.row);
            let (Some(rule), Ok(own_path)) = (lost.rule, source.file.path_of(url)) else {
                continue;
            };
            let Some(mut extent) = extent_of(&lost, source.file, agent) else { continue };
            let was_open = |path: &[u8]| before.is_some_and(|set| set.decide(path).allowed);
            let is_new = was_open(&own_path) && was_open(&lost.path);
            // A spreadsheet under `/admin/` is rightly blocked, but should not be known at all.
            let pattern = source.file.rules().pattern(rule);
            // A data file matters even if it has no clicks, but a draft does no harm to block it.
            let may_leak = extent == Extent::Routine || (is_data_file(&lost.path) && !is_new);
            if may_leak && looks_private_under(pattern, &lost.path) {
                extent = extent.min(Extent::ListedPages);
            }
            let place = *places.entry(own_path).or_insert(pages.len());
            if place == pages.len() {
                pages.push(BlockedPage {
                    url: url.to_vec(),
                    weight: 0.0,
                    is_listed: false,
                    is_in_sitemap: false,
                    redirect: lost.redirect,
                    path: lost.path,
                    rule,
                    extent,
                    is_new,
                });
            }
            let page = &mut pages[place];
            page.weight += lost.weight;
            page.extent = page.extent.min(extent);
            page.is_in_sitemap |= source.is_sitemap;
            page.is_listed |= !source.is_sitemap;
        }
    }
    pages.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    pages
}

/// An image with clicks matters as a page does. Google fetches it under another name, so that name
/// decides whether it is lost. It is told of under that name only if Googlebot may fetch it.
fn extent_of(lost: &LostPage, file: &RobotsFile, agent: &Agent) -> Option<Extent> {
    static GOOGLES: LazyLock<[Agent; 2]> =
        LazyLock::new(|| ["Googlebot", IMAGE_CRAWLER].map(Agent::named));
    let [for_pages, for_images] = &*GOOGLES;
    let is_plain_image =
        matches!(lost.extent, Extent::OtherUrls | Extent::Images) && is_image(&lost.path);
    let may_fetch = |agent| file.decide(agent, &lost.path).allowed;
    if agent.name == for_images.name && !(is_plain_image && may_fetch(for_pages)) {
        return None;
    }
    if !is_plain_image {
        return Some(lost.extent);
    }
    if agent.name == for_pages.name && may_fetch(for_images) {
        return None;
    }
    Some(if lost.weight > 0.0 { Extent::ListedPages } else { Extent::Images })
}

/// What Bing loses to the same pattern as Google is told once, and mended at once.
fn join_alike(file: &RobotsFile, costs: &mut Vec<RuleCost>, of_bing: Vec<RuleCost>) {
    let key = |cost: &RuleCost| (file.rules().pattern(cost.rules[0]), cost.extent, cost.is_new);
    let places: HashMap<_, _> = costs.iter().enumerate().map(|(at, one)| (key(one), at)).collect();
    for cost in of_bing {
        let alike = places.get(&key(&cost)).map(|&at| &mut costs[at]).filter(|googles| {
            let urls: HashSet<_> = googles.pages.iter().map(|page| &page.url).collect();
            cost.pages.iter().all(|page| urls.contains(&page.url))
        });
        match alike {
            Some(googles) => {
                googles.crawlers.extend(cost.crawlers);
                googles.rules.extend(cost.rules);
                googles.rules.sort_unstable();
                googles.rules.dedup();
            }
            None if cost.is_harm() => costs.push(cost),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    /// For each cost that does harm: its remedy, its weight, and the lines that it adds.
    fn advice(rules: &str, live: Option<&str>, list: &[(&str, f64)]) -> Vec<String> {
        let urls: Vec<_> = list.iter().map(|(url, _)| Some(url.as_bytes())).collect();
        let weights: Vec<_> = list.iter().map(|&(_, weight)| weight).collect();
        let pages = ListedPages::new(&urls, &[], &weights);
        let [new, live] =
            [Some(rules), live].map(|one| Some(file(&format!("User-agent: *\n{}", one?))));
        let file = &new.unwrap();
        let source = KnownPages { file, pages: &pages, is_sitemap: false };
        let told = |cost: RuleCost| {
            let remedy = cost.remedy.clone()?;
            let added = remedy.patch.iter().flat_map(|patch| &patch.added);
            let added: Vec<_> = added.map(|(_, text)| String::from_utf8_lossy(text)).collect();
            Some(format!("{} {} {}", remedy.kind.name(), cost.weight(), added.join(", ")))
        };
        rule_costs(file, live.as_ref(), &[source]).into_iter().filter_map(told).collect()
    }

    #[test]
    fn an_accident_is_mended_and_a_block_that_may_be_meant_is_left_to_the_owner() {
        let list = [("/", 900.0), ("/cart", 1.0), ("/sale/a", 7.0), ("/salewa", 50.0)];
        assert_eq!(
            advice("Disallow: /cart\nDisallow: /sale # old", None, &list),
            [
                "narrow 50 Disallow: /sale/ # old, Disallow: /sale?, Disallow: /sale$",
                "open-each 7 Allow: /sale/a$"
            ]
        );
    }

    #[test]
    fn sorted_lists_stay_blocked_beside_valuable_pages() {
        let list = [("/", 500.0), ("/a?page=2", 200.0), ("/b?page=3", 90.0), ("/a?sort=1", 3.0)];
        assert_eq!(
            advice("Disallow: /*?", None, &list),
            ["except 290 Allow: /*?page=, Disallow: /*?page=*&"]
        );
        assert_eq!(
            advice("Disallow: /*?\nDisallow: /cart", None, &list),
            ["except 290 Allow: /*?page=, Disallow: /*?page=*&, Disallow: /cart*?page="]
        );
        let tracked = [("/", 500.0), ("/a?trace=x", 20.0), ("/b?trace=y", 9.0)];
        assert_eq!(
            advice("Disallow: /*?", None, &tracked),
            ["open-each 29 Allow: /*?trace=, Disallow: /*?trace=*&"]
        );
    }

    #[test]
    fn no_edit_opens_what_the_rule_is_there_for() {
        for (rule, url, expected) in [
            ("/*order", "/borders.html", "except 9 Allow: /borders.html$"),
            ("/account", "/accountant-guide", "except 9 Allow: /accountant-guide$"),
            ("/test", "/testimonials", "except 9 Allow: /testimonials$"),
            ("/feed", "/feeders/", "narrow 9 Disallow: /feed/, Disallow: /feed?, Disallow: /feed$"),
            ("/*?", "/a?p=2", "except 9 Allow: /*?p=, Disallow: /*?p=*&"),
            (
                "/x\nUser-agent: Googlebot-Image\nDisallow: /p/",
                "/p/a.jpg",
                "open-each 9 Allow: /p/a.jpg$",
            ),
            ("/account", "/account-tips", "may-narrow 9 Allow: /account-tips$"),
            (
                "/api",
                "/api-guide/a",
                "may-narrow 9 Disallow: /api/, Disallow: /api?, Disallow: /api$",
            ),
            ("/tmp", "/tmpx/clients.csv", "protect 9 "),
            ("/admin/", "/admin/customers/export.csv", "protect 9 "),
            ("/dev", "/developers/sdk.zip", "may-narrow 9 Allow: /developers/sdk.zip$"),
            ("/backup_2023/", "/backup_2023/db.sql", "protect 9 "),
            ("/wp-content/", "/wp-content/dog.jpg", "open-each 9 Allow: /wp-content/dog.jpg$"),
        ] {
            let list = [("/", 90.0), (url, 9.0), ("/a?order=asc", 1.0)];
            assert_eq!(advice(&format!("Disallow: {rule}"), None, &list), [expected]);
        }
        assert_eq!(
            advice("Disallow: /customer/", None, &[("/", 9.0), ("/customer/login/", 1.0)]),
            [""; 0]
        );
    }

    #[test]
    fn no_edit_for_other_pages_opens_a_private_file() {
        let list = [("/", 900.0), ("/cartridges", 100.0), ("/cart-backup/db.sql", 25.0)];
        assert_eq!(
            advice("Disallow: /cart", None, &list),
            ["except 100 Allow: /cartridges$", "protect 25 "]
        );
    }

    #[test]
    fn clicks_on_a_private_file_do_not_make_its_neighbours_matter() {
        let list = [("/", 900.0), ("/admin/customers.xlsx", 80.0), ("/admin/users", 9.0)];
        assert_eq!(advice("Disallow: /admin/", None, &list), ["protect 80 "]);
    }

    #[test]
    fn a_stray_click_does_not_open_what_may_be_private() {
        let list = [("/", 900.0), ("/developers", 500.0), ("/devel/index.html", 1.0)];
        assert_eq!(
            advice("Disallow: /dev", None, &list),
            ["except 500 Allow: /developers$", "open-each 1 Allow: /devel/index.html$"]
        );
    }

    #[test]
    fn a_private_word_keeps_its_sense_in_the_plural_and_the_like() {
        for (rule, public, private) in [
            ("/member", "/membership", "/members/jane"),
            ("/member", "/membership", "/memberlist.php"),
            ("/customer", "/customerstories", "/customers/42"),
            ("/dev", "/developers", "/devel/index"),
            ("/account", "/accounting-software", "/accountsettings"),
            ("/test", "/testimonials", "/testing/a"),
        ] {
            assert_eq!(
                advice(&format!("Disallow: {rule}"), None, &[(public, 500.0), (private, 50.0)]),
                [format!("except 500 Allow: {public}$"), format!("open-each 50 Allow: {private}$")]
            );
        }
    }

    #[test]
    fn pages_of_lists_are_opened_with_every_guard_or_list_by_list() {
        let list = [("/", 500.0), ("/a?page=2", 200.0)];
        let with = |others: &[&str]| {
            advice(
                &format!("Disallow: /*?\nDisallow: {}", others.join("\nDisallow: ")),
                None,
                &list,
            )
        };
        let few = with(&["/b/", "/c/", "/d/", "/admin/", "/*.pdf"]).concat();
        assert!(few.starts_with("except 200 Allow: /*?page=,"), "{few}");
        assert!(few.ends_with("Disallow: /admin/*?page=, Disallow: /*.pdf***"), "{few}");
        let many: Vec<_> = (10..30).map(|number| format!("/{number}/")).collect();
        let many: Vec<_> = many.iter().map(String::as_str).collect();
        assert_eq!(with(&many), ["except 200 Allow: /a?page=, Disallow: /a?page=*&"]);
    }

    #[test]
    fn pages_are_opened_one_by_one_if_every_pattern_needs_too_many_guards() {
        let others: String = ('b'..'n').map(|name| format!("\nDisallow: /*{name}/")).collect();
        let list = [2, 3, 4, 5].map(|page| format!("/a?page={page}"));
        let list: Vec<_> = list.iter().map(|url| (url.as_str(), 9.0)).collect();
        let told = advice(&format!("Disallow: /*?{others}"), None, &list).concat();
        assert!(told.starts_with("except 36 Allow: /a?page=2$, Allow: /a?page=3$"), "{told}");
    }

    #[test]
    fn a_page_that_two_rules_block_does_not_stop_the_narrowing() {
        let list = [("/cartridges", 500.0), ("/cartridges?page=2", 20.0)];
        assert_eq!(
            advice("Disallow: /*?\nDisallow: /cart", None, &list),
            [
                "narrow 500 Disallow: /cart/, Disallow: /cart?, Disallow: /cart$",
                "except 20 Allow: /cartridges?page=, Disallow: /cartridges?page=*&"
            ]
        );
    }

    #[test]
    fn a_staging_file_is_not_mended_by_opening_all() {
        assert_eq!(
            advice("Disallow: /", Some("Disallow: /admin/"), &[("/", 1.0)]),
            ["keep-live 1 "]
        );
    }

    #[test]
    fn what_a_draft_brings_comes_first() {
        let list = [("/old/a", 90.0), ("/blog/a", 5.0), ("/help/a", 2.0)];
        let live = "Disallow: /old/\nDisallow: /help/\nAllow: /help/a";
        assert_eq!(
            advice("Disallow: /old/\nDisallow: /help/\nDisallow: /blog/", Some(live), &list),
            ["delete 5 ", "restore 2 Allow: /help/a", "open-each 90 Allow: /old/a$"]
        );
    }

    #[test]
    fn no_choice_of_deletions_runs_two_groups_together() {
        let urls = ["/a/1", "/a/2", "/a/3", "/a/4", "/b/1", "/b/2", "/b/3", "/b/4"];
        let rules = "Disallow: /a/\nDisallow: /b/\nUser-agent: BadBot\nDisallow: /";
        assert_eq!(
            advice(rules, None, &urls.map(|url| (url, 1.0))),
            ["delete 4 ", "delete 4 Disallow:"]
        );
    }
}
