//! `Sitemap` lines that lead a crawler nowhere.

use std::net::IpAddr;

use foldhash::HashMap;

use super::finding::{Note, note};
use super::groups::GOOGLEBOT;
use super::report::{Report, cite};
use super::residue::{entity_in, placeholder_in, report_entity};
use super::{Check, Severity};
use crate::harm::{Audience, Extent, shut_out};
use crate::robots::values::{is_absolute_url, is_host};
use crate::syntax::{Key, Line, Lines, Span, excerpt, is_space};
use crate::target::{Origin, Site, redact};

pub const CHECKS: &[&Check] =
    &[&RELATIVE_SITEMAP, &INVALID_SITEMAP, &NOT_PUBLIC, &REPEATED, &SITEMAP_BLOCKED];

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
    explanation: "The value is not one URL that a crawler can fetch, or has a placeholder in it.",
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

const NOT_PUBLIC: Check = Check {
    code: "sitemap-not-public",
    severity: Severity::Warning,
    explanation: "The sitemap is on localhost, a private address, a staging host or a stand-in such \
        as `yourdomain.com`, so it was not changed when the site went live. A sitemap on the file's \
        own host is never a finding.",
    example: "Sitemap: http://localhost:3000/sitemap.xml\n",
    mended: "Sitemap: https://example.com/sitemap.xml\n",
};

const REPEATED: Check = Check {
    code: "repeated-sitemap",
    severity: Severity::Info,
    explanation: "A `Sitemap` line is for every crawler wherever it stands, so once is enough.",
    example: "Sitemap: https://example.com/sitemap.xml\nSitemap: https://example.com/sitemap.xml\n",
    mended: "Sitemap: https://example.com/sitemap.xml\n",
};

const PRIVATE_ENDINGS: [&str; 7] =
    ["localhost", "local", "internal", "test", "lan", "invalid", "ddev.site"];
const STAGES: [&str; 9] =
    ["staging", "stage", "stg", "dev", "develop", "test", "uat", "preprod", "preview"];
const STAND_INS: [&str; 7] =
    ["yourdomain", "yoursite", "yourwebsite", "yourstore", "mydomain", "mysite", "mywebsite"];

#[derive(Default)]
pub struct SitemapCheck<'a> {
    /// The line on which each sitemap was first named.
    first_lines: HashMap<&'a [u8], u32>,
}

impl<'a> SitemapCheck<'a> {
    pub fn check(&mut self, report: &mut Report<'a>, line: &Line, span: Span) {
        let value = span.of(report.content);
        let origin = report.file.origin();
        let first = *self.first_lines.entry(value).or_insert(line.number);
        let first_segment = value.split(|&byte| byte == b'/').next().unwrap_or_default();
        let write_one = "Write one full URL, such as https://example.com/sitemap.xml.";
        if let Some(placeholder) = placeholder_in(value) {
            report.add(&INVALID_SITEMAP, line, span, || {
                let placeholder = excerpt(placeholder);
                note(format!("the placeholder '{placeholder}' was never filled in"), write_one)
            });
        } else if let Some(entity) = entity_in(report, line, span) {
            report_entity(report, line, entity);
        } else if let Some(mark @ (b',' | b';')) = value.last() {
            let marks =
                value.iter().rev().take_while(|&&byte| is_space(byte) || b",;".contains(&byte));
            let url = &value[..value.len() - marks.count()];
            report.add(&INVALID_SITEMAP, line, span, || {
                let message = format!("the last '{}' is read as part of the URL", *mark as char);
                note(message, "Remove it.").fix("remove the mark", span, url)
            });
        } else if is_absolute_url(value) {
            if first == line.number {
                return check_host(report, line, span);
            }
            report.add(&REPEATED, line, span, || {
                note(format!("this sitemap is already on line {first}"), "Remove the line.")
            });
        } else if value.is_empty()
            || first_segment.contains(&b':')
            || value.iter().any(|&byte| is_space(byte) || b"<\"{".contains(&byte))
        {
            report.add(&INVALID_SITEMAP, line, span, || {
                note(format!("'{}' is not a URL", excerpt(&redact(value))), write_one)
            });
        } else {
            report.add(&RELATIVE_SITEMAP, line, span, || relative_sitemap(value, span, origin));
        }
    }
}

fn check_host(report: &mut Report, line: &Line, span: Span) {
    let Ok(site) = Site::parse(span.of(report.content)) else { return };
    let host = site.origin.host_name();
    let own = report.file.origin();
    if own.is_some_and(|own| own.host_name() == host) {
        return;
    }
    // `example.com` is a mistake only on a live site. Examples are written with no site in mind,
    // and tried on a local server.
    let is_live = own.is_some_and(|own| {
        why_not_public(own.host_name(), false).is_none() && !own.host_name().contains("example.")
    });
    let Some(reason) = why_not_public(host, is_live) else { return };
    report.add(&NOT_PUBLIC, line, span, || {
        let message = format!("this sitemap is on {}, {reason}", excerpt(host.as_bytes()));
        let Some(own) = own else { return note(message, "Write the live site's own host.") };
        let url = [own.as_str().as_bytes(), &site.rest].concat();
        note(message, format!("Write '{}'.", excerpt(&url))).fix("use this site's host", span, url)
    });
}

/// A clause that says why the host is not a public site's, or `None` if it seems to be one.
fn why_not_public(host: &str, example_is_stand_in: bool) -> Option<&'static str> {
    const PRIVATE: &str = "which no crawler can reach";
    if let Ok(address) = host.trim_matches(['[', ']']).parse::<IpAddr>() {
        return is_private(address).then_some(PRIVATE);
    }
    let labels: Vec<_> = host.split('.').collect();
    let [subdomains @ .., name, _] = &labels[..] else { return Some(PRIVATE) };
    let ends_in = |ending: &&str| host.strip_suffix(ending).is_some_and(|rest| rest.ends_with('.'));
    if PRIVATE_ENDINGS.iter().any(ends_in) {
        return Some(PRIVATE);
    }
    if STAND_INS.contains(&&*name.replace('-', "")) || (example_is_stand_in && *name == "example") {
        return Some("which is a stand-in for a real name");
    }
    // In `test.co.uk` the first label is the site's name, and not a subdomain.
    let subdomains = match subdomains {
        [rest @ .., _] if ["co", "com", "org"].contains(name) => rest,
        _ => subdomains,
    };
    let mut words = subdomains.iter().flat_map(|label| label.split('-'));
    let is_stage = |word: &str| STAGES.contains(&word.trim_end_matches(char::is_numeric));
    words.any(is_stage).then_some("which looks like a staging host")
}

fn is_private(address: IpAddr) -> bool {
    let is_local = match address {
        IpAddr::V4(address) => address.is_private() || address.is_link_local(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_unicast_link_local(),
    };
    is_local || address.is_loopback() || address.is_unspecified()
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

pub fn check_blocked(report: &mut Report) {
    let file = report.file;
    let search = report.search.clone();
    let set = file.select(&GOOGLEBOT).set;
    let blocker = |url: &[u8]| {
        let path = file.path_of(url).ok().filter(|_| search.spend(1))?;
        search.winner(&set, &path).filter(|&id| !set.allows(Some(id)) && is_absolute_url(url))
    };
    if !file.values(Key::Sitemap).any(|url| blocker(url).is_some())
        || shut_out(&set, &search).is_some()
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
                format!("Add a longer Allow for it, next to line {}.", file.rules()[rule].line),
            )
            .costing(Audience::WebSearch, Extent::OtherUrls)
        });
    }
}
