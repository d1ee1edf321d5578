//! Keeps a spreadsheet from running a name as a formula: an apostrophe goes before such a cell.

/// Some spreadsheets take full-width signs for the plain ones.
///
/// Text that only looks guarded is guarded too, so that [`unguarded`] undoes exactly one guard.
pub(super) fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
