//! What templates, routers and web pages leave behind in a rule.

use super::finding::note;
use super::report::Report;
use super::{Check, Severity};
use crate::syntax::{
    Key, Line, Record, Span, contains, excerpt, is_space, starts_with_ignore_case, trim,
};

pub const CHECKS: &[&Check] = &[&PLACEHOLDER, &ROUTE, &ENTITY, &TAG];

const PLACEHOLDER: Check = Check {
    code: "placeholder-in-rule",
    severity: Severity::Error,
    explanation: "The template that makes the file was served as it is, so the rule names a \
        variable and not the path that the variable stands for.",
    example: "User-agent: *\nDisallow: /{{ private }}/\n",
    mended: "User-agent: *\nDisallow: /drafts/\n",
};

const ROUTE: Check = Check {
    code: "route-template",
    severity: Severity::Warning,
    explanation: "`[id]`, `:id`, `{id}` and `<id>` stand for any text in a web framework's routes, \
        but a crawler takes them letter for letter. Here `*` stands for any text.",
    example: "User-agent: *\nDisallow: /users/[id]/edit\n",
    mended: "User-agent: *\nDisallow: /users/*/edit\n",
};

const ENTITY: Check = Check {
    code: "html-entity",
    severity: Severity::Warning,
    explanation: "The file was escaped as if it were HTML, but crawlers do not decode `&amp;`. It \
        is an error where the entity has a `#`, which also cuts the line short. A rule whose plain \
        twin is in the file is taken to be meant for broken links.",
    example: "User-agent: *\nDisallow: /*?sort&#x3D;\n",
    mended: "User-agent: *\nDisallow: /*?sort=\n",
};

const TAG: Check = Check {
    code: "html-tag",
    severity: Severity::Warning,
    explanation: "An editor for web pages has left a tag on the line, and crawlers take it for a \
        part of the path.",
    example: "User-agent: *\nDisallow: /cart/<br>\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const NAMED_ENTITIES: [(&str, char); 9] = [
    ("amp", '&'),
    ("quot", '"'),
    ("apos", '\''),
    ("lt", '<'),
    ("gt", '>'),
    ("equals", '='),
    ("quest", '?'),
    ("sol", '/'),
    ("ast", '*'),
];

/// Returns whether the rule is free of these faults.
pub fn check(report: &mut Report, line: &Line, record: Record) -> bool {
    let (span, rule) = (record.value, record.value.of(report.content));
    if !rule.iter().any(|byte| b"{[<:&%$".contains(byte)) {
        return true;
    }
    // `/*{{*}}` is aimed at the links that a broken template makes.
    if let Some(placeholder) = placeholder_in(rule).filter(|_| !rule.starts_with(b"/*")) {
        report.add(&PLACEHOLDER, line, span, || {
            let message = format!("the placeholder '{}' was never filled in", excerpt(placeholder));
            note(message, "Write the real path, or have the template rendered.")
        });
    } else if let Some(start) = tag_in(rule).filter(|_| !rule.starts_with(b"/*<")) {
        let (path, tags) = rule.split_at(start);
        let at = Span { start: span.start + start, ..span };
        report.add(&TAG, line, at, || {
            let message = format!("'{}' is read as part of the path", excerpt(tags));
            let note = note(message, "Remove the HTML, and give each rule its own line.");
            let mut pieces = tags.split_inclusive(|&byte| byte == b'>');
            match pieces.all(|piece| piece.starts_with(b"<") && piece.ends_with(b">")) {
                true => note.fix("remove the HTML", span, trim(path)),
                false => note,
            }
        });
    } else if let Some(entity) = entity_in(report, line, span) {
        report_entity(report, line, entity);
    } else if let Some((parameter, meant)) = route_parameter(rule) {
        report.add(&ROUTE, line, span, || {
            let (parameter, text) = (excerpt(parameter), excerpt(&meant));
            let message =
                format!("'{parameter}' is not a wildcard, and must be in the URL as written");
            if meant.iter().all(|byte| b"/*$".contains(byte)) {
                return note(message, "Name the paths. A '*' here would cover most of the site.");
            }
            if record.key == Key::Allow {
                return note(
                    message,
                    format!("Write '{text}', if all that it matches is to be open."),
                );
            }
            note(message, format!("Write '{text}'.")).fix(format!("write '{text}'"), span, meant)
        });
    } else {
        return true;
    }
    false
}

/// The first variable of a template language.
pub fn placeholder_in(value: &[u8]) -> Option<&[u8]> {
    let marks = [("{{", "}}"), ("${", "}"), ("{%", "%}"), ("<%", "%>"), ("<?", "?>"), ("%%", "%%")];
    let bracketed = marks.into_iter().find_map(|(opener, closer)| {
        let start = memchr::memmem::find(value, opener.as_bytes())?;
        let inside = memchr::memmem::find(&value[start + 2..], closer.as_bytes())?;
        let placeholder = &value[start..start + 2 + inside + closer.len()];
        placeholder.iter().any(u8::is_ascii_alphabetic).then_some(placeholder)
    });
    // As in `%PUBLIC_URL%`, which must not start as an escape does.
    bracketed.or_else(|| {
        let signs = || memchr::memchr_iter(b'%', value);
        let mut pairs = signs().zip(signs().skip(1)).map(|(start, end)| &value[start..=end]);
        pairs.find(|marked| {
            let name = &marked[1..marked.len() - 1];
            name.len() > 3
                && name.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_')
                && !name[..2].iter().all(u8::is_ascii_hexdigit)
        })
    })
}

/// Where the first line break or closing tag starts.
fn tag_in(rule: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'<', rule).find(|&at| match &rule[at + 1..] {
        [b'/', name, ..] => name.is_ascii_alphabetic(),
        rest => ["br>", "br/", "br "].iter().any(|tag| starts_with_ignore_case(rest, tag)),
    })
}

/// The first parameter in the path, and the rule with a `*` for each.
fn route_parameter(rule: &[u8]) -> Option<(&[u8], Vec<u8>)> {
    let end = rule.iter().position(|&byte| byte == b'?').unwrap_or(rule.len());
    let (path, query) = rule.split_at(end - usize::from(rule[..end].ends_with(b"$")));
    let segments = || path.split(|&byte| byte == b'/');
    let first = segments().find(|segment| is_parameter(segment))?;
    // On its own, `/:preview/` is a path that some sites really have.
    if first[0] == b':' && segments().filter(|segment| !matches!(segment, [] | [b'*'])).count() == 1
    {
        return None;
    }
    let starred: Vec<_> =
        segments().map(|segment| if is_parameter(segment) { b"*" } else { segment }).collect();
    Some((first, [&starred.join(&b'/'), query].concat()))
}

fn is_parameter(segment: &[u8]) -> bool {
    let name = match segment {
        [b'[', b'[', name @ .., b']', b']'] | [b'[', name @ .., b']'] => {
            name.strip_prefix(b"...").unwrap_or(name)
        }
        [b'{', name @ .., b'}'] | [b'<', name @ .., b'>'] => name,
        [b':', name @ .., b'*' | b'+'] | [b':', name @ ..] if !name.contains(&b':') => name,
        _ => return false,
    };
    // `[a-z]` is a regular expression's.
    name.first().is_some_and(u8::is_ascii_alphabetic)
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-:".contains(byte))
        && name.get(1) != Some(&b'-')
}

pub struct Entity {
    /// The value as it was meant, which may run on into what is read as a comment.
    span: Span,
    decoded: Vec<u8>,
    cuts_line: bool,
}

pub fn entity_in(report: &Report, line: &Line, value: Span) -> Option<Entity> {
    let content = report.content;
    let cuts_line = content[..value.end].ends_with(b"&") && content[value.end..].starts_with(b"#");
    let rest = content[value.end..line.whole.end].iter().take_while(|&&byte| !is_space(byte));
    let span = Span { end: value.end + rest.count() * usize::from(cuts_line), ..value };
    let mut pieces = span.of(content).split(|&byte| byte == b'&');
    let mut decoded = pieces.next()?.to_vec();
    for piece in pieces {
        let name = memchr::memchr(b';', piece).and_then(|end| str::from_utf8(&piece[..end]).ok());
        match name.and_then(|name| Some((name, character_named(name)?))) {
            Some((name, character)) => {
                decoded.extend(character.to_string().bytes());
                decoded.extend(&piece[name.len() + 1..]);
            }
            None => decoded.extend([b"&", piece].concat()),
        }
    }
    let has_twin = || {
        report.search.spend(content.len() / 16)
            && [b"\n", b"\r"]
                .iter()
                .any(|end| memchr::memmem::find(content, &[&decoded[..], *end].concat()).is_some())
    };
    let is_meant = || contains(span.of(content), "*&amp;") || has_twin();
    (decoded != span.of(content) && (cuts_line || !is_meant())).then(|| Entity {
        span,
        decoded: decoded.clone(),
        cuts_line,
    })
}

fn character_named(name: &str) -> Option<char> {
    let code = match name.as_bytes() {
        [b'#', b'x' | b'X', ..] => u32::from_str_radix(&name[2..], 16).ok()?,
        [b'#', ..] => name[1..].parse().ok()?,
        _ => return NAMED_ENTITIES.iter().find(|(known, _)| *known == name).map(|found| found.1),
    };
    char::from_u32(code).filter(|character| !character.is_control() && *character != '#')
}

pub fn report_entity(report: &mut Report, line: &Line, entity: Entity) {
    let (severity, effect) = match entity.cuts_line {
        true => (Severity::Error, "and its '#' cuts the line short"),
        false => (Severity::Warning, "so it must be in the URL as written"),
    };
    report.add_as(&ENTITY, severity, Some((line, entity.span)), || {
        let (message, text) =
            (format!("crawlers do not decode an HTML entity, {effect}"), excerpt(&entity.decoded));
        note(message, format!("Write '{text}'.")).fix("decode it", entity.span, entity.decoded)
    });
}
