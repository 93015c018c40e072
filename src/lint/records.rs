//! Sitemaps, delays and the other records.

use super::finding::{Note, note};
use super::reach::site_block;
use super::report::{Report, cite};
use super::{Check, Severity};
use crate::crawlers::Agent;
use crate::robots::values::{self, Statement, is_absolute_url, is_host};
use crate::syntax::{Key, Line, Lines, Record, Span, excerpt, is_space};
use crate::target::{Origin, redact};

pub const CHECKS: &[&Check] =
    &[&RELATIVE_SITEMAP, &INVALID_SITEMAP, &SITEMAP_BLOCKED, &INVALID_VALUE, &DELAY_IGNORED];

const RELATIVE_SITEMAP: Check = Check {
    code: "relative-sitemap",
    severity: Severity::Error,
    explanation: "A sitemap needs its full URL, with scheme and host. There is a fix if the file's \
        own URL is known.",
    example: "Sitemap: /sitemap.xml\n",
    mended: "Sitemap: https://example.com/sitemap.xml\n",
};

const INVALID_SITEMAP: Check = Check {
    code: "invalid-sitemap",
    severity: Severity::Error,
    explanation: "The value is not one URL that a crawler can fetch.",
    example: "Sitemap: https:/example.com/sitemap.xml\n",
    mended: "Sitemap: https://example.com/sitemap.xml\n",
};

const SITEMAP_BLOCKED: Check = Check {
    code: "sitemap-blocked",
    severity: Severity::Warning,
    explanation: "Google obeys robots.txt when it fetches a sitemap, so it never reads one that the \
        file blocks. If the file's own URL is not known, the sitemap is taken to be on its host.",
    example: "User-agent: *\nDisallow: /*.xml$\n\nSitemap: https://example.com/sitemap.xml\n",
    mended: "User-agent: *\nDisallow: /*.xml$\nAllow: /sitemap.xml\n\nSitemap: https://example.com/sitemap.xml\n",
};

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
    explanation: "Google's crawlers ignore `Crawl-delay`, though bingbot and some others honour it.",
    example: "User-agent: Googlebot\nCrawl-delay: 5\n",
    mended: "User-agent: bingbot\nCrawl-delay: 5\n",
};

pub fn check(report: &mut Report, line: &Line, record: Record) {
    let value = record.value.of(report.content);
    let is_sound = |statement: Option<Statement>| statement.is_some_and(|found| !found.malformed);
    let (is_valid, form) = match record.key {
        Key::Sitemap => return check_sitemap(report, line, record.value),
        Key::CrawlDelay => {
            (values::crawl_delay(value).is_some(), "a number of seconds, such as 5 or 0.5")
        }
        Key::RequestRate => {
            (values::request_rate(value).is_some(), "requests and a period, such as 1/5s")
        }
        Key::VisitTime => (values::visit_time(value).is_some(), "two UTC times, such as 0100-0530"),
        Key::ContentSignal => (
            is_sound(values::content_signal(value)),
            "a list such as search=yes, ai-input=no, ai-train=no",
        ),
        Key::ContentUsage => {
            (is_sound(values::content_usage(value)), "a list such as search=y, train-ai=n")
        }
        Key::License => (is_absolute_url(value), "a full URL"),
        Key::Host => (is_host(value), "a host name"),
        Key::CleanParam => {
            (values::is_clean_param(value), "names joined by '&', then a path if needed")
        }
        _ => return,
    };
    if !is_valid {
        report.add(&INVALID_VALUE, line, record.value, || {
            note(
                format!("'{}' is not a valid {}", excerpt(value), record.key.name()),
                format!("Write {form}."),
            )
        });
    } else if record.key == Key::CrawlDelay {
        check_delay(report, line, record);
    }
}

fn check_sitemap(report: &mut Report, line: &Line, span: Span) {
    let (value, origin) = (span.of(report.content), report.file.origin());
    if is_absolute_url(value) {
        return;
    }
    let first_segment = value.split(|&byte| byte == b'/').next().unwrap_or_default();
    if value.is_empty()
        || first_segment.contains(&b':')
        || value.iter().any(|&byte| is_space(byte) || b"<\"{".contains(&byte))
    {
        report.add(&INVALID_SITEMAP, line, span, || {
            note(
                format!("'{}' is not a URL", excerpt(&redact(value))),
                "Write one full URL, such as https://example.com/sitemap.xml.",
            )
        });
    } else {
        report.add(&RELATIVE_SITEMAP, line, span, || relative_sitemap(value, span, origin));
    }
}

fn relative_sitemap(value: &[u8], span: Span, origin: Option<&Origin>) -> Note {
    let message = format!("'{}' is not a full URL, so crawlers skip it", excerpt(value));
    let site = origin.map(Origin::as_str);
    let start = match value {
        [b'/', b'/', ..] => {
            Some(site.and_then(|site| site.split("//").next()).unwrap_or("https:").to_owned())
        }
        [b'/', ..] => site.map(str::to_owned),
        _ if value.contains(&b'/') && is_host(value) => Some("https://".to_owned()),
        _ => site.map(|site| format!("{site}/")),
    };
    let Some(start) = start else {
        return note(
            message,
            "Put the scheme and host before it, as in https://example.com/sitemap.xml.",
        );
    };
    let url = [start.as_bytes(), value].concat();
    note(message, format!("Write '{}'.", excerpt(&url))).fix("write the full URL", span, url)
}

fn check_delay(report: &mut Report, line: &Line, record: Record) {
    let file = report.file;
    let above =
        &file.agent_lines()[..file.agent_lines().partition_point(|agent| agent.line < line.number)];
    let Some(value) = above.last().map(|agent| file.agent_value(agent)) else { return };
    let name = if value.is_global() { b"Googlebot" } else { value.whole() };
    if let Some(crawler) =
        crate::crawlers::find(name).filter(|crawler| crawler.honours_crawl_delay == Some(false))
    {
        report.add(&DELAY_IGNORED, line, record.key_span, || {
            note(
                format!("{} ignores Crawl-delay", crawler.name),
                "To slow it down for a while, answer 429 or 503 to page requests.",
            )
        });
    }
}

pub fn check_blocked_sitemaps(report: &mut Report) {
    let (file, search, agent) = (report.file, report.search.clone(), Agent::named("Googlebot"));
    let set = file.select(&agent).set;
    let blocker = |url: &[u8]| {
        let path = file.path_of(url).ok().filter(|_| is_absolute_url(url) && search.spend(1))?;
        search.winner(&set, &path).filter(|&id| !set.allows(Some(id)))
    };
    if !file.values(Key::Sitemap).any(|url| blocker(url).is_some())
        || site_block(&set, &search).is_some()
    {
        return;
    }
    for line in Lines::new(report.content) {
        let Some(record) = line.record.filter(|record| record.key == Key::Sitemap) else {
            continue;
        };
        let Some(rule) = blocker(record.value.of(report.content)) else { continue };
        report.add(&SITEMAP_BLOCKED, &line, record.value, || {
            note(
                format!("{} blocks Googlebot from this sitemap", cite(file, rule)),
                "Add a longer Allow rule for it.",
            )
        });
    }
}
