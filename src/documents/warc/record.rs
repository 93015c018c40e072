//! Reads records from their plain bytes, and keeps the HTTP answers among them.

use std::io::{self, BufRead, Read};

use super::digest::Digest;
use super::head::{Head, RECORD_START, ResponseFields};
use super::http_message::{self, Message};
use super::window::Window;
use super::{Archive, Capture};
use crate::http::{Answer, Availability, FailureKind};

const MAX_HEAD: usize = 64 << 10;
/// Of a longer record only this much is looked at. It is more than any dialect reads.
const MAX_BLOCK: usize = 16 << 20;

impl Archive {
    pub(super) fn read_all_records(
        &mut self,
        window: &mut Window<impl Read>,
        limit: usize,
    ) -> io::Result<()> {
        while !skip_blank_lines(window)? {
            self.read_record(window, limit)?;
        }
        Ok(())
    }

    /// Reads one record, and says whether its head and length were sound. If they were not, it
    /// counts the damage and moves to what looks like the next record.
    pub(super) fn read_record(
        &mut self,
        window: &mut Window<impl Read>,
        limit: usize,
    ) -> io::Result<bool> {
        if self.read_sound_record(window, limit)? {
            return Ok(true);
        }
        self.damaged += 1;
        window.discard(1)?;
        window.skip_to(RECORD_START, u64::MAX)?;
        Ok(false)
    }

    fn read_sound_record(
        &mut self,
        window: &mut Window<impl Read>,
        limit: usize,
    ) -> io::Result<bool> {
        let held = window.fill_buf()?;
        let head = match Head::parse(&held[..held.len().min(MAX_HEAD)]) {
            Some(head) => Some(head),
            None => Head::parse(window.peek(MAX_HEAD)?),
        };
        let Some(head) = head else { return Ok(false) };
        let kept = head.block_length.min(MAX_BLOCK);
        let Some(rest) = window.peek(head.length + kept + 4)?.get(head.length..) else {
            return Ok(false);
        };
        let Some((block, after)) = rest.split_at_checked(kept) else { return Ok(false) };
        let is_whole = kept == head.block_length;
        let ends_as_stated = after.starts_with(b"\r\n\r\n")
            || after.starts_with(b"\n\n")
            || after.trim_ascii().is_empty();
        if is_whole && !ends_as_stated {
            return Ok(false);
        }
        if let Some(fields) = head.response {
            let capture = capture_of(fields, block, is_whole, limit);
            // Crawlers also store their DNS answers as responses, and those are no damage.
            let is_unreadable = capture.answer.status.is_none() && capture.url.starts_with("http");
            if is_unreadable && !capture.is_damaged() {
                self.damaged += 1;
            }
            self.captures.push(capture);
        }
        self.records += 1;
        window.discard(head.length.saturating_add(head.block_length))?;
        Ok(true)
    }
}

/// Returns whether the stream has ended.
pub(super) fn skip_blank_lines(window: &mut Window<impl Read>) -> io::Result<bool> {
    loop {
        let held = window.fill_buf()?;
        let blank = held.iter().take_while(|byte| b"\r\n".contains(byte)).count();
        if blank == 0 {
            return Ok(held.is_empty());
        }
        window.consume(blank);
    }
}

fn capture_of(fields: ResponseFields, block: &[u8], is_whole: bool, limit: usize) -> Capture {
    let message = if fields.is_revisit {
        Message::read_head(&fields.url, block)
    } else {
        Message::read(&fields.url, block, fields.is_truncated || !is_whole, limit)
    };
    let is_damaged = fields.is_garbled || (is_whole && !matches_digest(&fields, block, &message));
    let mut capture = Capture { url: fields.url, seen: fields.date, ..Capture::default() };
    if is_damaged {
        capture.answer = Answer::new(None, Some(FailureKind::Damaged.into()));
        return capture;
    }
    capture.answer = message.answer;
    capture.location = message.redirect;
    if capture.answer.availability() == Availability::Parsed {
        capture.digest = fields.payload_digest;
        if fields.is_revisit {
            capture.location = fields.refers_to_url;
            capture.original_seen = fields.refers_to_date;
        } else {
            capture.body = Some(message.body.into());
        }
    }
    capture
}

/// The block's digest covers the payload too, so with one there is no need of the other.
fn matches_digest(fields: &ResponseFields, block: &[u8], message: &Message) -> bool {
    if let Some(digest) = &fields.block_digest {
        // For a revisit, Wget writes the digest of no bytes.
        return digest.is_of(block) || (fields.is_revisit && digest.is_of(b""));
    }
    // The payload digest of these is that of a body which they do not hold.
    if fields.is_revisit || fields.is_truncated {
        return true;
    }
    let written = fields.payload_digest.as_deref().unwrap_or_default();
    let Some(digest) = Digest::parse(written.as_bytes()) else { return true };
    // Writers differ on whether the payload is the body as it came, with its chunks joined, or
    // decoded.
    http_message::any_form_of_body(block, |body| digest.is_of(body)) || digest.is_of(&message.body)
}
