//! A JSON object on each line. A field may be nested, as in `request.headers.User-Agent[0]`.

use std::borrow::Cow;
use std::fmt;

use serde_core::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Request;
use super::fields::{Field, Record};

/// Objects whose `url`, `host` or `status` are not the request's.
const OTHER_SUBJECTS: [&str; 8] =
    ["referer", "referrer", "upstream", "backend", "resp_headers", "log", "agent", "host"];

pub fn read(line: &[u8]) -> Option<Request<'_>> {
    let mut parser = serde_json::Deserializer::from_str(str::from_utf8(line).ok()?);
    let mut record = Record::default();
    Value { field: None, opens: true, record: &mut record }.deserialize(&mut parser).ok()?;
    parser.end().ok()?;
    record.into_request()
}

/// Puts a value in the record if it is a `field`, and looks into an object if it `opens`.
struct Value<'a, 'de> {
    field: Option<Field>,
    opens: bool,
    record: &'a mut Record<'de>,
}

impl<'de> Value<'_, 'de> {
    fn keep<E>(self, value: impl FnOnce() -> Cow<'de, [u8]>) -> Result<(), E> {
        if let Some(field) = self.field {
            self.record.set(field, value());
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_, 'de> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<(), E> {
        self.keep(|| text.as_bytes().into())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.keep(|| text.as_bytes().to_vec().into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.keep(|| number.to_string().into_bytes().into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.keep(|| (number as u64).to_string().into_bytes().into())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.keep(Cow::default)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (field, record) = (self.field, self.record);
        while items.next_element_seed(Value { field, opens: false, record })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key_seed(Key)? {
            if !self.opens {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            let field = if key == "original" { self.field } else { Field::named(key.as_bytes()) };
            let opens = !OTHER_SUBJECTS.contains(&&*key);
            entries.next_value_seed(Value { field, opens, record: self.record })?;
            if key == "headers" {
                // A request that had no such header has no such field.
                self.record.set(Field::UserAgent, Cow::default());
            }
        }
        Ok(())
    }
}

/// A key that is copied only if it has escapes.
struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key {
    type Value = Cow<'de, str>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }
}
