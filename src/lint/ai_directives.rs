//! Directives about AI training that Google takes for ordinary rules.

use super::finding::note;
use super::groups::GOOGLEBOT;
use super::report::Report;
use super::{Check, Severity};
use crate::syntax::{Key, Line, Record, excerpt};

pub const CHECKS: &[&Check] = &[&AI_TRAINING];

const AI_TRAINING: Check = Check {
    code: "ai-training-directive",
    severity: Severity::Error,
    explanation: "`DisallowAITraining` and `AllowAITraining` come from a draft that has expired. \
        Google matches keys by their start, so it reads them as `Disallow` and `Allow`, while most \
        other parsers ignore them. The line then keeps pages out of search, and keeps no AI crawler \
        out. It is a warning for `AllowAITraining`, for an empty value, and in a group that \
        Googlebot does not obey.",
    example: "User-agent: *\nDisallow: /cart/\nDisallowAITraining: /articles/\n",
    mended: "User-agent: *\nDisallow: /cart/\nContent-Signal: /articles/ ai-train=no\n",
};

pub fn report(report: &mut Report, line: &Line, record: Record) {
    let content = report.content;
    let value = record.value.of(content);
    let is_refusal = record.key == Key::Disallow;
    let file = report.file;
    let group = report.agents_above(line).last().map(|agent| agent.group);
    let is_for_google = group.is_some_and(|group| file.groups_for(&GOOGLEBOT).contains(&group));
    let blocks_google = is_refusal && !value.is_empty() && is_for_google;
    let is_only_rule = group.is_some_and(|group| {
        let mut rules = file.groups()[group as usize].rules.clone();
        rules.all(|id| file.rules()[id].line == line.number)
    });
    let severity = if blocks_google { Severity::Error } else { Severity::Warning };
    report.add_as(&AI_TRAINING, severity, Some((line, record.key_span)), || {
        let written = excerpt(record.key_span.of(content));
        let name = record.key.name();
        let effect = if blocks_google { ", so these URLs are blocked for search" } else { "" };
        let message = format!(
            "Google reads '{written}' as '{name}'{effect}, while most other parsers ignore the line"
        );
        let path = if matches!(value, [] | [b'/']) { String::new() } else { excerpt(value) + " " };
        let answer = if is_refusal && !value.is_empty() { "no" } else { "yes" };
        let mut help = format!("Write 'Content-Signal: {path}ai-train={answer}' in its place");
        if is_only_rule {
            help += ", and an empty 'Disallow:' to end the group";
        }
        if answer == "no" {
            help += ". To keep training crawlers out, run 'robotsfile block FILE -a ai-training'";
        }
        note(message, help + ".")
    });
}
