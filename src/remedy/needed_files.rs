//! Patches that open the files which pages need.

use std::collections::BTreeMap;

use super::exceptions::spares_other_rules;
use super::lines::{MAX_ALLOWS, allowing, deleting, exactly, if_it_opens, patterns_of};
use crate::crawlers::Agent;
use crate::edit::Patch;
use crate::harm::{is_image, is_page_file, trim_end};
use crate::matcher::RuleId;
use crate::robots::{RobotsFile, RuleSet};

const MAX_GUARDS: usize = 8;

/// Opens those of the URLs that the file blocks. A stylesheet, script or font stands for all of its
/// kind under the same rule, since other pages need other ones.
pub fn open_urls(file: &RobotsFile, agent: &Agent, urls: &[&[u8]]) -> Option<Patch> {
    let set = file.select(agent).set;
    let paths: Vec<_> = urls.iter().filter_map(|url| file.path_of(url).ok()).collect();
    let mut by_rule = BTreeMap::<RuleId, Vec<&[u8]>>::new();
    for path in &paths {
        if let Some(id) = set.decide(path).rule.filter(|&id| !file.rules()[id].allow) {
            by_rule.entry(id).or_default().push(path);
        }
    }
    let blamed: Vec<_> = by_rule.keys().copied().collect();
    let mut whole = Patch::default();
    for (&id, paths) in by_rule.iter().take(MAX_ALLOWS) {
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
        patterns_of(paths, |path| pattern_of(path).or_else(|| exactly(path)))
    };
    let by_kind = for_each_path(&|path| of_its_kind(path, wide)).map(styles_and_scripts);
    let by_folder = for_each_path(&|path| folder_of_image(path, wide).map(<[u8]>::to_vec));
    // A stylesheet is never private, but an image that another rule blocks may be.
    let has_images = paths.iter().any(|path| is_image(path));
    let general = [by_kind, by_folder].into_iter().flatten();
    let general = general
        .map(|patterns| allowing_with_guards(set, rule, &patterns))
        .filter(|patch| !has_images || spares_other_rules(file, agent, &[rule], patch));
    let each = patterns_of(paths, exactly).map(|patterns| allowing(file, &[rule], &patterns));
    let mut patches = deletion.into_iter().chain(general).chain(each);
    patches.find_map(|patch| if_it_opens(patch, file, agent, paths))
}

/// An `Allow` for a folder outranks a short rule such as `/*.pdf$`, which is therefore said again
/// for that folder.
fn allowing_with_guards(set: &RuleSet, rule: RuleId, patterns: &[Vec<u8>]) -> Patch {
    let rules = set.rules();
    let mut patch = allowing(set.file, &[rule], patterns);
    for folder in patterns.iter().filter_map(|pattern| pattern.strip_suffix(b"/")) {
        let others = set.members().filter(|&id| id != rule && !rules[id].allow);
        let outranked = others
            .map(|id| rules.pattern(id))
            .filter(|other| other.len() <= folder.len() + 1)
            .map(|other| other.strip_prefix(b"/").unwrap_or(other))
            .filter(|other| other.starts_with(b"*"));
        let guard = |other| (rules[rule].line, [b"Disallow: ", folder, other].concat());
        patch.added.extend(outranked.take(MAX_GUARDS).map(guard));
    }
    patch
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
        (true, false) if !wide.contains(&b'*') && wide.len() <= folder.len() => wide,
        _ if undated.ends_with(b"/") && undated.len() >= wide.len() => undated,
        _ => folder,
    };
    Some([start, b"*", ending].concat())
}

/// A folder that has a page's stylesheet or script is likely to have the other kind too. `.js`
/// alone would also open `.json`.
fn styles_and_scripts(patterns: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut both = Vec::new();
    for pattern in patterns {
        match pattern.strip_suffix(b"*.css").or_else(|| pattern.strip_suffix(b"*.js")) {
            Some(folder) => {
                both.extend(
                    ["*.css", "*.js$", "*.js?"].map(|end| [folder, end.as_bytes()].concat()),
                );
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
    fn images_are_opened_without_what_other_rules_block() {
        let rules = "/m/\nDisallow: /*.pdf$\nDisallow: /*/bills/";
        assert!(opened(rules, &["/m/uploads/2026/a.jpg"]).starts_with(
            "Allow: /m/uploads/, Disallow: /m/uploads*.pdf$, Disallow: /m/uploads*/bills/, Disallow: /m/,"
        ));
        assert_eq!(
            opened("/m/\nDisallow: /m/up/cv/", &["/m/up/a.jpg"]),
            "Allow: /m/up/, Disallow: /m/, Disallow: /m/up/cv/"
        );
    }
}
