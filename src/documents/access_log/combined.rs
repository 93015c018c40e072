//! The combined format of Apache and nginx, with or without the site's name before it and with
//! anything after it: `address - user [time] "request" status size "referrer" "user agent"`.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use super::{Request, target_in};

pub fn read(line: &[u8]) -> Option<Request<'_>> {
    let (head, rest) = line.split_at(memchr(b'"', line)?);
    let (visitor, time) = head.split_at(memchr::memrchr(b'[', head)?);
    let (request, rest) = quoted(rest)?;
    let (numbers, rest) = rest.split_at(memchr(b'"', rest)?);
    let status = numbers.trim_ascii_start().get(..3)?;
    let (user_agent, rest) = quoted(quoted(rest)?.1.trim_ascii_start())?;
    let time = &time[1..memchr(b']', time)?];
    // A lost line end leaves another request in the rest.
    let is_one = !rest.windows(3).any(|three| three == b"] \"");
    (is_one && status.iter().all(u8::is_ascii_digit)).then(|| Request {
        user_agent: unescaped(user_agent),
        target: unescaped(target_in(request)),
        host: site_in(visitor).into(),
        status: status.into(),
        hides_query: false,
        time: time.into(),
    })
}

/// It is the first of four words if the second is an address, and not a list of them.
fn site_in(visitor: &[u8]) -> &[u8] {
    let mut words = visitor.split(|&byte| byte == b' ');
    match (words.next(), words.next()) {
        (Some(site), Some(address)) if address != b"-" && !site.ends_with(b",") => {
            if words.filter(|word| !word.is_empty()).count() == 2 { site } else { b"" }
        }
        _ => b"",
    }
}

/// What is between the quotes at the start, and what follows them.
fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (text, mut end) = (text.strip_prefix(b"\"")?, 0);
    loop {
        end += memchr2(b'"', b'\\', text.get(end..)?)?;
        if text[end] == b'"' {
            return Some((&text[..end], &text[end + 1..]));
        }
        end += 2;
    }
}

/// Servers write `\xE9`, `\"` and `\\`.
fn unescaped(mut text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', text).is_none() {
        return text.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    let mut bytes = Vec::with_capacity(text.len());
    while !text.is_empty() {
        let (byte, length) = match *text {
            [b'\\', b'x', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => (high << 4 | low, 4),
                None => (b'\\', 1),
            },
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            _ => (text[0], 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_extra_fields_are_read() {
        let line = br#"a.example:443 ::1 - me [10/Oct/2026:13:55:36 -0700] "GET /\xC3\xA9 b HTTP/2.0" 200 5 "-" "a \"b\"" "192.0.2.1""#;
        let request = read(line).unwrap();
        assert_eq!((&*request.target, &*request.user_agent), ("/é b".as_bytes(), &b"a \"b\""[..]));
        assert_eq!((&*request.host, request.time()), (&b"a.example:443"[..], Some(1_791_665_736)));
    }

    #[test]
    fn a_line_must_be_whole_and_have_a_user_agent() {
        let line = br#"192.0.2.1, 192.0.2.2 - - [-] "-" 408 0 "-" "bot""#;
        assert!(
            read(line).is_some_and(|request| request.target.is_empty() && request.host.is_empty())
        );
        assert!((0..line.len()).all(|end| read(&line[..end]).is_none()));
    }
}
