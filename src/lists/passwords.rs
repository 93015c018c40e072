//! Takes passwords out of a list's rows, since those are written back to the user.

use crate::syntax::without_credentials;
use crate::target::redact;

pub fn without_passwords(cells: &[&[u8]], url_column: usize) -> Vec<Vec<u8>> {
    let mut cells: Vec<_> = cells.iter().map(|cell| cell.to_vec()).collect();
    for at in 1..cells.len() {
        if let Some((start, end)) = split_password(&cells[at - 1], &cells[at]) {
            cells[at - 1].truncate(start);
            cells[at].drain(..end);
        }
    }
    let clean = |(at, cell): (usize, &Vec<u8>)| {
        if at == url_column {
            redact(cell).into_owned()
        } else {
            without_credentials(cell).into_owned()
        }
    };
    cells.iter().enumerate().map(clean).collect()
}

/// A password with the list's separator in it is spread over two cells. This gives where it starts
/// in the one, and where it ends in the next.
fn split_password(cell: &[u8], next: &[u8]) -> Option<(usize, usize)> {
    let ends_host = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'/';
    let start = memchr::memmem::rfind(cell, b"://")? + "://".len();
    let credentials = &cell[start..];
    let password = &credentials[memchr::memchr(b':', credentials)? + 1..];
    // Digits alone are the port of a host.
    if credentials.iter().any(|byte| ends_host(byte) || b"@[".contains(byte))
        || password.iter().all(u8::is_ascii_digit)
    {
        return None;
    }
    let authority = next.split(ends_host).next()?;
    Some((start, memchr::memrchr(b'@', authority)? + 1))
}
