//! The faults for which Claude Code skips a whole settings file, hooks included. It checks many more
//! keys than these, which are the ones that people commonly write by hand.

use std::path::Path;

use serde_json::Value;

/// A malformed hook of these events makes every version skip the file. For the other events, newer
/// versions skip only that hook.
const GUARDING: [&str; 2] = ["PreToolUse", "PermissionRequest"];

/// Why Claude Code skips the file with these bytes and this value, if it does.
pub(super) fn rejection(bytes: &[u8], value: &Value) -> Option<String> {
    let text = str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}'));
    if text.is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()) {
        return Some("it has a comment or a trailing comma, and is not plain JSON".to_owned());
    }
    let require = |pointer: &str, is_right: fn(&Value) -> bool, expected: &str| {
        let wrong = value.pointer(pointer).is_some_and(|found| !is_right(found));
        wrong.then(|| format!("`{}` is not {expected}", pointer[1..].replace('/', ".")))
    };
    let lists = ["allow", "deny", "ask", "additionalDirectories"];
    require("/model", Value::is_string, "a string")
        .or_else(|| require("/env", Value::is_object, "a table"))
        .or_else(|| require("/permissions", Value::is_object, "a table"))
        .or_else(|| {
            lists
                .iter()
                .find_map(|key| require(&format!("/permissions/{key}"), Value::is_array, "a list"))
        })
        .or_else(|| {
            GUARDING.iter().find_map(|event| malformed_hook(event, value["hooks"].get(event)?))
        })
}

/// A sentence about a fault for which only older versions skip `file`, if it has one.
pub(super) fn warning(file: &Path, value: &Value) -> Option<String> {
    let mut events =
        value["hooks"].as_object()?.iter().filter(|(event, _)| !GUARDING.contains(&event.as_str()));
    let fault = events.find_map(|(event, groups)| malformed_hook(event, groups))?;
    Some(format!(
        "in {}, {fault}, so older versions of the client skip the whole file",
        file.display()
    ))
}

fn malformed_hook(event: &str, groups: &Value) -> Option<String> {
    let Some(groups) = groups.as_array() else {
        return Some(format!("`hooks.{event}` is not a list"));
    };
    groups.iter().enumerate().find_map(|(at, group)| {
        let fault = match group["hooks"].as_array() {
            _ if group.get("matcher").is_some_and(|matcher| !matcher.is_string()) => {
                "a matcher that is not a string"
            }
            None => "no list of `hooks`",
            Some(handlers) => handlers.iter().find_map(malformed_handler)?,
        };
        Some(format!("`hooks.{event}.{at}` has {fault}"))
    })
}

fn malformed_handler(handler: &Value) -> Option<&'static str> {
    match handler["type"].as_str() {
        None => Some("a handler without a `type`"),
        Some("command") if !handler["command"].is_string() => Some("a handler without a `command`"),
        _ if handler.get("timeout").is_some_and(|timeout| !timeout.is_number()) => {
            Some("a `timeout` that is not a number")
        }
        _ => None,
    }
}
