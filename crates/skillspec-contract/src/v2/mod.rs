//! `skillspec/v2`: the fields that it adds to v1, its parameters and its built-in tools.
//!
//! The model's types are closed, so the added fields cannot join them. They are read into
//! [`Additions`] and kept in the [`Spec`] itself, under one reserved key of its `metadata`. Whatever
//! takes, copies or stores a `Spec` thus has all of the contract. [`Spec::to_json`] puts the fields
//! back where their author wrote them.

mod fields;
pub mod params;
pub(crate) mod std_tools;

use std::collections::HashMap;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub(crate) use self::fields::added_to;
pub use self::fields::{Additions, Exceptions, Quote, RequirementAdditions, ToolAdditions};
use crate::Spec;

/// The value of `schema`, and the key of `metadata` that holds the additions.
pub(crate) const VERSION: &str = "skillspec/v2";

/// The `to_phase` of a jump that finishes the route early.
pub const END: &str = "end";

impl Spec {
    /// The value of the contract's `schema` field. The field [`Self::schema`] says `V1` for a v2
    /// contract too, and [`Self::to_json`] shows what v2 adds.
    pub fn version(&self) -> &'static str {
        if self.is_v2() { VERSION } else { self.schema.as_str() }
    }

    /// Whether this is a `skillspec/v2` contract.
    #[doc(hidden)]
    pub fn is_v2(&self) -> bool {
        self.metadata.contains_key(VERSION)
    }

    /// The fields of v2. They are all empty for an older contract.
    #[doc(hidden)]
    pub fn additions(&self) -> Additions {
        let stored = self.metadata.get(VERSION);
        stored.and_then(|json| Additions::deserialize(json).ok()).unwrap_or_default()
    }

    /// Makes this a v2 contract with these additions.
    pub(crate) fn set_additions(&mut self, additions: &Additions) {
        self.metadata.insert(VERSION.to_owned(), json!(additions));
    }
}

/// The quote for `name` in a [`Spec`] that was serialised as JSON.
#[doc(hidden)]
pub fn stored_quote(json: &[u8], name: &str) -> Option<Quote> {
    #[derive(Deserialize)]
    struct Stored<'a> {
        #[serde(borrow)]
        metadata: Metadata<'a>,
    }
    #[derive(Deserialize)]
    struct Metadata<'a> {
        #[serde(borrow, rename = "skillspec/v2")]
        additions: Quotes<'a>,
    }
    #[derive(Deserialize)]
    struct Quotes<'a> {
        #[serde(borrow)]
        quotes: HashMap<String, &'a RawValue>,
    }
    let stored: Stored = serde_json::from_slice(json).ok()?;
    serde_json::from_str(stored.metadata.additions.quotes.get(name)?.get()).ok()
}

/// Completes a v2 contract that has just been read. `mentioned` are the names in its text.
pub(crate) fn complete(spec: &mut Spec, mut additions: Additions, mentioned: &[&str]) {
    for (name, tool) in &mut spec.tools {
        if tool.write.is_empty() && !additions.tool(name).content.is_empty() {
            tool.write.push("**".to_owned());
        }
    }
    std_tools::add(spec, &mut additions, mentioned);
    additions.tools.retain(|_, tool| *tool != ToolAdditions::default());
    additions.requirements.retain(|_, added| *added != RequirementAdditions::default());
    spec.set_additions(&additions);
}

/// Moves the additions in a serialised [`Spec`] to where their author wrote them. Returns whether
/// there were any.
pub(crate) fn restore_fields(spec: &mut Value) -> bool {
    let metadata = spec.get_mut("metadata").and_then(Value::as_object_mut);
    let Some(additions) = metadata.and_then(|keys| keys.shift_remove(VERSION)) else {
        return false;
    };
    spec["schema"] = VERSION.into();
    overlay(spec, additions);
    true
}

/// Adds the fields of `added` to `base`, which has the same shape. Items of lists go by their ids.
fn overlay(base: &mut Value, added: Value) {
    match (base, added) {
        (Value::Object(base), Value::Object(added)) => {
            for (key, value) in added {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(added)) => {
            for item in added {
                let same = base.iter_mut().find(|known| known["id"] == item["id"]);
                same.into_iter().for_each(|known| overlay(known, item.clone()));
            }
        }
        (base, added) => *base = added,
    }
}

/// Compiles the regular expression of a `content`, `output` or `contains`. `^` and `$` match at
/// each line.
pub fn regex(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build()
}
