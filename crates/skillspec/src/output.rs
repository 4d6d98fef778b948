//! Everything that reaches stdout and stderr. Colour follows the terminal and `NO_COLOR`.

use std::fmt::Arguments;
use std::io::{self, BufWriter, Write};
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use skillspec_parser::text::{count, number};

/// Writes to stdout. Text from users' files goes through [`crate::escape::terminal`] first.
macro_rules! out {
    ($($arg:tt)*) => { $crate::output::styled(format_args!($($arg)*)) };
}

/// [`out!`] with a line feed.
macro_rules! outln {
    () => { out!("\n") };
    ($($arg:tt)*) => { out!("{}\n", format_args!($($arg)*)) };
}

/// Writes a line to stderr.
macro_rules! notice {
    ($($arg:tt)*) => { $crate::output::to_stderr(format_args!($($arg)*)) };
}

/// Use as `{BAD}text{BAD:#}`.
pub(crate) mod style {
    use anstyle::{AnsiColor, Style};

    pub(crate) const BOLD: Style = Style::new().bold();
    pub(crate) const DIM: Style = Style::new().dimmed();
    pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
    pub(crate) const WARN: Style = AnsiColor::Yellow.on_default().bold();
    pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
}

/// The first failed write to stdout. Later output is dropped, and the command runs to its end.
static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

fn write_with(write: impl FnOnce() -> io::Result<()>) {
    if WRITE_ERROR.get().is_none()
        && let Err(error) = write()
    {
        let _ = WRITE_ERROR.set(error);
    }
}

pub(crate) fn styled(text: Arguments<'_>) {
    write_with(|| anstream::stdout().write_all(text.to_string().as_bytes()));
}

/// Writes exact bytes to stdout: a generated file, or a protocol's answer.
pub(crate) fn raw(bytes: impl AsRef<[u8]>) {
    write_with(|| io::stdout().write_all(bytes.as_ref()));
}

pub(crate) fn to_stderr(text: Arguments<'_>) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Flushes stdout. A closed pipe is not an error; a full disk is.
pub(crate) fn finish() -> Result<(), &'static io::Error> {
    write_with(|| io::stdout().flush());
    WRITE_ERROR.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe).map_or(Ok(()), Err)
}

/// A JSON report: an object that [`json`] prints with a `schema` key in front.
pub(crate) trait Document: Serialize + JsonSchema {
    /// The format's name and version, such as `skillspec.doctor/v1`.
    const SCHEMA: &'static str;
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    schema: &'static str,
    #[serde(flatten)]
    document: &'a T,
}

pub(crate) fn json<T: Document>(document: &T) {
    json_value(&Versioned { schema: T::SCHEMA, document });
}

/// What [`json`] prints, for a file.
pub(crate) fn to_json<T: Document>(document: &T) -> serde_json::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(&Versioned { schema: T::SCHEMA, document })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// One document of a JSON lines stream.
pub(crate) fn json_line<T: Document>(document: &T) {
    emit(|out| serde_json::to_writer(out, &Versioned { schema: T::SCHEMA, document }));
}

/// JSON whose shape someone else fixed, such as SARIF, or that has its own `schema` key.
pub(crate) fn json_value(value: &impl Serialize) {
    emit(|out| serde_json::to_writer_pretty(out, value));
}

fn emit(json: impl FnOnce(&mut BufWriter<io::Stdout>) -> serde_json::Result<()>) {
    write_with(|| {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout());
        json(&mut out)?;
        out.write_all(b"\n").and_then(|()| out.flush())
    });
}

/// A bar on stderr, or a spinner without a `total`. It draws only on a terminal, and
/// disappears when dropped.
pub(crate) fn progress(doing: &str, total: Option<usize>) -> ProgressBar {
    if !io::IsTerminal::is_terminal(&io::stderr()) {
        return ProgressBar::hidden();
    }
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total as u64), "{msg} {bar:30} {pos}/{len}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg}"),
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.set_message(crate::escape::line(doing).into_owned());
    bar.enable_steady_tick(std::time::Duration::from_millis(120));
    bar
}

/// `Heading (12): a, b, … (--all)`, with the first `shown` of the names.
pub(crate) fn names(heading: &str, names: &[impl AsRef<str>], shown: usize) -> String {
    let first = skillspec_parser::text::list_with_ellipsis(names, shown);
    let flag = if names.len() > shown { " (--all)" } else { "" };
    format!("{heading} ({}): {}{flag}", number(names.len()), crate::escape::line(&first))
}

/// Prints `document` as JSON if `as_json` is set, and otherwise calls `print` on it.
pub(crate) fn json_or<T: Document>(as_json: bool, document: &T, print: impl FnOnce(&T)) {
    if as_json { json(document) } else { print(document) }
}

/// Writes a one-line warning to standard error.
pub(crate) fn warn(message: &str) {
    notice!("{0}warning{0:#}: {1}", style::WARN, crate::escape::line(message));
}
