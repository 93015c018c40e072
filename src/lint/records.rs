//! Delays and the other records that Google does not act on.

use super::advice::how_to_remove;
use super::finding::note;
use super::report::Report;
use super::{Check, Severity};
use crate::crawlers::{Crawler, find};
use crate::robots::values::{self, Statement, is_absolute_url, is_host};
use crate::syntax::{AgentValue, Key, Line, Record, excerpt};

pub const CHECKS: &[&Check] = &[&INVALID_VALUE, &DELAY_TOO_LONG, &DELAY_IGNORED, &NOT_FOR_GOOGLE];

/// The longest delay, in seconds, that bingbot is documented to accept.
const LONGEST_DELAY: f64 = 30.0;
const SECONDS_PER_DAY: f64 = 86_400.0;

const INVALID_VALUE: Check = Check {
    code: "invalid-value",
    severity: Severity::Warning,
    explanation: "The value does not have the form that its directive takes, so crawlers that know \
        the directive skip it.",
    example: "User-agent: bingbot\nCrawl-delay: 5 seconds\n",
    mended: "User-agent: bingbot\nCrawl-delay: 5\n",
};

const DELAY_IGNORED: Check = Check {
    code: "crawl-delay-ignored",
    severity: Severity::Info,
    explanation: "The crawlers of Google, Yandex, Apple and Amazon ignore `Crawl-delay`, though \
        bingbot and some others honour it. It is a finding only where none of the group's crawlers \
        may honour it, so never under `*`.",
    example: "User-agent: Googlebot\nCrawl-delay: 5\n",
    mended: "User-agent: bingbot\nCrawl-delay: 5\n",
};

const DELAY_TOO_LONG: Check = Check {
    code: "crawl-delay-too-long",
    severity: Severity::Warning,
    explanation: "The value is the seconds between two requests, so above 30 a crawler that honours \
        it gets through few pages a day. It is info unless it is for `*` or a search crawler.",
    example: "User-agent: bingbot\nCrawl-delay: 86400\n",
    mended: "User-agent: bingbot\nCrawl-delay: 5\n",
};

const NOT_FOR_GOOGLE: Check = Check {
    code: "ignored-by-google",
    severity: Severity::Info,
    explanation: "Google reads only `User-agent`, `Allow`, `Disallow` and `Sitemap`, and no other \
        large crawler reads this line either. A record that has its readers, such as `Clean-param` \
        or `Content-Signal`, is not a finding.",
    example: "User-agent: *\nDisallow: /cart/\nHost: example.com\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

pub fn check(report: &mut Report, line: &Line, record: Record) {
    let value = record.value.of(report.content);
    let is_well_formed =
        |statement: Option<Statement>| statement.is_some_and(|found| !found.malformed);
    let (is_valid, form) = match record.key {
        Key::CrawlDelay => {
            (values::crawl_delay(value).is_some(), "a number of seconds, such as 5 or 0.5")
        }
        Key::RequestRate => {
            (values::request_rate(value).is_some(), "requests and a period, such as 1/5s")
        }
        Key::VisitTime => (values::visit_time(value).is_some(), "two UTC times, such as 0100-0530"),
        Key::ContentSignal => (
            is_well_formed(values::content_signal(value)),
            "a list such as search=yes, ai-input=no, ai-train=no",
        ),
        Key::ContentUsage => {
            (is_well_formed(values::content_usage(value)), "a list such as search=y, train-ai=n")
        }
        Key::License => (is_absolute_url(value), "a full URL"),
        Key::Host => (is_host(value), "a host name"),
        Key::CleanParam => {
            (values::is_clean_param(value), "names joined by '&', then a path if needed")
        }
        Key::Unused => (true, ""),
        _ => return,
    };
    if !is_valid {
        report.add(&INVALID_VALUE, line, record.value, || {
            note(
                format!("'{}' is not a valid {}", excerpt(value), record.key.name()),
                format!("Write {form}."),
            )
        });
    } else if record.key == Key::CrawlDelay
        && let Some(delay) = values::crawl_delay(value)
    {
        check_delay(report, line, record, delay);
    } else if let Some(reason) = why_unread(record.key) {
        let key = excerpt(record.key_span.of(report.content));
        let removal = how_to_remove(report.file, line);
        report.add(&NOT_FOR_GOOGLE, line, record.key_span, || {
            note(format!("Google ignores '{key}'"), format!("{reason}, so you can {removal}."))
        });
    }
}

/// Why a record can go, if no large crawler reads it.
fn why_unread(key: Key) -> Option<&'static str> {
    match key {
        Key::Host => Some("Since 2018 Yandex too goes by redirects to the main host"),
        Key::VisitTime => Some("Only some crawling libraries read it"),
        Key::Unused => Some("No large crawler is known to read it"),
        _ => None,
    }
}

/// The values of the unbroken run of `User-agent` lines above a line, the nearest first. Agents
/// further up have a delay of their own, or are named in the finding for merged groups.
fn nearest_agents<'a>(report: &Report<'a>, line: &Line) -> Vec<AgentValue<'a>> {
    let mut values = Vec::new();
    let mut line_below = None;
    for agent in report.agents_above(line).iter().rev().take(100) {
        if line_below.is_some_and(|below| agent.line + 1 != below) {
            break;
        }
        values.push(report.file.agent_value(agent));
        line_below = Some(agent.line);
    }
    values
}

/// The known crawler that a value names. Googlebot stands in for `*`.
fn crawler_of(value: AgentValue) -> Option<&'static Crawler> {
    if value.is_global() { find(b"Googlebot") } else { find(value.whole()) }
}

fn ignores_delay(crawler: &Crawler) -> bool {
    crawler.honours_crawl_delay == Some(false)
}

fn check_delay(report: &mut Report, line: &Line, record: Record, delay: f64) {
    let agents = nearest_agents(report, line);
    let may_wait: Vec<_> = agents
        .iter()
        .copied()
        .filter(|&value| value.is_global() || !crawler_of(value).is_some_and(ignores_delay))
        .collect();
    if may_wait.is_empty() {
        if let Some(crawler) = agents.into_iter().find_map(crawler_of) {
            let removal = how_to_remove(report.file, line);
            report.add(&DELAY_IGNORED, line, record.key_span, || {
                let help = format!(
                    "You can {removal}. To slow it down for a while, answer 429 or 503 to page requests."
                );
                note(format!("{} ignores Crawl-delay", crawler.name), help)
            });
        }
    } else if delay > LONGEST_DELAY {
        let is_for_search =
            may_wait.into_iter().filter_map(crawler_of).any(|crawler| crawler.is_in("search"));
        let severity = if is_for_search { Severity::Warning } else { Severity::Info };
        report.add_as(&DELAY_TOO_LONG, severity, Some((line, record.value)), || {
            let pages = match (SECONDS_PER_DAY / delay) as u32 {
                0 | 1 => "one page".to_owned(),
                count => format!("{count} pages"),
            };
            let message =
                format!("a crawler that waits {delay} seconds fetches {pages} a day at most");
            note(message, "Write 30 or less. To keep a crawler out, use Disallow.")
        });
    }
}
