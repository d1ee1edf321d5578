//! A folder or a bucket, as a flat set of named objects.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::{Error, ObjectStore, ObjectStoreExt};
use tokio::runtime::Runtime;

use super::{OBJECT_SUFFIX, SyncError};

const REQUESTS_AT_ONCE: usize = 8;
/// A half-written file this old has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Words an error so that it can be shown.
type Describe = fn(&Error) -> String;

/// Where objects are kept.
pub struct Remote {
    /// As the user wrote it.
    address: String,
    objects: Box<dyn ObjectStore>,
    prefix: Key,
    folder: Option<PathBuf>,
    describe: Describe,
    runtime: Runtime,
}

/// Objects compare by when they were written.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Listed {
    written: SystemTime,
    pub name: String,
    pub size: u64,
}

impl Remote {
    /// `address` is a folder, which need not exist yet, or `s3://BUCKET/PREFIX`. A bucket's
    /// settings and credentials come from the `AWS_` variables.
    pub fn open(address: &str) -> Result<Self, SyncError> {
        let refuse = |why: &str| Err(SyncError::Remote(why.to_owned()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| SyncError::Remote(error.to_string()))?;
        let (objects, prefix, folder, describe): (Box<dyn ObjectStore>, _, _, Describe) =
            match address.split_once("://") {
                None if address.is_empty() => return refuse("the remote is empty"),
                None if address.to_lowercase().starts_with("s3:") => {
                    return refuse("write a bucket as s3://BUCKET/PREFIX");
                }
                None => {
                    let unusable =
                        |error| SyncError::Remote(format!("cannot use {address}: {error}"));
                    let (folder, prefix) = locate(Path::new(address)).map_err(unusable)?;
                    // What replaces other objects must be on the disk before they are deleted.
                    let objects = LocalFileSystem::new().with_fsync(true);
                    (Box::new(objects), prefix, Some(folder), Error::to_string)
                }
                #[cfg(feature = "s3")]
                Some(("s3", rest)) => {
                    let (objects, prefix) = super::bucket::open(rest).map_err(SyncError::Remote)?;
                    (Box::new(objects), prefix, None, super::bucket::describe)
                }
                #[cfg(not(feature = "s3"))]
                Some(("s3", _)) => {
                    return refuse("this firstfail was built without the feature `s3`");
                }
                // It is not repeated, as it may hold a password.
                Some(_) => {
                    return refuse(
                        "a remote is a folder or s3://BUCKET/PREFIX; for a service other than AWS, set AWS_ENDPOINT_URL",
                    );
                }
            };
        Ok(Self { address: address.to_owned(), objects, prefix, folder, describe, runtime })
    }

    /// Our objects, in order of name.
    pub(super) fn list(&self) -> Result<Vec<Listed>, SyncError> {
        let listing = self.runtime.block_on(self.objects.list_with_delimiter(Some(&self.prefix)));
        let ours = |it: object_store::ObjectMeta| {
            let name = it.location.filename().filter(|name| name.ends_with(OBJECT_SUFFIX))?;
            Some(Listed { written: it.last_modified.into(), name: name.to_owned(), size: it.size })
        };
        let objects = listing.map_err(self.failed("list"))?.objects;
        let mut listing: Vec<Listed> = objects.into_iter().filter_map(ours).collect();
        listing.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(listing)
    }

    /// Hands over, in order, those that are still there; never more of one than was listed.
    pub(super) fn get_each(
        &self,
        listing: &[Listed],
        mut take: impl FnMut(&Listed, &[u8]),
    ) -> Result<(), SyncError> {
        let get = |listed: &Listed| {
            let (key, size) = (self.key(&listed.name), listed.size);
            async move {
                match size {
                    0 => Ok(Some(Default::default())),
                    _ => unless_gone(self.objects.get_range(&key, 0..size).await),
                }
            }
        };
        let mut fetched = stream::iter(listing).map(get).buffered(REQUESTS_AT_ONCE);
        for listed in listing {
            let bytes =
                self.runtime.block_on(fetched.try_next()).map_err(self.failed("read from"))?;
            bytes.flatten().inspect(|bytes| take(listed, bytes));
        }
        Ok(())
    }

    /// The object appears whole or not at all.
    pub(super) fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), SyncError> {
        let key = self.key(name);
        let put = self.objects.put(&key, bytes.into());
        self.runtime.block_on(put).map(drop).map_err(self.failed("write to"))
    }

    /// Also deletes what writers to a folder left behind when they were cut off.
    pub(super) fn delete(&self, names: &[String]) -> Result<(), SyncError> {
        let delete =
            |key: Key| async move { unless_gone(self.objects.delete(&key).await).map(drop) };
        let keys = stream::iter(names).map(|name| self.key(name));
        let deleting = keys.map(delete).buffered(REQUESTS_AT_ONCE).try_collect::<()>();
        self.runtime.block_on(deleting).map_err(self.failed("delete from"))?;
        for file in self.folder.iter().flat_map(std::fs::read_dir).flatten().flatten() {
            let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_staged =
                file.file_name().to_string_lossy().contains(&format!("{OBJECT_SUFFIX}#"));
            if is_staged && age() > Some(ABANDONED_AFTER) {
                std::fs::remove_file(file.path()).ok();
            }
        }
        Ok(())
    }

    fn key(&self, name: &str) -> Key {
        Key::parse(format!("{}/{name}", self.prefix)).expect("it was listed, or is of our making")
    }

    fn failed(&self, verb: &str) -> impl FnOnce(Error) -> SyncError {
        move |error| SyncError::Remote(format!("cannot {verb} {self}: {}", (self.describe)(&error)))
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.address)
    }
}

/// A folder's full path, without `..`, and the same as a key.
fn locate(folder: &Path) -> Result<(PathBuf, Key), Box<dyn std::error::Error>> {
    let folder = std::path::absolute(folder)?;
    let existing = folder.ancestors().find(|above| above.exists()).filter(|above| above.is_dir());
    let existing = existing.ok_or("it is not a folder")?;
    let folder = existing.canonicalize()?.join(folder.strip_prefix(existing)?);
    let key = Key::from_absolute_path(&folder)?;
    Ok((folder, key))
}

fn unless_gone<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}
