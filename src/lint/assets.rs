//! Rules that keep Googlebot from the stylesheets and scripts that pages need.

use std::collections::BTreeMap;

use super::finding::{listed, note};
use super::report::{Report, cite};
use super::{Check, Severity};
use crate::analysis::catch_all_rule;
use crate::matcher::{RuleId, pattern};
use crate::robots::RuleSet;
use crate::syntax::{contains, ends_with_ignore_case, excerpt};

pub const CHECKS: &[&Check] = &[&ASSETS_BLOCKED];

const ASSETS_BLOCKED: Check = Check {
    code: "assets-blocked",
    severity: Severity::Warning,
    explanation: "Google renders a page before it ranks it. Without the stylesheets and scripts it \
        may see a broken or empty page. Given the site's URLs, this names those that are blocked. \
        Otherwise it goes by the names of folders, and is info where a name may as well be that of \
        a section. Squarespace's stock file, which its users cannot edit, is not a finding.",
    example: "User-agent: *\nDisallow: /assets/\n",
    mended: "User-agent: *\nDisallow: /assets/invoices/\n",
};

const ASSET_FOLDERS: [&str; 14] = [
    "assets",
    "static",
    "css",
    "styles",
    "stylesheets",
    "js",
    "javascript",
    "javascripts",
    "_next",
    "_nuxt",
    "wp-content",
    "wp-includes",
    "themes",
    "plugins",
];

/// Drupal keeps its stylesheets and scripts in these.
const DRUPAL_FOLDERS: [&str; 5] = ["themes", "modules", "misc", "core", "profiles"];
const KINDS: [(&str, &str); 2] = [(".css", "stylesheets"), (".js", "scripts")];

pub fn is_asset(path: &[u8]) -> bool {
    let path = path.split(|&byte| byte == b'?').next().unwrap_or_default();
    [".css", ".js", ".mjs", ".woff", ".woff2"].iter().any(|end| ends_with_ignore_case(path, end))
}

/// `set` is Googlebot's, and `paths` are the site's own, if they are known.
pub fn check(report: &mut Report, set: &RuleSet, paths: &[Vec<u8>]) {
    let (rules, search) = (set.rules(), report.search.clone());
    let mut real = BTreeMap::<RuleId, Vec<&[u8]>>::new();
    for path in paths.iter().filter(|path| is_asset(path)) {
        if let Some(id) = set.decide(path).rule.filter(|&id| !rules[id].allow) {
            real.entry(id).or_default().push(path);
        }
    }
    let is_stock = is_squarespace(report.content);
    let is_drupal = is_drupal(set);
    for id in set.members().filter(|&id| !rules[id].allow) {
        let line = rules.line(id);
        if let Some(paths) = real.get(&id) {
            let others = match paths.len() - 1 {
                0 => String::new(),
                count => format!(", and {count} more of the site's stylesheets, scripts and fonts"),
            };
            let message = format!("this rule keeps Googlebot from {}{others}", excerpt(paths[0]));
            let help = advice(set, id, paths);
            report.add(&ASSETS_BLOCKED, &line, line.text, || note(message, help));
            continue;
        }
        let Some(place) = Place::of(set, id, is_drupal).filter(|_| !is_stock) else { continue };
        let is_blocked = |path: &[u8]| search.spend(1) && search.winner(set, path) == Some(id);
        let samples =
            KINDS.iter().filter_map(|(ending, kind)| Some((place.sample(ending)?, *kind)));
        let (samples, kinds): (Vec<_>, Vec<_>) =
            samples.filter(|(path, _)| is_blocked(path)).unzip();
        if samples.is_empty() {
            continue;
        }
        let help = advice(set, id, &samples);
        report.add_as(&ASSETS_BLOCKED, place.severity(), Some((&line, line.text)), || {
            let (kinds, place) = (kinds.join(" and "), place.describe());
            note(format!("this rule keeps Googlebot from {}", place.replace("{}", &kinds)), help)
        });
    }
}

/// An `Allow` that matches was meant to open the file, and needs only to be longer.
fn advice(set: &RuleSet, blocker: RuleId, paths: &[impl AsRef<[u8]>]) -> String {
    let rules = set.rules();
    let opens = |&id: &RuleId| {
        rules[id].allow
            && is_for_assets(rules.pattern(id))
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

pub fn is_for_assets(pattern: &[u8]) -> bool {
    KINDS.iter().any(|(ending, _)| contains(pattern, ending))
}

/// A pattern for what both match, which outranks the `Disallow`.
pub fn lengthened(allow: &[u8], disallow: &[u8]) -> Vec<u8> {
    let bare = |pattern: &[u8]| {
        pattern[..pattern.iter().rposition(|byte| !b"*$".contains(byte)).map_or(0, |at| at + 1)]
            .to_vec()
    };
    let tail = |pattern: &[u8]| {
        pattern[pattern.iter().position(|&byte| byte == b'*').unwrap_or(0)..].to_vec()
    };
    if disallow.contains(&b'?') && disallow.contains(&b'*') {
        return [bare(allow), tail(disallow)].concat();
    }
    [bare(disallow), tail(allow)].concat()
}

fn is_squarespace(content: &[u8]) -> bool {
    contains(content, "# Squarespace Robots Txt")
        || (contains(content, "Allow:/api/ui-extensions/")
            && contains(content, "format=page-context"))
}

fn is_drupal(set: &RuleSet) -> bool {
    let marks =
        ["/modules/", "/misc/", "/core/", "/profiles/", "/includes/", "/node/add", "/sites/"];
    let has =
        |mark: &&&str| set.members().any(|id| set.rules().pattern(id).starts_with(mark.as_bytes()));
    marks.iter().filter(has).count() >= 2
}

/// Where a rule is likely to catch assets, going by its own text.
enum Place<'a> {
    /// All of a site but its allowed parts.
    Elsewhere,
    Ending(&'a [u8]),
    Folder {
        name: &'a [u8],
        is_certain: bool,
    },
}

impl<'a> Place<'a> {
    fn of(set: &RuleSet<'a>, id: RuleId, is_drupal: bool) -> Option<Place<'a>> {
        let (rules, is_among) = (set.rules(), |name: &[u8], names: &[&str]| {
            names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
        });
        let pattern = rules.pattern(id);
        let end = pattern.iter().rposition(|byte| !b"/*$".contains(byte)).map_or(0, |at| at + 1);
        let name =
            &pattern[pattern[..end].iter().take_while(|byte| b"/*".contains(byte)).count()..end];
        let is_asset_folder = |folder: &[u8]| is_among(folder, &ASSET_FOLDERS);
        if name.is_empty() {
            let opens_assets = |id: RuleId| {
                let pattern = rules.pattern(id);
                rules[id].allow
                    && (is_for_assets(pattern)
                        || pattern.split(|byte| b"/*".contains(byte)).any(is_asset_folder))
            };
            (catch_all_rule(set) == Some(id) && !set.members().any(opens_assets))
                .then_some(Place::Elsewhere)
        } else if name == b"." || KINDS.iter().any(|(ending, _)| name == ending.as_bytes()) {
            Some(Place::Ending(name))
        } else if matches!(name, b"wp" | b"wp-") {
            Some(Place::Folder { name: b"wp-content", is_certain: name == b"wp-" })
        } else if is_drupal && is_among(name, &DRUPAL_FOLDERS) {
            // The others hold assets in only some versions.
            Some(Place::Folder { name, is_certain: is_among(name, &["themes"]) })
        } else {
            let is_certain = !is_among(name, &["plugins", "themes"]);
            name.split(|&byte| byte == b'/')
                .all(is_asset_folder)
                .then_some(Place::Folder { name, is_certain })
        }
    }

    fn severity(&self) -> Severity {
        match self {
            Place::Folder { is_certain: false, .. } => Severity::Info,
            _ => Severity::Warning,
        }
    }

    /// A path to try, which is never shown, since the site need not have it.
    fn sample(&self, ending: &str) -> Option<Vec<u8>> {
        let folder: &[u8] = match *self {
            Place::Ending(own) if !ending.as_bytes().starts_with(own) => return None,
            Place::Elsewhere | Place::Ending(_) => b"static",
            Place::Folder { name, .. } => name,
        };
        let last = folder.rsplit(|&byte| byte == b'/').next()?.to_ascii_lowercase();
        let is_for_others = match ending {
            ".css" => last.starts_with(b"j"),
            _ => last.starts_with(b"css") || last.starts_with(b"style"),
        };
        (!is_for_others).then(|| [b"/", folder, b"/app", ending.as_bytes()].concat())
    }

    /// With `{}` for the kinds of file.
    fn describe(&self) -> String {
        match self {
            Place::Elsewhere => {
                "any {} outside the allowed sections, whose pages may need them".into()
            }
            Place::Ending(_) => "the site's {}".into(),
            Place::Folder { name, .. } => format!("any {{}} under /{}/", excerpt(name)),
        }
    }
}
