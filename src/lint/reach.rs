//! Rules that keep search crawlers from what they need.

use std::collections::BTreeMap;

use super::finding::note;
use super::report::Report;
use super::{Check, Severity};
use crate::analysis::{Search, catch_all_rule};
use crate::crawlers::Agent;
use crate::matcher::RuleId;
use crate::robots::RuleSet;
use crate::syntax::{ends_with_ignore_case, excerpt};

pub const CHECKS: &[&Check] = &[&SITE_BLOCKED, &ASSETS_BLOCKED];

const SITE_BLOCKED: Check = Check {
    code: "site-blocked",
    severity: Severity::Error,
    explanation: "Googlebot, bingbot or every unnamed crawler is shut out of the whole site, or of \
        all but a few files. This is how a staging file takes a live site out of search. It is a \
        warning when both search crawlers are let in by name. Blocking any other crawler by name is \
        not a finding.",
    example: "User-agent: *\nDisallow: /\n",
    mended: "User-agent: GPTBot\nDisallow: /\n",
};

const ASSETS_BLOCKED: Check = Check {
    code: "assets-blocked",
    severity: Severity::Warning,
    explanation: "Google renders a page before it ranks it. Without the stylesheets and scripts it \
        may see a broken or empty page.",
    example: "User-agent: *\nDisallow: /assets/\n",
    mended: "User-agent: *\nDisallow: /assets/invoices/\n",
};

const FEW_FILES: usize = 10;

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

pub fn check(report: &mut Report) {
    // The gravest finding must not depend on how much work the other checks left over.
    let (file, search) = (report.file, Search::limited());
    let crawlers = [
        ("Googlebot", Agent::named("Googlebot")),
        ("bingbot", Agent::named("bingbot")),
        ("every unnamed crawler", Agent::unnamed()),
    ];
    let mut site_blocks = BTreeMap::<_, Vec<_>>::new();
    for (label, agent) in &crawlers {
        let set = file.select(agent).set;
        match site_block(&set, &search) {
            Some(site_block) => site_blocks.entry(site_block).or_default().push(*label),
            None if *label == "Googlebot" => check_assets(report, &set),
            None => {}
        }
    }
    for ((id, exceptions), labels) in site_blocks {
        let severity = if labels == [crawlers[2].0] { Severity::Warning } else { Severity::Error };
        let line = file.rules().line(id);
        report.add_as(&SITE_BLOCKED, severity, Some((&line, line.text)), || {
            let who = match &labels[..] {
                [others @ .., last] if !others.is_empty() => {
                    format!("{} and {last}", others.join(", "))
                }
                _ => labels.concat(),
            };
            let extent = if exceptions == 0 { "the whole site" } else { "all but a few files" };
            let help = "If the site is to be found in search, narrow this rule or empty its value.";
            note(format!("this rule blocks {who} from {extent}"), help)
        });
    }
}

/// The rule that shuts a crawler out, and how many single files are left to it.
pub fn site_block(set: &RuleSet, search: &Search) -> Option<(RuleId, usize)> {
    let rules = set.rules();
    let catch_all = catch_all_rule(set).filter(|&id| !rules[id].allow)?;
    let mut exceptions = 0;
    for id in set.members().filter(|&id| rules[id].allow) {
        let decides = |path: &[u8]| search.winner(set, path) == Some(id);
        if search
            .if_certain(|| search.find(set.file.dialect(), &[rules.pattern(id)], &decides))?
            .is_some()
        {
            exceptions += 1;
            if !names_files(rules.pattern(id)) || exceptions > FEW_FILES {
                return None;
            }
        }
    }
    Some((catch_all, exceptions))
}

/// Whether the pattern is for one URL, or for files that are not pages.
fn names_files(pattern: &[u8]) -> bool {
    let body = pattern.strip_suffix(b"$").unwrap_or(pattern);
    let name = body.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let is_not_page = [".txt", ".ico", ".xml", ".css", ".js", ".png"]
        .iter()
        .any(|end| ends_with_ignore_case(name, end));
    let is_one = !body.contains(&b'*')
        && (body.len() < pattern.len() || (name.contains(&b'.') && !name.contains(&b'?')));
    is_not_page || is_one || body.starts_with(b"/.well-known")
}

fn check_assets(report: &mut Report, set: &RuleSet) {
    let (rules, search) = (set.rules(), report.search.clone());
    for id in set.members().filter(|&id| !rules[id].allow) {
        let is_blocked = |path: &Vec<u8>| search.spend(1) && search.winner(set, path) == Some(id);
        let Some(path) = typical_assets(rules.pattern(id)).into_iter().find(is_blocked) else {
            continue;
        };
        let line = rules.line(id);
        report.add(&ASSETS_BLOCKED, &line, line.text, || {
            let message = format!(
                "this rule keeps Googlebot from files that pages need, such as {}",
                excerpt(&path)
            );
            note(
                message,
                "Remove the rule, or add longer Allow rules for the stylesheets and scripts.",
            )
        });
    }
}

/// Files that a rule would catch, if it is for a whole asset folder or for all files of an asset type.
fn typical_assets(pattern: &[u8]) -> Vec<Vec<u8>> {
    let end = pattern.iter().rposition(|byte| !b"/*$".contains(byte)).map_or(0, |at| at + 1);
    let start = pattern[..end].iter().take_while(|byte| b"/*".contains(byte)).count();
    let core = &pattern[start..end];
    if core == b".css" || core == b".js" {
        return vec![[b"/app", core].concat(), [b"/static/app", core].concat()];
    }
    let folders = || core.split(|&byte| byte == b'/');
    let is_asset_folder = |folder: &[u8]| {
        ASSET_FOLDERS.iter().any(|name| folder.eq_ignore_ascii_case(name.as_bytes()))
    };
    // On its own, `/plugins/` or `/themes/` is as likely to be a section of the site.
    if !folders().all(is_asset_folder)
        || core.eq_ignore_ascii_case(b"plugins")
        || core.eq_ignore_ascii_case(b"themes")
    {
        return Vec::new();
    }
    let holds_scripts =
        folders().next_back().is_some_and(|last| last[0].eq_ignore_ascii_case(&b'j'));
    let holds_styles = folders()
        .next_back()
        .is_some_and(|last| last.starts_with(b"css") || last.starts_with(b"style"));
    let names = [("/app.css", !holds_scripts), ("/app.js", !holds_styles)];
    names
        .iter()
        .filter(|(_, fits)| *fits)
        .map(|(name, _)| [b"/", core, name.as_bytes()].concat())
        .collect()
}
