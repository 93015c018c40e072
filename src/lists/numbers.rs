//! Reads a column of numbers that people or spreadsheets have written.

use super::ListError;
use crate::syntax::excerpt;

const MARKS: [char; 2] = ['.', ','];

/// The decimal mark is the one under which every cell is a number. An empty cell is 0.
pub struct NumberReader {
    name: String,
    /// The decimal marks that fit every cell so far.
    marks: Vec<char>,
    /// The mark that usually goes with the list's separator.
    usual_mark: Option<char>,
}

impl NumberReader {
    pub fn new(name: &str, decimal: Option<char>, separator: Option<u8>) -> NumberReader {
        NumberReader {
            name: excerpt(name.as_bytes()),
            marks: decimal.map_or(MARKS.to_vec(), |mark| vec![mark]),
            usual_mark: match separator {
                Some(b',') => Some('.'),
                Some(b';') => Some(','),
                _ => None,
            },
        }
    }

    pub fn read<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Result<Vec<f64>, ListError> {
        if let Some(numbers) = cells.clone().map(whole_number).collect() {
            return Ok(numbers);
        }
        let reading = |&mark: &char| {
            Some((mark, cells.clone().map(|cell| number(cell, mark)).collect::<Option<Vec<_>>>()?))
        };
        let mut readings: Vec<_> = self.marks.iter().filter_map(reading).collect();
        if let [(_, one), (_, other)] = &readings[..]
            && let Some(doubtful) = one.iter().zip(other).position(|(one, other)| one != other)
        {
            // With commas between cells, "1,234" is a count and not a fraction.
            readings.retain(|(mark, numbers)| {
                Some(*mark) == self.usual_mark && numbers.iter().all(|number| number.fract() == 0.0)
            });
            if readings.is_empty() {
                let cell = excerpt(cells.clone().nth(doubtful).unwrap_or_default());
                return Err(ListError::new(
                    format!("'{cell}' in '{}' is ambiguous", self.name),
                    "name the decimal mark with --decimal, or in read_urls with decimal=",
                ));
            }
        }
        if readings.is_empty() {
            return Err(self.not_a_number(cells));
        }
        self.marks = readings.iter().map(|&(mark, _)| mark).collect();
        Ok(readings.swap_remove(0).1)
    }

    /// Names the first cell that is no number under the mark that fits best.
    fn not_a_number<'a>(&self, cells: impl Iterator<Item = &'a [u8]> + Clone) -> ListError {
        let unreadable =
            |mark: char| cells.clone().filter(move |cell| number(cell, mark).is_none());
        let best = self.marks.iter().copied().min_by_key(|&mark| unreadable(mark).count());
        let cell = excerpt(best.and_then(|mark| unreadable(mark).next()).unwrap_or_default());
        ListError::new(format!("'{cell}' in '{}' is not a number", self.name), "")
    }
}

/// The cell's value under either decimal mark.
pub fn any_number(cell: &[u8]) -> Option<f64> {
    MARKS.into_iter().find_map(|mark| number(cell, mark))
}

#[inline]
fn whole_number(cell: &[u8]) -> Option<f64> {
    const MOST_EXACT_DIGITS: usize = 15;
    let add =
        |sum: u64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0'));
    if cell.len() > MOST_EXACT_DIGITS {
        return None;
    }
    cell.iter().try_fold(0, add).map(|sum| sum as f64)
}

/// The other mark stands between thousands. Units and spaces are passed over.
fn number(cell: &[u8], point: char) -> Option<f64> {
    if let Some(number) = whole_number(cell) {
        return Some(number);
    }
    let text = str::from_utf8(cell)
        .ok()?
        .replace(|mark| "$€£¥%' \t\u{a0}\u{202f}\u{2019}".contains(mark), "");
    if matches!(&*text, "" | "-") {
        return Some(0.0);
    }
    let group = if point == '.' { ',' } else { '.' };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let is_number = is_whole_part(whole, group)
        && has_digits(fraction, 1..=usize::MAX)
        && has_digits(exponent, 1..=2);
    text.replace(group, "").replace(point, ".").parse().ok().filter(|_| is_number)
}

fn has_digits(text: &str, count: std::ops::RangeInclusive<usize>) -> bool {
    count.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// In India, the groups before the last have two digits.
fn is_whole_part(text: &str, group: char) -> bool {
    match text.split(group).collect::<Vec<_>>()[..] {
        [first, ref middle @ .., last] => {
            has_digits(first, 1..=3)
                && !first.starts_with('0')
                && middle.iter().all(|part| has_digits(part, 2..=3))
                && has_digits(last, 3..=3)
        }
        _ => has_digits(text, 0..=usize::MAX),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_spreadsheets_write_them() {
        for (cell, value) in [
            ("1,234.5", 1234.5),
            ("-.5", -0.5),
            ("12,34,567", 1234567.0),
            ("$ 1e3", 1000.0),
            ("-", 0.0),
        ] {
            assert_eq!(number(cell.as_bytes(), '.'), Some(value), "{cell}");
        }
        for cell in ["1,5", "0,123", "1.", "+", "e5", "1e999", "inf", "1-1"] {
            assert_eq!(number(cell.as_bytes(), '.'), None, "{cell}");
        }
    }
}
