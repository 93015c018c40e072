//! Rules that keep the site's images out of Google Images.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::advice::unblock_command;
use super::finding::note;
use super::report::{Report, by_blocking_rule, describe_paths};
use super::{Check, Severity};
use crate::analysis::Search;
use crate::crawlers::Agent;
use crate::harm::{
    Audience, BlockedImages, Extent, IMAGE_CRAWLER, SiteBlock, blocked_images,
    is_blocked_on_purpose, is_image, shut_out,
};
use crate::matcher::RuleId;
use crate::robots::RuleSet;

pub const CHECKS: &[&Check] = &[&IMAGES_BLOCKED];

const IMAGES_BLOCKED: Check = Check {
    code: "images-blocked",
    severity: Severity::Warning,
    explanation: "An image that Googlebot-Image may not fetch is missing from Google Images, and \
        from the thumbnails in search results. This finds a rule for an image format or for the \
        folder of uploads, and a Googlebot-Image that is shut out while Googlebot is not. Given \
        the site's URLs, it names the images that are blocked.",
    example: "User-agent: *\nDisallow: /wp-content/uploads/\n",
    mended: "User-agent: *\nDisallow: /wp-content/uploads/invoices/\n",
};

static IMAGE_AGENT: LazyLock<Agent> = LazyLock::new(|| Agent::named(IMAGE_CRAWLER));

/// This is for files that let Googlebot in. `paths` are the site's own, if they are known.
pub fn check(report: &mut Report, paths: &[Cow<[u8]>], search: &Search) {
    let set = report.file.select(&IMAGE_AGENT).set;
    let rules = set.rules();
    if let Some(SiteBlock { rule: Some(id), extent, .. }) = shut_out(&set, search) {
        let line = rules.line(id);
        return report.add(&IMAGES_BLOCKED, &line, line.text, || {
            let message =
                "this rule shuts out Googlebot-Image, which keeps the site out of Google Images";
            note(
                message,
                format!(
                    "If the images are to be found, run {}.",
                    unblock_command(&[IMAGE_CRAWLER])
                ),
            )
            .costing(Audience::ImageSearch, extent)
        });
    }
    let images = paths.iter().filter(|path| is_image(path) && !is_blocked_on_purpose(path));
    let listed = by_blocking_rule(&set, images);
    for id in set.members().filter(|&id| !rules[id].allow) {
        match listed.get(&id) {
            Some(paths) => report_listed(report, id, paths),
            None => check_likely(report, &set, id),
        }
    }
}

fn report_listed(report: &mut Report, id: RuleId, paths: &[&[u8]]) {
    let line = report.file.rules().line(id);
    report.add(&IMAGES_BLOCKED, &line, line.text, || {
        let message = format!("this rule keeps Google Images from {}", describe_paths(paths));
        note(message, "If the images are to be found, narrow the rule or add a longer Allow.")
            .costing(Audience::ImageSearch, Extent::Images)
    });
}

fn check_likely(report: &mut Report, set: &RuleSet, id: RuleId) {
    let Some(images) = blocked_images(set, id) else { return };
    let line = set.rules().line(id);
    report.add_folded(&IMAGES_BLOCKED, Severity::Warning, &line, line.text, || {
        let images = match images {
            BlockedImages::WithEnding(ending) => format!("the site's {ending} images"),
            BlockedImages::InFolder(folder) => format!("the images under {folder}"),
        };
        let message = format!("this rule keeps {images} out of Google Images");
        let help = "If they are to be found, narrow the rule to the folders that are private.";
        note(message, help).costing(Audience::ImageSearch, Extent::Images)
    });
}
