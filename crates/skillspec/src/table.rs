//! Tables in the terminal.

use anstyle::Style;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{self, Alignment, Padding};

/// Prints `rows` in columns two spaces apart. `layout` is the indent, and then `<` or `>` for how
/// each column is aligned. A cell may be styled, and users' text in it must be escaped.
pub(crate) fn print<const N: usize>(layout: &str, rows: impl IntoIterator<Item = [String; N]>) {
    let sides = layout.trim_start();
    let mut table = Builder::from_iter(rows).build();
    table.with(settings::Style::empty()).with(Padding::new(0, 2, 0, 0));
    for (column, _) in sides.match_indices('>') {
        table.modify(Columns::one(column), Alignment::right());
    }
    let indent = &layout[..layout.len() - sides.len()];
    table.to_string().lines().for_each(|line| outln!("{indent}{}", line.trim_end()));
}

/// [`print()`], below a row of `titles` in `style`.
pub(crate) fn print_titled<const N: usize>(
    layout: &str,
    style: Style,
    titles: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) {
    print(layout, [titles.map(|title| cell(style, title))].into_iter().chain(rows));
}

/// `text` on one line, escaped, in `style`.
pub(crate) fn cell(style: Style, text: impl AsRef<str>) -> String {
    match text.as_ref() {
        // Codes around nothing would keep the padding at the end of a line from being trimmed.
        "" => String::new(),
        text => format!("{style}{}{style:#}", crate::escape::line(text)),
    }
}
