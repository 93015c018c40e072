//! `Allow` lines that open some pages, and as little else as they can.

use super::guards::{
    allowing_with_guards, disallows, guards_for, rules_against, spares_other_rules,
};
use crate::crawlers::Agent;
use crate::edit::Patch;
use crate::matcher::RuleId;
use crate::matcher::pattern::matches;
use crate::robots::RobotsFile;
use crate::syntax::is_among;

const PAGE_PARAMETERS: [&str; 8] =
    ["page", "paged", "p", "pg", "seite", "id", "page_id", "product_id"];

/// `Allow: /*?page=` would also open `?page=2&sort=price`, and outrank `Disallow: /cart`. So it
/// comes with `Disallow` lines that keep those blocked, unless they would catch one of the paths.
/// There is no patch if a rule that blocks none of the paths would still lose.
pub fn guarded(
    file: &RobotsFile,
    agent: &Agent,
    rules: &[RuleId],
    allows: &[Vec<u8>],
    paths: &[&[u8]],
) -> Option<Patch> {
    let set = file.select(agent).set;
    let is_plain = |pattern: &[u8]| !pattern.iter().any(|byte| b"*?$".contains(byte));
    let is_for_queries = |id| set.rules().pattern(id).iter().any(|byte| b"?=".contains(byte));
    let closes_queries =
        disallows(&set).any(is_for_queries) || !is_plain(set.rules().pattern(rules[0]));
    let mut guards = Vec::new();
    for allow in allows.iter().filter(|allow| !allow.ends_with(b"$")) {
        if allow.contains(&b'?') {
            guards.push([allow, &b"*&"[..]].concat());
        } else if closes_queries {
            guards.push([allow, &b"*?"[..]].concat());
        }
    }
    guards.retain(|guard| !paths.iter().any(|path| matches(guard, path)));
    let yielding = rules_against(&set, paths);
    let spares = |patch: &Patch| spares_other_rules(file, agent, &yielding, patch);
    let with =
        |guards: &[Vec<u8>]| allowing_with_guards(file, rules, allows, guards).filter(spares);
    with(&guards).or_else(|| with(&[guards, guards_for(&set, &yielding, allows)].concat()))
}

/// A pattern for all the pages of the one list, such as `/shop?page=`.
pub fn pages_of_list(path: &[u8]) -> Option<Vec<u8>> {
    let query = memchr::memchr(b'?', path)?;
    let start = &path[..=query + memchr::memchr(b'=', &path[query..])?];
    (is_plain_page(path) && !start.contains(&b'*')).then(|| start.to_vec())
}

/// Whether any parameters of the path only choose a page.
pub fn is_plain_page(path: &[u8]) -> bool {
    let query = path.splitn(2, |&byte| byte == b'?').nth(1);
    let is_for_a_page = |parameter: &[u8]| {
        is_among(parameter.split(|&byte| byte == b'=').next().unwrap_or_default(), &PAGE_PARAMETERS)
    };
    query.is_none_or(|query| query.split(|&byte| byte == b'&').all(is_for_a_page))
}
