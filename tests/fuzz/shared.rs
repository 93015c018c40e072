//! What the fuzz targets share.

use robotsfile::robots::RobotsFile;
use robotsfile::target::Dialect;

/// The length picks the dialect, so that one input tries only one.
pub fn dialect(data: &[u8]) -> Dialect {
    if data.len().is_multiple_of(2) { Dialect::Google } else { Dialect::Rfc9309 }
}

/// Byte 1 parts an input.
pub fn parts<const N: usize>(data: &[u8]) -> [&[u8]; N] {
    let mut parts = data.splitn(N, |&byte| byte == 1);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// The pieces below a `User-agent` line, so that rules count from the first input on.
pub fn group(pieces: &[&[u8]], dialect: Dialect) -> RobotsFile {
    RobotsFile::parse(&[b"User-agent: *\n", &pieces.concat()[..]].concat(), dialect)
}
