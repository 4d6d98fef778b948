//! Lets the user approve one tool call, on clients whose hooks cannot ask a question.
//!
//! The hook denies the call and stores a request under a short code. The user approves that code in
//! their own terminal, and the same call then passes once.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files;

const SCHEMA: &str = "skillspec.hook-approval/v1";
/// How long a request, and then its approval, stays valid.
const VALID_MS: u64 = 60 * 60_000;
const CODE_LENGTH: usize = 8;

/// A stored request for the user's approval of one call. It holds only a hash of the call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    schema: String,
    /// The id of the run that objected to the call.
    pub run: String,
    /// The contract's name for the call, or else the kind of objection, such as `unreadable_call`.
    pub about: String,
    /// The hash of the session, the run and the call.
    request: String,
    at_ms: u64,
    granted: bool,
}

/// Why a call could not be approved.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum ApprovalError {
    /// No request has this code, or it has expired.
    #[error("no call is waiting under the code `{0}`")]
    Unknown(String),
    /// The approval could not be saved.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

/// The result of asking for an approval.
pub(super) enum ApprovalStatus {
    /// The user had approved the call. That approval is now used up.
    Granted,
    /// The request is stored, and the user can approve it with this code.
    Waiting { code: String },
    /// The request could not be stored.
    Unavailable,
}

fn path(user_dir: &Path, code: &str) -> PathBuf {
    user_dir.join(super::STATE).join("approvals").join(code)
}

fn read(path: &Path, now_ms: u64) -> Option<Approval> {
    let approval: Approval = serde_json::from_slice(&files::read(path, 1 << 16).ok()?).ok()?;
    (approval.schema == SCHEMA && now_ms.saturating_sub(approval.at_ms) < VALID_MS)
        .then_some(approval)
}

fn write(path: &Path, approval: &Approval) -> io::Result<()> {
    files::write_derived(path, &serde_json::to_vec(approval)?)
}

/// Uses up the user's approval of a call if there is one, and otherwise stores a request for it.
/// `call` is any text that identifies both the session and the call.
pub(super) fn request(
    user_dir: Option<&Path>,
    run: &str,
    about: &str,
    call: &str,
    now_ms: u64,
) -> ApprovalStatus {
    let Some(user_dir) = user_dir else { return ApprovalStatus::Unavailable };
    let request = files::sha256(format!("{run}\n{call}").as_bytes());
    let code = request[..CODE_LENGTH].to_owned();
    let path = path(user_dir, &code);
    if read(&path, now_ms).is_some_and(|kept| kept.granted && kept.request == request)
        && fs::remove_file(&path).is_ok()
    {
        return ApprovalStatus::Granted;
    }
    let others = fs::read_dir(path.with_file_name("")).into_iter().flatten().flatten();
    let is_expired = |other: &PathBuf| other.extension().is_none() && read(other, now_ms).is_none();
    for expired in others.map(|entry| entry.path()).filter(is_expired) {
        let _ = fs::remove_file(expired);
    }
    let approval = Approval {
        schema: SCHEMA.to_owned(),
        run: run.to_owned(),
        about: about.to_owned(),
        request,
        at_ms: now_ms,
        granted: false,
    };
    write(&path, &approval)
        .map_or(ApprovalStatus::Unavailable, |()| ApprovalStatus::Waiting { code })
}

/// Approves the request stored under `code`. The call may then run once, within the next hour.
pub fn approve(user_dir: &Path, code: &str, now_ms: u64) -> Result<Approval, ApprovalError> {
    let path = path(user_dir, code);
    let well_formed = code.len() == CODE_LENGTH && code.bytes().all(|b| b.is_ascii_hexdigit());
    let waiting = if well_formed { read(&path, now_ms) } else { None };
    let waiting = waiting.ok_or_else(|| ApprovalError::Unknown(code.to_owned()))?;
    let approval = Approval { granted: true, at_ms: now_ms, ..waiting };
    write(&path, &approval).map_err(|cause| ApprovalError::Write { path, cause })?;
    Ok(approval)
}

#[test]
fn a_stored_approval_opens_until_it_expires() {
    let sample = xtask::repo().join("fixtures/stored/hook-approval/v1.json");
    assert_eq!(read(&sample, 1_000).unwrap().about, "publish");
    assert_eq!(read(&sample, 1_000 + VALID_MS), None);
}
