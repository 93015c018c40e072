//! Compresses a version of a file against an earlier one, so that it costs only what is new in it.

use std::io::{self, Read, Write};

use zstd::stream::{read::Decoder, write::Encoder};

const LEVEL: i32 = 3;
/// The window must reach from the end of the largest body to the start of its base.
const WINDOW_LOG: u32 = 25;

/// With an empty `base`, the result stands alone.
pub fn pack(body: &[u8], base: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = Encoder::with_ref_prefix(Vec::new(), LEVEL, base)?;
    encoder.set_pledged_src_size(Some(body.len() as u64))?;
    encoder.window_log(WINDOW_LOG)?;
    encoder.long_distance_matching(!base.is_empty())?;
    encoder.write_all(body)?;
    encoder.finish()
}

/// `base` is the one that the body was packed with.
pub fn unpack(packed: &[u8], base: &[u8]) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    // Damage must not unpack without end.
    Decoder::with_ref_prefix(packed, base)?.take(1 << WINDOW_LOG).read_to_end(&mut body)?;
    Ok(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_edit_of_a_large_file_packs_small_and_comes_back_whole() {
        let rule = |number: u64| format!("Disallow: /{:x}\n", number.wrapping_pow(7));
        let base: String = (0..100_000).map(rule).collect();
        let body = format!("# Tuesday\n{base}");
        let packed = pack(body.as_bytes(), base.as_bytes()).unwrap();
        assert!(packed.len() < 1_000, "{}", packed.len());
        assert_eq!(unpack(&packed, base.as_bytes()).unwrap(), body.as_bytes());
        assert_eq!(unpack(&pack(b"", b"").unwrap(), b"").unwrap(), b"");
        assert!(unpack(b"#", b"").is_err());
    }
}
