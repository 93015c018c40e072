//! The block that Cloudflare puts above a site's own file, and writes anew whenever it likes.

use std::ops::Range;

use memchr::memmem;

use super::Lines;

/// The numbers of the block's lines, with the comments that open and close it.
pub fn managed_lines(content: &[u8]) -> Range<u32> {
    let line_of = |mark: &str| {
        let offset = memmem::find(content, mark.as_bytes())?;
        Lines::new(content).find(|line| line.whole.end > offset).map(|line| line.number)
    };
    let Some(first) = line_of("# BEGIN Cloudflare Managed") else { return 0..0 };
    first..line_of("# END Cloudflare Managed").unwrap_or(first) + 1
}
