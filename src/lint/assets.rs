//! Rules that keep Googlebot from the stylesheets and scripts that pages need.

use std::borrow::Cow;

use super::finding::note;
use super::report::{Report, by_blocking_rule, cite};
use super::{Check, Severity};
use crate::analysis::{Search, is_within};
use crate::harm::{
    Audience, BlockedPageFiles, Extent, PageFileGuesser, is_blocked_on_purpose, is_for_page_files,
    is_page_file, trim_end,
};
use crate::matcher::{RuleId, pattern};
use crate::robots::RuleSet;
use crate::syntax::{excerpt, listed};
use crate::target::Dialect;

pub const CHECKS: &[&Check] = &[&ASSETS_BLOCKED];

const ASSETS_BLOCKED: Check = Check {
    code: "assets-blocked",
    severity: Severity::Warning,
    explanation: "Google renders a page before it ranks it. Without the stylesheets and scripts it \
        may see a broken or empty page. Given the site's URLs, this names those that are blocked. \
        Otherwise it goes by the names of folders, and is info where a name may as well be that of \
        a section. What a platform blocks on purpose, such as Shopify's pixels, is not a finding, \
        and nor is a folder in which an `Allow` opens the theme.",
    example: "User-agent: *\nDisallow: /assets/\n",
    mended: "User-agent: *\nDisallow: /assets/invoices/\n",
};

/// `set` is Googlebot's, and `paths` are the site's own, if they are known.
pub fn check(report: &mut Report, set: &RuleSet, paths: &[Cow<[u8]>]) {
    let rules = set.rules();
    let needed = paths.iter().filter(|path| is_page_file(path) && !is_blocked_on_purpose(path));
    let blocked_assets = by_blocking_rule(set, needed);
    let guesser = PageFileGuesser::new(set);
    for id in set.members().filter(|&id| !rules[id].allow) {
        if let Some(paths) = blocked_assets.get(&id) {
            report_known_assets(report, set, id, paths);
        } else if let Some(files) = guesser.blocked_by(id, &report.search) {
            report_likely_assets(report, set, id, &files);
        }
    }
}

fn report_known_assets(report: &mut Report, set: &RuleSet, id: RuleId, paths: &[&[u8]]) {
    let others = match paths.len() - 1 {
        0 => String::new(),
        count => format!(", and {count} more of the site's stylesheets, scripts and fonts"),
    };
    let message = format!("this rule keeps Googlebot from {}{others}", excerpt(paths[0]));
    let help = advice(set, id, paths);
    let line = set.rules().line(id);
    report.add(&ASSETS_BLOCKED, &line, line.text, || {
        note(message, help).costing(Audience::WebSearch, Extent::PageFiles)
    });
}

fn report_likely_assets(report: &mut Report, set: &RuleSet, id: RuleId, files: &BlockedPageFiles) {
    let severity = if files.is_certain { Severity::Warning } else { Severity::Info };
    let line = set.rules().line(id);
    report.add_as(&ASSETS_BLOCKED, severity, Some((&line, line.text)), || {
        let message = format!("this rule keeps Googlebot from {}", files.description);
        note(message, advice(set, id, &files.samples))
            .costing(Audience::WebSearch, Extent::PageFiles)
    });
}

/// An `Allow` that matches was meant to open the file, and needs only to be longer.
fn advice(set: &RuleSet, blocker: RuleId, paths: &[impl AsRef<[u8]>]) -> String {
    let rules = set.rules();
    let opens = |&id: &RuleId| {
        rules[id].allow
            && is_for_page_files(rules.pattern(id))
            && paths.iter().take(100).any(|path| pattern::matches(rules.pattern(id), path.as_ref()))
    };
    let longer = |&id: &RuleId| {
        format!("'Allow: {}'", excerpt(&lengthened(rules.pattern(id), rules.pattern(blocker))))
    };
    let losers: Vec<_> = set.members().filter(opens).take(4).collect();
    match losers.first() {
        Some(&id) => format!(
            "{} is shorter, so it loses. Add {}.",
            cite(set.file, id),
            listed(&losers.iter().map(longer).collect::<Vec<_>>())
        ),
        None => {
            "Add longer Allow rules for the stylesheets and scripts, or narrow this rule.".into()
        }
    }
}

/// A pattern for the URLs that both rules match, long enough to outrank the `Disallow`. Where no
/// such pattern is found, it is the `Allow` itself with more stars, which match nothing more.
pub fn lengthened(allow: &[u8], disallow: &[u8]) -> Vec<u8> {
    let in_blocked_part = [trim_end(disallow, b"*$"), from_first_wildcard(allow)].concat();
    let with_query = [trim_end(allow, b"*$"), from_first_wildcard(disallow)].concat();
    let joined = if disallow.contains(&b'?') && disallow.contains(&b'*') {
        with_query
    } else {
        in_blocked_part
    };
    if opens_just_the_overlap(&joined, allow, disallow) {
        return joined;
    }
    let star = allow.iter().position(|&byte| byte == b'*').unwrap_or(trim_end(allow, b"$").len());
    let stars = vec![b'*'; disallow.len().saturating_sub(allow.len())];
    [&allow[..star], &stars, &allow[star..]].concat()
}

/// Whether the pattern wins over the `Disallow`, and opens nothing that the `Allow` does not name.
/// One that has an ending or a `?` twice would match no real URL.
fn opens_just_the_overlap(pattern: &[u8], allow: &[u8], disallow: &[u8]) -> bool {
    let search = Search::limited();
    let in_both = |path: &[u8]| pattern::matches(allow, path) && pattern::matches(disallow, path);
    let shares_an_end =
        trim_end(allow, b"*$").ends_with(from_last_wildcard(trim_end(disallow, b"*$")));
    let repeats_query = allow.contains(&b'?') && disallow.contains(&b'?');
    pattern.len() >= disallow.len()
        && !shares_an_end
        && !repeats_query
        && search.find(Dialect::Google, &[pattern], &in_both).is_some()
        && is_within(pattern, &[trim_end(allow, b"$"), b"*"].concat(), Dialect::Google, &search)
}

fn from_last_wildcard(pattern: &[u8]) -> &[u8] {
    pattern.rsplit(|&byte| byte == b'*').next().unwrap_or_default()
}

/// A pattern with no wildcard is returned whole.
fn from_first_wildcard(pattern: &[u8]) -> &[u8] {
    let start = pattern.iter().position(|&byte| byte == b'*').unwrap_or(0);
    &pattern[start..]
}
