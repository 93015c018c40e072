//! Patches that open the files which pages need.

use std::collections::BTreeMap;

use super::guards::{
    allowing_with_guards, disallows, guards_for, rules_against, spares_other_rules,
};
use super::lines::{
    MAX_EXCEPTED, allowing, deleting, each_exactly, exactly, if_it_opens, patterns_of,
};
use crate::crawlers::Agent;
use crate::edit::Patch;
use crate::harm::{
    guards_privacy, is_for_page_files, is_image, is_kin, is_page_file, is_routine, trim_end,
};
use crate::matcher::RuleId;
use crate::robots::{RobotsFile, RuleSet};

const MAX_RULES: usize = 8;

/// Opens those of the URLs that the file blocks. A stylesheet, script or font stands for all of its
/// kind under the same rule, since other pages need other ones.
pub fn open_urls(file: &RobotsFile, agent: &Agent, urls: &[&[u8]]) -> Option<Patch> {
    let set = file.select(agent).set;
    let mut paths: Vec<_> = urls.iter().filter_map(|url| file.path_of(url).ok()).collect();
    paths.sort_unstable();
    paths.dedup();
    let mut by_rule = BTreeMap::<RuleId, Vec<&[u8]>>::new();
    for path in &paths {
        if let Some(id) = set.decide(path).rule.filter(|&id| !file.rules()[id].allow) {
            by_rule.entry(id).or_default().push(path);
        }
    }
    let blamed: Vec<_> = by_rule.keys().copied().collect();
    let mut whole = Patch::default();
    for (&id, paths) in by_rule.iter().take(MAX_RULES) {
        let patch = open_paths(&set, agent, id, paths, &blamed)?;
        whole.removed.extend(patch.removed);
        whole.added.extend(patch.added);
        whole.opening.patterns.extend(patch.opening.patterns);
        whole.opening.crawlers.extend(patch.opening.crawlers);
    }
    if_it_opens(whole, file, agent, &by_rule.into_values().flatten().collect::<Vec<_>>())
}

fn open_paths(
    set: &RuleSet,
    agent: &Agent,
    rule: RuleId,
    paths: &[&[u8]],
    blamed: &[RuleId],
) -> Option<Patch> {
    let file = set.file;
    let wide = trim_end(set.rules().pattern(rule), b"*$");
    let is_only_for_page_files = wide.contains(&b'*') && is_page_file(wide);
    let deletion =
        is_only_for_page_files.then(|| deleting(file, &[rule], &|id| blamed.contains(&id)));
    let for_each_path = |pattern_of: &dyn Fn(&[u8]) -> Option<Vec<u8>>| {
        patterns_of(paths, |path| pattern_of(path).or_else(|| in_any_version(path)))
    };
    let has_images = paths.iter().any(|path| is_image(path));
    let mut yielding = rules_against(set, paths);
    if !has_images {
        yielding.extend(disallows(set).filter(|&id| is_for_other_kinds(set.rules().pattern(id))));
        yielding.sort_unstable();
        yielding.dedup();
    }
    let has_rules_for_endings = disallows(set).any(|id| is_for_an_ending(set.rules().pattern(id)));
    let by_kind = for_each_path(&|path| of_its_kind(path, wide))
        .map(|patterns| styles_and_scripts(patterns, has_rules_for_endings));
    let by_folder = for_each_path(&|path| folder_of_image(path, wide).map(<[u8]>::to_vec));
    let guarded = |allows: Vec<Vec<u8>>| {
        allowing_with_guards(file, &[rule], &allows, &guards_for(set, &yielding, &allows))
    };
    let general = [by_kind, by_folder].into_iter().flatten().filter_map(guarded);
    let general = general.filter(|patch| spares_other_rules(file, agent, &yielding, patch));
    let each = each_exactly(paths, MAX_EXCEPTED).map(|patterns| allowing(file, &[rule], &patterns));
    let mut patches = deletion.into_iter().chain(general).chain(each);
    patches.find_map(|patch| if_it_opens(patch, file, agent, paths))
}

/// A pattern for this one file. The query of a stylesheet or script changes with each release.
fn in_any_version(path: &[u8]) -> Option<Vec<u8>> {
    match memchr::memchr(b'?', path) {
        Some(at) if is_page_file(&path[..at]) && !path.contains(&b'*') => {
            Some(path[..=at].to_vec())
        }
        _ => exactly(path),
    }
}

/// Whether the rule is there for what no stylesheet or script is, such as feeds or `.php` pages.
fn is_for_other_kinds(pattern: &[u8]) -> bool {
    is_for_an_ending(pattern)
        || matches!(trim_end(pattern, b"*"), b"/*?" | b"*?")
        || (is_routine(pattern) && !guards_privacy(pattern))
}

/// As `/*.php$` is.
fn is_for_an_ending(pattern: &[u8]) -> bool {
    let end = pattern.rsplit(|&byte| byte == b'*').next().unwrap_or_default();
    end.starts_with(b".") && end.ends_with(b"$") && !is_for_page_files(pattern)
}

/// The folder of an image, less any date, if an `Allow` for that outranks the `wide` rule.
fn folder_of_image<'a>(path: &'a [u8], wide: &[u8]) -> Option<&'a [u8]> {
    let undated = without_date(folder_of(path)?);
    (is_image(path) && undated.ends_with(b"/") && undated.len() >= wide.len()).then_some(undated)
}

fn folder_of(path: &[u8]) -> Option<&[u8]> {
    let name = path.split(|&byte| byte == b'?').next()?;
    Some(&name[..=memchr::memrchr(b'/', name)?])
}

fn without_date(folder: &[u8]) -> &[u8] {
    &folder[..trim_end(folder, b"0123456789/").len() + 1]
}

/// Patterns for the files with this one's ending that the `wide` rule blocks. Images and the like
/// may be private elsewhere, so for those it keeps to the file's own folder, less any date.
fn of_its_kind(path: &[u8], wide: &[u8]) -> Option<Vec<u8>> {
    let name = path.split(|&byte| byte == b'?').next()?;
    let folder = folder_of(path)?;
    let ending = &name[folder.len() + memchr::memrchr(b'.', &name[folder.len()..])?..];
    if !is_page_file(path) && !is_image(path) {
        return None;
    }
    if let Some(uploads) = folder_of_image(path, wide).filter(|one| one.ends_with(b"/uploads/")) {
        return Some(uploads.to_vec());
    }
    let undated = without_date(folder);
    let start = match (is_page_file(path), wide.contains(&b'?')) {
        (true, true) => return Some([b"/*", ending, b"?"].concat()),
        (true, false) if guards_privacy(wide) && !is_lookalike(folder, wide) => return None,
        (true, false) if folder.starts_with(wide) => top_folder(folder, wide)?,
        _ if !wide.contains(&b'*') && wide.len() > folder.len() => return None,
        _ if undated.ends_with(b"/") && undated.len() >= wide.len() => undated,
        _ => folder,
    };
    Some([start, b"*", ending].concat())
}

/// Whether the rule catches the folder only by its first letters.
fn is_lookalike(folder: &[u8], wide: &[u8]) -> bool {
    let next = folder.strip_prefix(wide).and_then(<[u8]>::first);
    !wide.ends_with(b"/") && next.is_some_and(u8::is_ascii_alphabetic) && !is_kin(wide, folder)
}

/// The outermost folder that the rule blocks. The rule's own pattern would stand for others too.
fn top_folder<'a>(folder: &'a [u8], wide: &[u8]) -> Option<&'a [u8]> {
    let last = wide.len().saturating_sub(1);
    Some(&folder[..=last + memchr::memchr(b'/', &folder[last..])?])
}

/// A folder that has a page's stylesheet or script is likely to have the other kind too. `.js`
/// alone would also open `.json`, and `.css` would outrank a rule for an ending such as `.map`.
fn styles_and_scripts(patterns: Vec<Vec<u8>>, has_rules_for_endings: bool) -> Vec<Vec<u8>> {
    let styles: &[&str] = if has_rules_for_endings { &["*.css$", "*.css?"] } else { &["*.css"] };
    let mut both = Vec::new();
    for pattern in patterns {
        match pattern.strip_suffix(b"*.css").or_else(|| pattern.strip_suffix(b"*.js")) {
            Some(folder) => {
                let endings = styles.iter().chain(&["*.js$", "*.js?"]);
                both.extend(endings.map(|end| [folder, end.as_bytes()].concat()));
            }
            None => both.push(pattern),
        }
    }
    both.sort_unstable();
    both.dedup();
    both
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    fn opened(rule: &str, urls: &[&str]) -> String {
        let old = file(&format!("User-agent: *\nDisallow: {rule}\n"));
        let urls: Vec<_> = urls.iter().map(|url| url.as_bytes()).collect();
        let new =
            open_urls(&old, &Agent::named("Googlebot"), &urls).unwrap().tried_on(&old).unwrap();
        let new = String::from_utf8_lossy(new.content());
        new.lines().skip(1).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_script_opens_all_of_its_kind_and_an_image_only_its_folder() {
        assert_eq!(
            opened("/assets/", &["/assets/a/b.js", "/assets/up/2024/01/d.jpg"]),
            "Allow: /assets/*.css, Allow: /assets/*.js$, Allow: /assets/*.js?, Allow: /assets/up/*.jpg, Disallow: /assets/"
        );
        assert_eq!(opened("/*?", &["/a/b.js?v=2"]), "Allow: /*.js?, Disallow: /*?");
        assert_eq!(opened("/*.js$", &["/a/b.js"]), "");
        assert_eq!(opened("/*.xml$", &["/map.xml"]), "Allow: /map.xml$, Disallow: /*.xml$");
    }

    #[test]
    fn scripts_are_opened_without_what_other_rules_block() {
        let others =
            ["/w/dev/", "/*/private/", "/*.bak", "/*?token=", "/*.map$", "/*?s=", "*/feed"];
        let old = file(&format!(
            "User-agent: *\nDisallow: /w/\nDisallow: {}",
            others.join("\nDisallow: ")
        ));
        let agent = Agent::named("Googlebot");
        let patch = open_urls(&old, &agent, &[b"/w/a/b.js"]).unwrap();
        let new = patch.tried_on(&old).unwrap();
        let may_fetch = |path: &str| new.decide(&agent, path.as_bytes()).allowed;
        assert!(["/w/c.js?v=1", "/w/d/e.css", "/w/d/e.css?v=1"].into_iter().all(may_fetch));
        for path in
            ["/w/dev/a.js", "/w/private/a.css", "/w/a.bak.js", "/w/a.js?token=1", "/w/a.css.map"]
        {
            assert!(!may_fetch(path), "{path}");
        }
        // Searches, feeds and rules that are longer than the new lines need no guard.
        assert_eq!(patch.added.len(), 4 + 3);
    }

    #[test]
    fn a_rule_keeps_its_own_scripts_if_it_is_for_what_is_private_or_only_looks_alike() {
        assert!(opened("/cart", &["/cartridges/a.js"]).starts_with("Allow: /cartridges/*.css"));
        assert!(opened("/cart", &["/cart/mini.js"]).starts_with("Allow: /cart/*.css"));
        assert_eq!(opened("/cart", &["/cart.js"]), "Allow: /cart.js$, Disallow: /cart");
        assert_eq!(opened("/cart", &["/cart.js?v=3"]), "Allow: /cart.js?, Disallow: /cart");
        let five = ["/admin/1.js", "/admin/2.js", "/admin/3.js", "/admin/4.js", "/admin/5.js"];
        assert!(opened("/admin", &five).ends_with("Allow: /admin/5.js$, Disallow: /admin"));
        assert_eq!(
            opened("/dev", &["/devices/a/b.js"]),
            "Allow: /devices/*.css, Allow: /devices/*.js$, Allow: /devices/*.js?, Disallow: /dev"
        );
        assert_eq!(
            opened("/admin", &["/admin/js/a.js"]),
            "Allow: /admin/js/a.js$, Disallow: /admin"
        );
    }

    #[test]
    fn images_are_opened_without_what_other_rules_block() {
        let rules = "/m/\nDisallow: /*.pdf$\nDisallow: /*/bills/";
        assert!(opened(rules, &["/m/uploads/2026/a.jpg"]).starts_with(
            "Allow: /m/uploads/, Disallow: /m/uploads*.pdf$, Disallow: /m/uploads*/bills/, Disallow: /m/,"
        ));
        assert_eq!(
            opened("/m/\nDisallow: /m/up/cv/", &["/m/up/a.jpg"]),
            "Allow: /m/up/*.jpg, Disallow: /m/up/cv/***, Disallow: /m/, Disallow: /m/up/cv/"
        );
    }
}
