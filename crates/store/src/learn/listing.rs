//! Which tests exist, and their native order.

use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use super::Lesson;
use crate::database::select;
use crate::error::Result;

/// Gives the ids of the lesson's tests.
pub fn save(store: &Connection, lesson: &Lesson) -> Result<Vec<u32>> {
    let sql = "SELECT id FROM tests WHERE position IS NOT NULL ORDER BY position";
    let before: Vec<u32> = select(store, sql, [], |row| Ok(row.get(0)?))?;
    let mut save = store.prepare(
        "INSERT INTO tests (name, file, container, restraint, unrecordable, runner)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET file = ?2, container = ?3, retired = 0, runner = ?6,
             restraint = max(restraint, ?4), unrecordable = max(unrecordable, ?5)
         RETURNING id",
    )?;
    let mut listed = Vec::with_capacity(lesson.tests.len());
    for test in &lesson.tests {
        let values = params![
            test.name,
            test.file,
            test.container,
            test.restraint as u8,
            test.unrecordable,
            lesson.runner
        ];
        listed.push(save.query_row(values, |row| row.get(0))?);
    }
    let after = merge(&before, &listed);
    if after != before {
        let mut place = store.prepare("UPDATE tests SET position = ? WHERE id = ?")?;
        for (position, id) in (0u32..).zip(after) {
            place.execute([position, id])?;
        }
    }
    Ok(listed)
}

pub fn retire(store: &Connection, names: &[String]) -> Result<()> {
    for name in names {
        store
            .prepare_cached("UPDATE tests SET retired = 1, position = NULL WHERE name = ?")?
            .execute([name])?;
        store
            .prepare_cached(
                "DELETE FROM states WHERE test = (SELECT id FROM tests WHERE name = ?)",
            )?
            .execute([name])?;
    }
    Ok(())
}

/// A filtered run lists only some tests. Each of the others stays behind the one that it followed.
fn merge(before: &[u32], listed: &[u32]) -> Vec<u32> {
    let mut followers: FxHashMap<u32, Vec<u32>> =
        listed.iter().map(|&id| (id, Vec::new())).collect();
    let mut order = Vec::new();
    let mut leader = None;
    for &id in before {
        if followers.contains_key(&id) {
            leader = Some(id);
        } else {
            leader.and_then(|leader| followers.get_mut(&leader)).unwrap_or(&mut order).push(id);
        }
    }
    for id in listed {
        order.push(*id);
        order.extend(&followers[id]);
    }
    order
}

#[test]
fn tests_outside_a_filter_keep_their_places() {
    assert_eq!(merge(&[1, 2, 3, 4, 5], &[2, 9, 4]), [1, 2, 3, 9, 4, 5]);
    assert_eq!(merge(&[1, 2, 3], &[3, 2, 1]), [3, 2, 1]);
}
