//! Paths in reports. They may come from another system, so they are handled as text.

/// Whether `path` starts at a root or a drive.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

/// `path` as seen from the folder `base`, with `/` between its parts and without `.` or inner `..`.
pub fn join(base: &str, path: &str) -> String {
    let base = if is_absolute(path) { "" } else { base };
    let is_rooted = if base.is_empty() { path } else { base }.starts_with(['/', '\\']);
    let mut parts = Vec::new();
    for part in base.split(['/', '\\']).chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if is_rooted { "/" } else { "" }, parts.join("/"))
}
