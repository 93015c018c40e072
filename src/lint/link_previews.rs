//! Groups that shut out the fetchers which draw a preview of a shared link.

use super::advice::let_in_command;
use super::finding::note;
use super::merged_groups::{MERGED, divider_above};
use super::report::Report;
use super::{Check, Severity};
use crate::analysis::Search;
use crate::crawlers::{Agent, Crawler, find};
use crate::harm::{Audience, Extent, shut_out};
use crate::robots::AgentLine;
use crate::syntax::listed;

pub const CHECKS: &[&Check] = &[&PREVIEWS_BLOCKED];

const PREVIEWS_BLOCKED: Check = Check {
    code: "link-previews-blocked",
    severity: Severity::Warning,
    explanation: "Googlebot is let in, but a fetcher such as facebookexternalhit, Twitterbot or \
        LinkedInBot is shut out by name, so a shared link may show no title or picture. Such names \
        often come with a copied list of AI crawlers.",
    example: "User-agent: GPTBot\nUser-agent: facebookexternalhit\nDisallow: /\n",
    mended: "User-agent: GPTBot\nUser-agent: meta-externalagent\nDisallow: /\n",
};

struct BlockedFetcher<'a> {
    line: &'a AgentLine,
    crawler: &'static Crawler,
    extent: Extent,
}

/// This is for files that let Googlebot in.
pub fn check(report: &mut Report, search: &Search) {
    let mut blocked = Vec::<BlockedFetcher>::new();
    let mut seen = Vec::new();
    for line in report.file.agent_lines() {
        if let Some(crawler) = find(report.file.agent_value(line).whole())
            && Audience::of_crawler(crawler) == Audience::LinkPreviews
            && !seen.contains(&crawler.name)
        {
            seen.push(crawler.name);
            blocked.extend(blocked_by_name(report, crawler, search));
        }
    }
    blocked.sort_by_key(|fetcher| fetcher.line.line);
    for fetchers in blocked.chunk_by(|one, other| one.line.group == other.line.group) {
        let line = report.line(fetchers[0].line.line);
        let file = report.file;
        report.add(&PREVIEWS_BLOCKED, &line, line.text, || {
            let names: Vec<_> = fetchers.iter().map(|fetcher| fetcher.crawler.name).collect();
            let command = let_in_command(file, &names, search);
            let names = listed(&names);
            let message = format!(
                "this group shuts out {names}, so links that people share may get no preview"
            );
            let mut help = format!("If previews are wanted, run {command}.");
            if fetchers.iter().any(|fetcher| fetcher.crawler.operator == "Meta") {
                help += " Meta's crawler for AI training is meta-externalagent.";
            }
            note(message, help).costing(Audience::LinkPreviews, fetchers[0].extent)
        });
    }
}

/// Finds the line that puts the fetcher under a rule that shuts it out. Where merged groups are the
/// cause, that is reported instead.
fn blocked_by_name<'a>(
    report: &Report<'a>,
    crawler: &'static Crawler,
    search: &Search,
) -> Option<BlockedFetcher<'a>> {
    let file = report.file;
    let agent = Agent::named(crawler.name);
    let selection = file.select(&agent);
    let block = shut_out(&selection.set, search)?;
    let rule = block.rule?;
    let group = file.groups().iter().find(|group| group.rules.contains(&rule))?;
    let line = file.agents_of(group).iter().find(|line| {
        file.agent_value(line).whole().eq_ignore_ascii_case(crawler.name.as_bytes())
    })?;
    let divider = divider_above(report, &selection, rule);
    let is_reported = divider.is_some_and(|divider| report.has_error(&MERGED, divider));
    (!is_reported).then_some(BlockedFetcher { line, crawler, extent: block.extent })
}
