//! The names that servers and CDNs give to the parts of a request.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use super::{Request, target_in};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    UserAgent,
    /// It has any query.
    Url,
    RequestLine,
    /// It may leave the query to another field.
    Path,
    /// It never has the query.
    Stem,
    Query,
    /// Only CloudFront has one, and it escapes what it logs.
    Edge,
    Host,
    Status,
    Timestamp,
    Date,
    Time,
}

impl Field {
    /// Case and punctuation do not count.
    pub fn named(name: &[u8]) -> Option<Field> {
        let (mut letters, mut length) = ([0; 32], 0);
        for byte in name {
            *letters.get_mut(length)? = byte | 0x20;
            length += usize::from(byte.is_ascii_alphabetic());
        }
        Some(match &letters[..length] {
            b"useragent"
            | b"ua"
            | b"agent"
            | b"httpuseragent"
            | b"csuseragent"
            | b"clientrequestuseragent"
            | b"requestuseragent"
            | b"requseragent"
            | b"useragentoriginal" => Field::UserAgent,
            b"url" | b"requesturl" | b"requesturi" | b"clientrequesturi" | b"urloriginal"
            | b"csuri" => Field::Url,
            b"request" | b"requestline" => Field::RequestLine,
            b"path" | b"uri" | b"requestpath" => Field::Path,
            b"urlpath" | b"reqpath" | b"clientrequestpath" | b"csuristem" => Field::Stem,
            b"xedgelocation" | b"xedgerequestid" | b"xedgeresulttype" => Field::Edge,
            b"query"
            | b"args"
            | b"querystring"
            | b"querystr"
            | b"urlquery"
            | b"csuriquery"
            | b"clientrequestquery" => Field::Query,
            b"host" | b"httphost" | b"vhost" | b"reqhost" | b"requesthost"
            | b"clientrequesthost" | b"xhostheader" => Field::Host,
            b"status"
            | b"statuscode"
            | b"scstatus"
            | b"responsestatus"
            | b"edgeresponsestatus"
            | b"downstreamstatus" => Field::Status,
            b"timestamp"
            | b"ts"
            | b"datetime"
            | b"timelocal"
            | b"timeiso"
            | b"reqtimesec"
            | b"edgestarttimestamp"
            | b"startutc" => Field::Timestamp,
            b"date" => Field::Date,
            b"time" => Field::Time,
            _ => return None,
        })
    }
}

/// The values of one record. Of two for one field, the first that is not empty counts.
#[derive(Default)]
pub struct Record<'a>([Option<Cow<'a, [u8]>>; Field::Time as usize + 1]);

impl<'a> Record<'a> {
    pub fn set(&mut self, field: Field, value: Cow<'a, [u8]>) {
        let value = if *value == *b"-" { Cow::default() } else { value };
        let slot = &mut self.0[field as usize];
        if slot.as_ref().is_none_or(|known| known.is_empty()) {
            *slot = Some(value);
        }
    }

    /// `None` unless it has a field for the user agent, and one for the target.
    pub fn into_request(self) -> Option<Request<'a>> {
        let [user_agent, url, line, path, stem, query, edge, host, status, timestamp, date, time] =
            self.0;
        let line = line.map(|line| match *line {
            [b'/', ..] => line,
            _ => target_in(&line).to_vec().into(),
        });
        let hides_query = [&url, &line, &path, &query].iter().all(|field| field.is_none());
        let mut target =
            [url, line, path, stem].into_iter().flatten().min_by_key(|one| one.is_empty())?;
        if let Some(query) = query.filter(|query| !query.is_empty() && !target.contains(&b'?')) {
            target = [&*target, query.strip_prefix(b"?").unwrap_or(&query)].join(&b'?').into();
        }
        if edge.is_some() && target.contains(&b'%') {
            target = percent_decode(&target).collect();
        }
        let time = timestamp.or(match (date, time) {
            (Some(date), Some(time)) if date.len() <= 10 => Some([date, time].join(&b' ').into()),
            (date, time) => date.or(time),
        });
        Some(Request {
            user_agent: user_agent?,
            target,
            host: host.unwrap_or_default(),
            status: status.unwrap_or_default(),
            hides_query,
            time: time.unwrap_or_default(),
        })
    }
}
