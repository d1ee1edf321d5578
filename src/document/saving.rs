//! Writing a document to the files that the user names.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Block, Document};
use crate::output::{folder_of, to_file};

#[derive(clap::Args)]
pub struct Destinations {
    /// Also write the result as one HTML page, which needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write it as Markdown, which shows the plots of --svg
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Also save each plot in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
}

impl Destinations {
    pub fn is_empty(&self) -> bool {
        self.html.is_none() && self.markdown.is_none() && self.svg.is_none()
    }

    pub fn save(&self, document: &Document) -> anyhow::Result<()> {
        if let Some(folder) = &self.svg {
            for block in &document.blocks {
                if let Block::Plots(all) = block {
                    all.iter().try_for_each(|it| to_file(&folder.join(it.file_name()), &it.svg))?;
                }
            }
        }
        if let Some(path) = &self.markdown {
            let link = self.svg.as_deref().map(|folder| link(path, folder)).transpose()?;
            to_file(path, document.markdown(link.as_deref()))?;
        }
        self.html.iter().try_for_each(|path| to_file(path, document.html()?))
    }
}

/// The way from `file` to `folder`, as a relative URL.
fn link(file: &Path, folder: &Path) -> anyhow::Result<String> {
    let real = |folder: &Path| {
        let real = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        real.with_context(|| format!("cannot make {}", folder.display()))
    };
    let (start, end) = (real(folder_of(file))?, real(folder)?);
    let shared = start.iter().zip(&end).take_while(|(a, b)| a == b).count();
    let up = start.iter().skip(shared).map(|_| "..".to_owned());
    let steps: Vec<_> = up.chain(end.iter().skip(shared).map(percent_encoded)).collect();
    Ok(if steps.is_empty() { ".".to_owned() } else { steps.join("/") })
}

fn percent_encoded(name: &OsStr) -> String {
    let encoded = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.as_encoded_bytes().iter().map(encoded).collect()
}
