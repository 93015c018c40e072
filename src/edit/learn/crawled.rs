//! Tells the junk among the URLs that crawlers asked for, when nobody has listed it.

use foldhash::{HashMap, HashSet};

use super::shape::Url;
use super::trust::{
    chooses_content, holds_assets, is_asset, is_junk_page, is_junk_parameter, is_paging, is_script,
};
use crate::harm::{is_cart_or_login, is_image};
use crate::syntax::{contains, is_among, starts_with_ignore_case};

/// A link from a mail or an ad has these, as well as any whose name starts with `utm_`.
#[rustfmt::skip]
const TRACKING_PARAMETERS: &[&str] = &[
    "gclid", "gbraid", "wbraid", "dclid", "gad_source", "gad_campaignid", "srsltid", "_gl", "_ga",
    "fbclid", "igshid", "msclkid", "ttclid", "twclid", "yclid", "li_fat_id", "mc_cid", "mc_eid",
    "_hsenc", "_hsmi", "mkt_tok",
];

/// A parameter whose name has one of these chooses a version of the page that is worth crawling.
const VERSION_WORDS: &[&str] = &["lang", "locale", "country", "region", "variant", "amp"];

/// `order` and `dir` sort a list only if their value has one of these. Otherwise they may name a page.
const SORTING_WORDS: &[&str] =
    &["asc", "desc", "price", "date", "name", "new", "popular", "rating"];
const SHORTEST_SESSION: usize = 12;

/// Below a segment that starts with one of these, a query asks for an image or for a page's data.
#[rustfmt::skip]
const PARTS_OF_PAGES: &[&str] =
    &["_next", "_nuxt", "_image", "wp-json", "graphql", "admin-ajax", "thumb", "resize", "image", "avatar"];

/// How many URLs it takes to tell a filter by how it is used.
const URLS_OF_A_FILTER: usize = 20;

/// Whether the parameter only tells where a visitor came from, on any site.
pub fn is_tracking_parameter(name: &[u8]) -> bool {
    is_among(name, TRACKING_PARAMETERS) || starts_with_ignore_case(name, "utm_")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrawledUrl {
    /// A cart, a login, site search, or a list that is sorted or filtered.
    Junk,
    /// A page's address with a tracking parameter.
    Tracked,
    /// Anything else, which may be worth crawling.
    Page,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Junk,
    Tracking,
    Paging,
    Content,
    Unknown,
}

impl Role {
    fn of(name: &[u8]) -> Role {
        let lower_case = name.to_ascii_lowercase();
        let is_drupal_filter = name.starts_with(b"f[") || name.starts_with(b"f%5B");
        // Other sites link to URLs with these, so to block them would lose those links.
        if is_tracking_parameter(name) || is_among(name, &["ref"]) {
            Role::Tracking
        } else if is_among(name, &["sid", "session", "order", "dir"]) {
            Role::Unknown
        } else if is_junk_parameter(name) || is_drupal_filter || contains(&lower_case, "price") {
            Role::Junk
        } else if is_paging(name) {
            Role::Paging
        } else if chooses_content(name)
            || VERSION_WORDS.iter().any(|word| contains(&lower_case, word))
        {
            Role::Content
        } else {
            Role::Unknown
        }
    }
}

/// How a parameter with an unknown name is used.
#[derive(Default)]
struct Uses<'a> {
    urls: usize,
    /// The URLs in which it stands on a page that also exists without a query.
    on_whole_pages: usize,
    /// The URLs in which it stands beside another that could be a filter.
    combined: usize,
    values: HashSet<&'a [u8]>,
}

impl Uses<'_> {
    /// A filter has a few values, which multiply with other filters' on pages that need none. Mere
    /// numbers may be a list's pages, under a name in any language.
    fn show_a_filter(&self) -> bool {
        self.urls >= URLS_OF_A_FILTER
            && 3 * self.values.len() <= self.urls
            && 10 * self.on_whole_pages >= 9 * self.urls
            && 3 * self.combined >= self.urls
            && !self.values.iter().all(|value| value.iter().all(u8::is_ascii_digit))
    }
}

#[derive(Default)]
struct Roles<'a>(HashMap<&'a [u8], Role>);

impl<'a> Roles<'a> {
    fn of(&mut self, (name, value): (&'a [u8], &[u8])) -> Role {
        let sorts = || SORTING_WORDS.iter().any(|word| contains(&value.to_ascii_lowercase(), word));
        match name {
            // Without short URLs, Drupal names each page as in `?q=node/7`.
            b"q" if value.contains(&b'/') => Role::Content,
            // A short value is more often the number of a story or a talk than a visitor's session.
            b"sid" | b"session" if value.len() >= SHORTEST_SESSION => Role::Junk,
            b"order" | b"dir" if sorts() => Role::Junk,
            _ => *self.0.entry(name).or_insert_with(|| Role::of(name)),
        }
    }

    /// Marks the parameters as junk that are used as filters are, whatever their names.
    fn find_filters(&mut self, urls: &[Url<'a>]) {
        let bare = urls.iter().filter(|url| url.query.is_none());
        let whole_pages: HashSet<_> = bare.map(|url| url.page).collect();
        let mut uses = HashMap::<&[u8], Uses>::default();
        let mut pairs = Vec::new();
        for url in urls.iter().filter(|url| url.query.is_some()) {
            pairs.clear();
            pairs.extend(url.pairs().map(|pair| (pair, self.of(pair))));
            let count = |wanted| pairs.iter().filter(|&&(_, role)| role == wanted).count();
            if count(Role::Unknown) == 0 {
                continue;
            }
            let is_whole =
                count(Role::Content) == 0 && whole_pages.contains(url.page) && !is_script(url.page);
            let is_combined = count(Role::Unknown) + count(Role::Junk) > 1;
            for &((name, value), _) in pairs.iter().filter(|&&(_, role)| role == Role::Unknown) {
                let uses = uses.entry(name).or_default();
                uses.urls += 1;
                uses.on_whole_pages += usize::from(is_whole);
                uses.combined += usize::from(is_combined);
                uses.values.insert(if is_range(value) { b"from-to" } else { value });
            }
        }
        let filters = uses.into_iter().filter(|(_, uses)| uses.show_a_filter());
        self.0.extend(filters.map(|(name, _)| (name, Role::Junk)));
    }

    fn classify(&mut self, url: Url<'a>) -> CrawledUrl {
        let mut has = |wanted| url.pairs().any(|pair| self.of(pair) == wanted);
        // Without a query, a page such as `/search/about` or `/compare/a-or-b` may be a real one.
        let looks_like_junk = has(Role::Junk)
            || if url.query.is_some() {
                is_junk_page(url.page)
            } else {
                is_cart_or_login(url.page)
            };
        // Drupal and MODX name their pages by `q`, and a search would not have the script's name.
        let is_routed =
            url.page.ends_with(b"/index.php") && url.pairs().any(|(name, _)| name == b"q");
        if looks_like_junk && !is_routed && !serves_other_pages(url) {
            CrawledUrl::Junk
        } else if has(Role::Tracking) {
            CrawledUrl::Tracked
        } else {
            CrawledUrl::Page
        }
    }
}

/// Whether it is a file, an image or data that pages are drawn with, or a feed of them.
fn serves_other_pages(url: Url) -> bool {
    let is_such_a_segment = |name: &[u8]| {
        is_among(name, &["api", "jsonapi", "rest", "v1", "v2", "feed"])
            || PARTS_OF_PAGES.iter().any(|start| name.starts_with(start.as_bytes()))
    };
    is_asset(url)
        || holds_assets(url.page)
        || url.page.split(|&byte| byte == b'/').any(is_such_a_segment)
        || url.pairs().any(|(name, value)| {
            is_among(name, &["rest_route", "w"]) || (value.contains(&b'.') && is_image(value))
        })
}

/// A range of prices, such as `10-200`, has endless values and is a filter all the same.
fn is_range(value: &[u8]) -> bool {
    let mut ends = value.split(|byte| b"-_,".contains(byte));
    let mut has_number =
        || ends.next().is_some_and(|end| !end.is_empty() && end.iter().all(u8::is_ascii_digit));
    has_number() && has_number() && ends.next().is_none()
}

/// Says of each comparable path what it is.
pub fn classify_crawled(paths: &[&[u8]]) -> Vec<CrawledUrl> {
    let urls: Vec<_> = paths.iter().map(|path| Url::of(path)).collect();
    let mut roles = Roles::default();
    roles.find_filters(&urls);
    urls.into_iter().map(|url| roles.classify(url)).collect()
}

#[cfg(test)]
mod tests {
    use super::CrawledUrl::*;
    use super::*;

    #[test]
    fn junk_is_told_by_its_name() {
        for (path, kind) in [
            ("/shoes?sort=price", Junk),
            ("/search?term=a", Junk),
            ("/de/cart/", Junk),
            ("/a;jsessionid=1", Junk),
            ("/shoes?utm_source=a&color=red", Junk),
            ("/shoes?utm_source=a", Tracked),
            ("/shoes?page=2", Page),
            ("/search/about", Page),
            ("/compare/a-or-b", Page),
            ("/a.jpg?size=200", Page),
            ("/_next/image?url=%2Fa&w=640&q=75", Page),
            ("/show.php?file=a.jpg&size=2", Page),
            ("/img/1?size=2", Page),
            ("/api/products?limit=9", Page),
            ("/wp-json/wp/v2/posts?orderby=date", Page),
            ("/story.php?sid=123", Page),
            ("/forum.php?sid=9f86d081884c7d659a2feaa0", Junk),
            ("/birds?order=passeriformes", Page),
            ("/birds?order=name_asc", Junk),
            ("/list?f%5B0%5D=a", Junk),
            ("/?rest_route=/wp/v2/posts&orderby=date", Page),
            ("/jsonapi/node?sort=a", Page),
            ("/photo-1?q=80&w=400", Page),
            ("/index.php?q=about-us", Page),
            ("/talk?session=12", Page),
            ("/shoes?minPrice=5", Junk),
            ("/?q=node/7", Page),
            ("/feed/?paged=2", Page),
            ("/wp-admin/admin-ajax.php?action=a", Page),
        ] {
            assert_eq!(classify_crawled(&[path.as_bytes()]), [kind], "{path}");
        }
    }

    #[test]
    fn a_filter_is_told_by_its_use() {
        let kind_of = |page: &str, query: &str| {
            let url = |n: usize| {
                format!(
                    "{page}?{}",
                    query.replace('#', &n.to_string()).replace('@', &(n % 5).to_string())
                )
            };
            let paths: Vec<_> = (0..40).map(url).chain([page.to_owned()]).collect();
            classify_crawled(&paths.iter().map(String::as_bytes).collect::<Vec<_>>())[0]
        };
        assert_eq!(kind_of("/schuhe", "farbe=rot@&preis=#"), Junk);
        assert_eq!(kind_of("/schuhe", "preis=#-200&x=#"), Junk);
        assert_eq!(kind_of("/schuhe", "artikel=a#"), Page);
        assert_eq!(kind_of("/schuhe", "seite=@&artikel=#"), Page);
        assert_eq!(kind_of("/shop", "type=a@&id=#&x=1"), Page);
        assert_eq!(kind_of("/index.php", "route=a@&key=#"), Page);
    }
}
