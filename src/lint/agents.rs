//! `User-agent` lines that do not name whom they were meant to.

use foldhash::HashSet;

use super::finding::{listed, note};
use super::report::Report;
use super::{Check, Severity};
use crate::analysis::Treatment;
use crate::crawlers::{Agent, Crawler, Via, brand, find, letters, major_crawlers};
use crate::syntax::{AgentValue, Line, Span, excerpt, is_space, slips, trim};

pub const CHECKS: &[&Check] =
    &[&EMPTY, &NAME_CUT, &MISSPELLED, &NO_SUCH_CRAWLER, &RETIRED, &IGNORES_ROBOTS];

const EMPTY: Check = Check {
    code: "empty-user-agent",
    severity: Severity::Warning,
    explanation: "A `User-agent` line with no name applies to no crawler. It does not mean all.",
    example: "User-agent:\nDisallow: /cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const NAME_CUT: Check = Check {
    code: "agent-name-cut",
    severity: Severity::Warning,
    explanation: "Google reads a name up to the first character that is not a letter, `-` or `_`. So \
        `Googlebot Images` names Googlebot itself, a list names only its first crawler, and a whole \
        browser-style header or a name with a leading wildcard names none.",
    example: "User-agent: GPTBot, CCBot\nDisallow: /\n",
    mended: "User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n",
};

const MISSPELLED: Check = Check {
    code: "misspelled-agent",
    severity: Severity::Warning,
    explanation: "The name is a slip of the keyboard away from that of a known crawler, which will \
        not find the group.",
    example: "User-agent: Goglebot\nDisallow: /cart/\n",
    mended: "User-agent: Googlebot\nDisallow: /cart/\n",
};

const NO_SUCH_CRAWLER: Check = Check {
    code: "no-such-crawler",
    severity: Severity::Warning,
    explanation: "The name is that of a company or product, and none of its crawlers answers to it. \
        It is info if they get the same rules all the same.",
    example: "User-agent: OpenAI\nDisallow: /\n",
    mended: "User-agent: GPTBot\nUser-agent: OAI-SearchBot\nDisallow: /\n",
};

const RETIRED: Check = Check {
    code: "retired-agent",
    severity: Severity::Warning,
    explanation: "The crawler has another name now, which the file does not have, so the rules that \
        were meant for it are not the ones that it gets.",
    example: "User-agent: anthropic-ai\nDisallow: /\n",
    mended: "User-agent: anthropic-ai\nUser-agent: ClaudeBot\nDisallow: /\n",
};

const IGNORES_ROBOTS: Check = Check {
    code: "agent-ignores-robots",
    severity: Severity::Info,
    explanation: "The crawler's operator says that it may not obey robots.txt, usually because it \
        fetches on a person's request.",
    example: "User-agent: Perplexity-User\nDisallow: /\n",
    mended: "User-agent: PerplexityBot\nDisallow: /\n",
};

/// Real crawlers that are not in the catalogue, with names close to one that is.
const LOOKALIKES: [&str; 6] =
    ["roverbot", "iccrawler", "blingbot", "pingbot", "googlebot-ia", "petalsbot"];

pub fn check(report: &mut Report, line: &Line, span: Span) {
    let value = AgentValue(span.of(report.content));
    if value.0.is_empty() {
        report.add(&EMPTY, line, line.text, || {
            note(
                "this line names no crawler",
                "Write 'User-agent: *' for all crawlers, or give a name.",
            )
        });
    } else if ["all", "any", "everyone"]
        .iter()
        .any(|word| value.0.eq_ignore_ascii_case(word.as_bytes()))
    {
        report.add(&NO_SUCH_CRAWLER, line, span, || {
            let message = format!("no crawler answers to '{}'", excerpt(value.0));
            note(message, "If the rules are for every crawler, search too, write '*'.")
        });
    } else if let Some(crawler) = find(value.whole()).filter(|_| !value.0.contains(&b',')) {
        if let Some(habit) = crawler.disobedience() {
            report.add(&IGNORES_ROBOTS, line, span, || {
                note(
                    format!("{} {habit}", crawler.name),
                    "To keep it out, refuse it at the server.",
                )
            });
        }
    } else if value.0 != b"*"
        && !report_cut(report, line, span)
        && brand(value.whole()).is_none()
        && let Some(crawler) = nearest(value.whole())
    {
        report.add(&MISSPELLED, line, span, || {
            let message = format!("'{}' does not name {}", excerpt(value.0), crawler.name);
            let advice = format!("write '{}'", crawler.name);
            note(message, format!("If that crawler is meant, {advice}.")).fix(
                advice,
                span,
                crawler.name,
            )
        });
    }
}

/// Names whose rules do not reach the crawlers that they stand for.
pub fn check_names(report: &mut Report) {
    let (file, search, mut seen) = (report.file, report.search.clone(), HashSet::default());
    for agent_line in file.agent_lines() {
        let name = file.agent_value(agent_line).whole();
        let successor = find(name).and_then(|crawler| crawler.successor.as_ref());
        let Some(meant) = successor.map(std::slice::from_ref).or_else(|| brand(name)) else {
            continue;
        };
        let Ok(written) = Agent::parse(name) else { continue };
        if !seen.insert(name.to_ascii_lowercase()) {
            continue;
        }
        let intended = file.select(&written).set;
        let is_named = |name: &&str| {
            file.select(&Agent::named(name)).alias.is_some_and(|alias| alias.via == Via::Own)
        };
        let fares_otherwise = |name: &&str| {
            Treatment::of(&file.select(&Agent::named(name)).set, &intended, &search)
                != Some(Treatment::Same)
        };
        let is_missed = !meant.iter().any(is_named) && meant.iter().any(fares_otherwise);
        let (line, newline) = (report.line(agent_line.line), report.newline());
        let (written, names) = (excerpt(name), listed(meant));
        let (check, message) = match successor {
            Some(_) if !is_missed => continue,
            Some(_) => {
                (&RETIRED, format!("'{written}' is retired, and {names} does not get its rules"))
            }
            None => (&NO_SUCH_CRAWLER, format!("no crawler answers to '{written}'")),
        };
        let severity = if is_missed { Severity::Warning } else { Severity::Info };
        report.add_as(check, severity, Some((&line, line.text)), || {
            if !is_missed {
                return note(
                    message,
                    format!(
                        "The file already covers {}, so this line can go.",
                        meant.iter().copied().find(is_named).unwrap_or(meant[0])
                    ),
                );
            }
            let lines = meant.iter().flat_map(|name| [newline, b"User-agent: ", name.as_bytes()]);
            let end = Span { start: line.whole.end, end: line.whole.end };
            let aside = match name.eq_ignore_ascii_case(b"google") {
                true => "For Google's AI alone, write Google-Extended. For its search, name",
                false => "Name",
            };
            note(message, format!("{aside} {names} here.")).fix(
                format!("add {names}"),
                end,
                lines.collect::<Vec<_>>().concat(),
            )
        });
    }
}

/// Returns whether Google reads only a part of the name.
fn report_cut(report: &mut Report, line: &Line, span: Span) -> bool {
    let value = AgentValue(span.of(report.content));
    let is_header = value.0.contains(&b'(');
    let list: Vec<_> =
        value.0.split(|&byte| byte == b',').map(trim).filter(|name| !name.is_empty()).collect();
    let words: Vec<_> =
        value.0.split(|&byte| is_space(byte)).filter(|word| !word.is_empty()).collect();
    let in_header = || {
        Agent::parse(value.0).ok()?.crawler.filter(|_| is_header && find(value.token()).is_none())
    };
    let is_name =
        |name: &&[u8]| name.first().is_some_and(u8::is_ascii_alphabetic) && !name.contains(&b' ');
    let meant: Vec<&[u8]> = if let Some(crawler) = in_header() {
        vec![crawler.name.as_bytes()]
    } else if list.len() > 1 && !is_header && list.iter().all(|name| is_name(name) || name == b"*")
    {
        list
    } else if words.len() > 1 && words.iter().all(|word| find(word).is_some()) {
        words
    } else if let [first, name] = words[..]
        && let Some(crawler) = find(AgentValue(name).whole())
        && (brand(first).is_some() || first.eq_ignore_ascii_case(crawler.operator.as_bytes()))
    {
        vec![crawler.name.as_bytes()]
    } else if value.0.contains(&b'*') && value.0.iter().all(|byte| b"\"'*.".contains(byte)) {
        vec![b"*"]
    } else if value.0.starts_with(b"*")
        || (find(value.token()).is_some_and(|known| !known.is_minor)
            && value.whole().contains(&b' '))
    {
        nearest(value.whole()).map(|crawler| crawler.name.as_bytes()).into_iter().collect()
    } else {
        return false;
    };
    let newline = report.newline();
    report.add(&NAME_CUT, line, span, || {
        let reading = match value.token() {
            _ if value.is_global() => "'*'".to_owned(),
            [] => "no name at all".to_owned(),
            token => format!("'{}'", excerpt(token)),
        };
        let message = format!("Google reads '{}' as {reading}", excerpt(value.0));
        let help = match meant[..] {
            [name] => format!("Write '{}'.", excerpt(name)),
            _ => "Write one crawler's bare name, or '*', on each User-agent line.".into(),
        };
        let note = note(message, help);
        match meant.join(&[newline, b"User-agent: "].concat()[..]) {
            names if names.is_empty() => note,
            names => note.fix("write one bare name on a line", span, names),
        }
    });
    true
}

/// The known crawler whose name differs only in its separators, or by one slip.
fn nearest(written: &[u8]) -> Option<&'static Crawler> {
    if LOOKALIKES.iter().any(|name| written.eq_ignore_ascii_case(name.as_bytes())) {
        return None;
    }
    let name = letters(written);
    let alike = major_crawlers().filter(|crawler| {
        crawler.name.len().abs_diff(name.len()) <= 3
            && name.first().is_some_and(|first| first.eq_ignore_ascii_case(&crawler.name.as_bytes()[0]))
            // Google finds the group all the same.
            && (written.contains(&b' ') || !AgentValue(written).token().eq_ignore_ascii_case(crawler.name.as_bytes()))
    });
    let edits = |crawler: &'static Crawler| {
        // Short names are too close to one another for a slip to be told from another crawler.
        let most = usize::from(name.len().max(crawler.name.len()) >= 7);
        Some((slips(&name, &letters(crawler.name.as_bytes()), most)?, crawler))
    };
    alike.filter_map(edits).min_by_key(|&(edits, _)| edits).map(|(_, crawler)| crawler)
}
