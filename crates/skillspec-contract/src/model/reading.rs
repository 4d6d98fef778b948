//! The `read` field, which takes one reference or a list.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// References to prose: `FILE`, `FILE#heading` or `FILE#L10-L20`. See [`crate::prose::resolve`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading(pub Vec<String>);

impl Reading {
    /// The name by which the YAML reader knows to accept both forms.
    pub(crate) const NAME: &str = "Reading";
}

impl Deref for Reading {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.as_slice() {
            [only] => only.serialize(serializer),
            all => all.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Reading {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(Self::NAME, OneOrMany)
    }
}

struct OneOrMany;

impl<'de> Visitor<'de> for OneOrMany {
    type Value = Reading;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a reference to prose, or a list of them")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Reading, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Reading, E> {
        Ok(Reading::default())
    }

    fn visit_str<E: de::Error>(self, reference: &str) -> Result<Reading, E> {
        Ok(Reading(vec![reference.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Reading, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Reading)
    }
}

impl JsonSchema for Reading {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Self::NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array", "null"], "items": { "type": "string" } })
    }
}
