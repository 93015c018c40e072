//! Rules that keep search crawlers from the stylesheets and scripts that pages need.

use std::cell::OnceCell;

use crate::analysis::{Search, catch_all_rule};
use crate::matcher::RuleId;
use crate::robots::RuleSet;
use crate::syntax::{contains, ends_with_ignore_case, excerpt, is_among};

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

const THEME_FOLDERS: [&str; 3] = ["themes", "assets", "static"];

struct AssetKind {
    ending: &'static str,
    plural: &'static str,
}

const KINDS: [AssetKind; 2] = [
    AssetKind { ending: ".css", plural: "stylesheets" },
    AssetKind { ending: ".js", plural: "scripts" },
];

pub fn is_page_file(path: &[u8]) -> bool {
    let path = path.split(|&byte| byte == b'?').next().unwrap_or_default();
    [".css", ".js", ".mjs", ".woff", ".woff2"].iter().any(|end| ends_with_ignore_case(path, end))
}

pub fn is_for_page_files(pattern: &[u8]) -> bool {
    KINDS.iter().any(|kind| contains(pattern, kind.ending))
}

/// The stylesheets and scripts that a rule is likely to block.
pub struct BlockedPageFiles {
    /// Such as "any scripts under /js/".
    pub description: String,
    /// False where the folder's name may as well be that of a section.
    pub is_certain: bool,
    /// Made-up paths that it blocks. They are never shown, since the site need not have them.
    pub samples: Vec<Vec<u8>>,
}

/// Guesses from the rules' own text, for when the site's URLs are not known.
pub struct PageFileGuesser<'a> {
    set: RuleSet<'a>,
    is_drupal: OnceCell<bool>,
    /// Squarespace's users cannot edit its file, and their pages do not need what it blocks.
    is_stock_file: OnceCell<bool>,
}

impl<'a> PageFileGuesser<'a> {
    pub fn new(set: &RuleSet<'a>) -> Self {
        PageFileGuesser { set: *set, is_drupal: OnceCell::new(), is_stock_file: OnceCell::new() }
    }

    pub fn blocked_by(&self, rule: RuleId, search: &Search) -> Option<BlockedPageFiles> {
        let is_drupal = || *self.is_drupal.get_or_init(|| is_drupal(&self.set));
        let location = AssetLocation::of(&self.set, rule, is_drupal)?;
        if *self.is_stock_file.get_or_init(|| is_squarespace(self.set.file.counted()))
            || self.opens_theme(rule, &location, search)
        {
            return None;
        }
        let mut samples = Vec::new();
        let mut kinds = Vec::new();
        for kind in &KINDS {
            let Some(path) = location.sample(kind.ending) else { continue };
            if search.spend(1) && search.winner(&self.set, &path) == Some(rule) {
                samples.push(path);
                kinds.push(kind.plural);
            }
        }
        if samples.is_empty() {
            return None;
        }
        let description = location.describe(&kinds.join(" and "));
        let is_certain = !matches!(location, AssetLocation::Folder { is_certain: false, .. });
        Some(BlockedPageFiles { description, is_certain, samples })
    }

    /// Whether a longer `Allow` opens a folder of assets inside the blocked one, such as the
    /// theme's. The owner has then thought of what the pages need.
    fn opens_theme(&self, rule: RuleId, location: &AssetLocation, search: &Search) -> bool {
        let AssetLocation::Folder { name, .. } = location else { return false };
        let rules = self.set.rules();
        let opens = |id: RuleId| {
            let inside =
                trim_start(rules.pattern(id), b"/*").strip_prefix(*name).unwrap_or_default();
            rules[id].allow
                && rules[id].strength() > rules[rule].strength()
                && inside.split(|&byte| byte == b'/').any(|folder| is_among(folder, &THEME_FOLDERS))
        };
        self.set.members().take_while(|_| search.spend(1)).any(opens)
    }
}

pub fn trim_end<'a>(pattern: &'a [u8], marks: &[u8]) -> &'a [u8] {
    let count = pattern.iter().rev().take_while(|byte| marks.contains(byte)).count();
    &pattern[..pattern.len() - count]
}

fn trim_start<'a>(pattern: &'a [u8], marks: &[u8]) -> &'a [u8] {
    let count = pattern.iter().take_while(|byte| marks.contains(byte)).count();
    &pattern[count..]
}

fn is_squarespace(content: &[u8]) -> bool {
    contains(content, "# Squarespace Robots Txt")
        || (contains(content, "Allow:/api/ui-extensions/")
            && contains(content, "format=page-context"))
}

fn is_drupal(set: &RuleSet) -> bool {
    let marks =
        ["/modules/", "/misc/", "/core/", "/profiles/", "/includes/", "/node/add", "/sites/"];
    let has_rule_for =
        |mark: &str| set.members().any(|id| set.rules().pattern(id).starts_with(mark.as_bytes()));
    marks.into_iter().filter(|mark| has_rule_for(mark)).count() >= 2
}

pub fn is_asset_folder(name: &[u8]) -> bool {
    is_among(name, &ASSET_FOLDERS)
}

/// Whether some `Allow` names stylesheets, scripts or one of their usual folders.
fn allows_assets(set: &RuleSet) -> bool {
    let rules = set.rules();
    set.members().filter(|&id| rules[id].allow).any(|id| {
        let pattern = rules.pattern(id);
        is_for_page_files(pattern)
            || pattern.split(|byte| b"/*".contains(byte)).any(is_asset_folder)
    })
}

/// Where a rule is likely to catch assets, going by its own text.
enum AssetLocation<'a> {
    /// The rule blocks all of the site but its allowed parts.
    Elsewhere,
    Ending(&'a [u8]),
    Folder {
        name: &'a [u8],
        is_certain: bool,
    },
}

impl<'a> AssetLocation<'a> {
    fn of(
        set: &RuleSet<'a>,
        id: RuleId,
        is_drupal: impl Fn() -> bool,
    ) -> Option<AssetLocation<'a>> {
        let name = trim_start(trim_end(set.rules().pattern(id), b"/*$"), b"/*");
        if name.is_empty() {
            let blocks_the_rest = catch_all_rule(set) == Some(id) && !allows_assets(set);
            blocks_the_rest.then_some(Self::Elsewhere)
        } else if name == b"." || KINDS.iter().any(|kind| name == kind.ending.as_bytes()) {
            Some(Self::Ending(name))
        } else if matches!(name, b"wp" | b"wp-") {
            Some(Self::Folder { name: b"wp-content", is_certain: name == b"wp-" })
        } else if is_among(name, &DRUPAL_FOLDERS) && is_drupal() {
            // The folders other than `themes` hold assets in only some versions of Drupal.
            Some(Self::Folder { name, is_certain: is_among(name, &["themes"]) })
        } else {
            let is_certain = !is_among(name, &["plugins", "themes"]);
            name.split(|&byte| byte == b'/')
                .all(is_asset_folder)
                .then_some(Self::Folder { name, is_certain })
        }
    }

    fn sample(&self, ending: &str) -> Option<Vec<u8>> {
        let folder: &[u8] = match *self {
            Self::Ending(own) if !ending.as_bytes().starts_with(own) => return None,
            Self::Elsewhere | Self::Ending(_) => b"static",
            Self::Folder { name, .. } => name,
        };
        let last = folder.rsplit(|&byte| byte == b'/').next()?.to_ascii_lowercase();
        let is_for_other_kind = match ending {
            ".css" => last.starts_with(b"j"),
            _ => last.starts_with(b"css") || last.starts_with(b"style"),
        };
        (!is_for_other_kind).then(|| [b"/", folder, b"/app", ending.as_bytes()].concat())
    }

    fn describe(&self, kinds: &str) -> String {
        match self {
            Self::Elsewhere => {
                format!("any {kinds} outside the allowed sections, whose pages may need them")
            }
            Self::Ending(_) => format!("the site's {kinds}"),
            Self::Folder { name, .. } => format!("any {kinds} under /{}/", excerpt(name)),
        }
    }
}
