//! `Allow` lines that open some pages, and as little else as they can.

use super::lines::{allowing, deleting, opens_more_than};
use crate::crawlers::Agent;
use crate::edit::Patch;
use crate::matcher::RuleId;
use crate::matcher::pattern::matches;
use crate::robots::RobotsFile;
use crate::syntax::is_among;

const MAX_GUARDS: usize = 4;
const PAGE_PARAMETERS: [&str; 8] =
    ["page", "paged", "p", "pg", "seite", "id", "page_id", "product_id"];

/// `Allow: /*?page=` would also open `?page=2&sort=price`, and outrank `Disallow: /cart`. So it
/// comes with `Disallow` lines that keep those blocked, unless they would catch one of the paths.
pub fn guarded(
    file: &RobotsFile,
    agent: &Agent,
    rules: &[RuleId],
    allows: &[Vec<u8>],
    paths: &[&[u8]],
) -> Patch {
    let set = file.select(agent).set;
    let is_plain = |pattern: &[u8]| !pattern.iter().any(|byte| b"*?$".contains(byte));
    let mut guards = Vec::new();
    for allow in allows.iter().filter(|allow| !allow.ends_with(b"$")) {
        if allow.contains(&b'?') {
            guards.push([allow, &b"*&"[..]].concat());
        }
        let others = set.members().filter(|id| !set.rules()[*id].allow && !rules.contains(id));
        let outranked = others.map(|id| set.rules().pattern(id));
        let outranked = outranked.filter(|other| is_plain(other) && other.len() <= allow.len());
        if allow.starts_with(b"/*") {
            guards.extend(outranked.map(|other| [other, &allow[1..]].concat()));
        }
    }
    guards.retain(|guard| !paths.iter().any(|path| matches(guard, path)));
    guards.truncate(MAX_GUARDS);
    let mut patch = allowing(file, rules, allows);
    for &id in rules {
        let line = |guard: &Vec<u8>| (file.rules()[id].line, [b"Disallow: ", &guard[..]].concat());
        patch.added.extend(guards.iter().map(line));
    }
    patch
}

/// Whether the patch leaves blocked all that any rule but these blocks.
pub fn spares_other_rules(
    file: &RobotsFile,
    agent: &Agent,
    rules: &[RuleId],
    patch: &Patch,
) -> bool {
    let without_them = deleting(file, rules, &|_| false).tried_on(file);
    let both = without_them.zip(patch.tried_on(file));
    both.is_some_and(|(most, new)| {
        !opens_more_than(&new.select(agent).set, &most.select(agent).set)
    })
}

/// Whether any parameters of the path only choose a page.
pub fn is_plain_page(path: &[u8]) -> bool {
    let query = path.splitn(2, |&byte| byte == b'?').nth(1);
    let is_for_a_page = |parameter: &[u8]| {
        is_among(parameter.split(|&byte| byte == b'=').next().unwrap_or_default(), &PAGE_PARAMETERS)
    };
    query.is_none_or(|query| query.split(|&byte| byte == b'&').all(is_for_a_page))
}
