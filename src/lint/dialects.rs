//! Rules that Google and the standard read differently.

use std::cell::OnceCell;

use percent_encoding::percent_decode;

use super::finding::note;
use super::report::Report;
use super::{Check, Severity};
use crate::crawlers::Agent;
use crate::robots::RobotsFile;
use crate::syntax::{Line, Span, excerpt};
use crate::target::Dialect;

pub const CHECKS: &[&Check] = &[&DIALECTS];

const DIALECTS: Check = Check {
    code: "dialects-disagree",
    severity: Severity::Info,
    explanation: "Google and crawlers that follow RFC 9309 to the letter decide some URL \
        differently, because of how the rule is escaped or because it allows an `index.html`.",
    example: "User-agent: *\nDisallow: /%7Eann/\n",
    mended: "User-agent: *\nDisallow: /%7Eann/\nDisallow: /~ann/\n",
};

/// Holds the file as each dialect reads it, once some rule has called for that.
#[derive(Default)]
pub struct DialectCheck(OnceCell<[RobotsFile; 2]>);

impl DialectCheck {
    pub fn check(&mut self, report: &mut Report, line: &Line, span: Span) {
        let (file, rule) = (report.file, span.of(report.content));
        let index_page =
            memchr::memrchr(b'/', rule).filter(|&slash| rule[slash..].starts_with(b"/index.htm"));
        if index_page.is_none() && Dialect::Rfc9309.keeps_rule(rule) {
            return;
        }
        let agents = file.agent_lines();
        let Some(named) = agents[..agents.partition_point(|agent| agent.line < line.number)].last()
        else {
            return;
        };
        let Ok(agent) = Agent::parse(file.agent_value(named).whole()) else { return };
        let readings = self.0.get_or_init(|| {
            [Dialect::Google, Dialect::Rfc9309]
                .map(|dialect| RobotsFile::parse(report.content, dialect))
        });

        let mut standard = Vec::new();
        Dialect::Rfc9309.escape_rule(rule, &mut standard);
        let folder = &rule[..index_page.map_or(rule.len(), |slash| slash + 1)];
        let decoded = percent_decode(&sample(rule)).collect();
        let search = &report.search;
        let disputed = [sample(folder), sample(&standard), decoded].into_iter().find_map(|url| {
            let [google, standard] = readings.each_ref().map(|reading| {
                let (set, path) = (reading.select(&agent).set, reading.path_of(&url).ok()?);
                (search.spend(16) && path != &b"/robots.txt"[..])
                    .then(|| set.allows(search.winner(&set, &path)))
            });
            (google? != standard?).then_some((url, google?))
        });
        let Some((url, google_allows)) = disputed else { return };
        report.add(&DIALECTS, line, span, || {
            let (google, others) =
                if google_allows { ("allowed", "blocked") } else { ("blocked", "allowed") };
            let message = format!(
                "{} is {google} as Google reads the file, but {others} under RFC 9309",
                excerpt(&url)
            );
            note(
                message,
                "Add a rule that spells the URL in just that way, so that all crawlers agree.",
            )
        });
    }
}

/// A URL that the pattern matches.
fn sample(pattern: &[u8]) -> Vec<u8> {
    let body = pattern.strip_suffix(b"$").unwrap_or(pattern);
    let start = (!body.starts_with(b"/")).then_some(b'/');
    start
        .into_iter()
        .chain(body.iter().map(|&byte| if byte == b'*' { b'x' } else { byte }))
        .collect()
}
