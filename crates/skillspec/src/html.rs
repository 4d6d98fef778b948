//! Renders a report's web page.

use crate::error::CliError;
use crate::escape;

/// A page is often printed to a terminal, so control characters are spelled out in it too.
pub(crate) fn render(page: &impl askama::Template) -> Result<String, CliError> {
    let html = page.render().map_err(|error| CliError::new(error, "use --json instead"))?;
    Ok(escape::terminal(&html).into_owned())
}
