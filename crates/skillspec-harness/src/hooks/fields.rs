//! The top-level fields of a JSON object, decoded only on demand.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Default)]
pub(crate) struct Fields<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Fields<'a> {
    /// Reads fields up to the first syntax error, and returns both. A truncated payload can thus
    /// still tell which session it is from.
    pub(crate) fn salvage(json: &'a str) -> (Self, Option<serde_json::Error>) {
        let mut fields = Self::default();
        let mut reader = serde_json::Deserializer::from_str(json);
        let fault = reader.deserialize_map(&mut fields).and_then(|()| reader.end()).err();
        (fields, fault)
    }

    /// The first of `keys`, separated by spaces, that is present and not null.
    pub(crate) fn raw(&self, keys: &str) -> Option<&'a str> {
        keys.split(' ').find_map(|key| {
            let (_, value) = self.0.iter().rfind(|(name, _)| name.0 == key)?;
            Some(value.get()).filter(|json| *json != "null")
        })
    }

    pub(crate) fn get<T: Deserialize<'a>>(&self, keys: &str) -> Option<T> {
        keys.split(' ').find_map(|key| serde_json::from_str(self.raw(key)?).ok())
    }

    /// The first of `keys` that holds a string other than the empty one.
    pub(crate) fn text(&self, keys: &str) -> Option<String> {
        keys.split(' ').find_map(|key| self.get::<String>(key).filter(|text| !text.is_empty()))
    }

    /// Whether `key` holds exactly the string `word`, which must need no escapes.
    pub(crate) fn is(&self, key: &str, word: &str) -> bool {
        self.raw(key).and_then(|json| json.strip_prefix('"')?.strip_suffix('"')) == Some(word)
    }

    /// The strings under each of `keys`, which may hold one or a list of them.
    pub(crate) fn texts(&self, keys: &str) -> Vec<String> {
        let one = |key| self.text(key).map(|text| vec![text]).or_else(|| self.get(key));
        keys.split(' ').filter_map(one).flatten().collect()
    }

    /// The fields of each object in the list under `keys`.
    pub(crate) fn objects(&self, keys: &str) -> Vec<Fields<'a>> {
        // The first way reads the text once, and the second also takes a list with other items.
        self.get(keys).unwrap_or_else(|| {
            let items: Vec<&RawValue> = self.get(keys).unwrap_or_default();
            items.into_iter().map(|item| Self::salvage(item.get()).0).collect()
        })
    }

    /// The fields of the object under `keys`; none if it is anything else.
    pub(crate) fn object(&self, keys: &str) -> Fields<'a> {
        self.raw(keys).map(|json| Self::salvage(json).0).unwrap_or_default()
    }
}

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(reader: D) -> Result<Self, D::Error> {
        let mut fields = Self::default();
        reader.deserialize_map(&mut fields).map(|()| fields)
    }
}

impl<'a> Visitor<'a> for &mut Fields<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(())
    }
}
