//! Writing a document to the files that the user names.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Block, Document};

#[derive(clap::Args)]
pub struct Destinations {
    /// Also write the result as one HTML page, which needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write it as Markdown, which shows the plots of --svg
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Save each plot in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
}

impl Destinations {
    pub fn is_empty(&self) -> bool {
        self.html.is_none() && self.markdown.is_none() && self.svg.is_none()
    }

    pub fn save(&self, document: &Document) -> anyhow::Result<()> {
        if let Some(folder) = &self.svg {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
            for block in &document.blocks {
                if let Block::Plots(plots) = block {
                    plots.iter().try_for_each(|it| write(&folder.join(it.file_name()), &it.svg))?;
                }
            }
        }
        if let Some(path) = &self.markdown {
            let link = self.svg.as_deref().map(|folder| link(path, folder)).transpose()?;
            write(path, &document.markdown(link.as_deref()))?;
        }
        self.html.iter().try_for_each(|path| write(path, &document.html()?))
    }
}

fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// The relative way from `file` to `folder`.
fn link(file: &Path, folder: &Path) -> anyhow::Result<String> {
    let (file, folder) = (std::path::absolute(file)?, std::path::absolute(folder)?);
    let start = file.parent().unwrap_or(&file);
    let shared = start.iter().zip(&folder).take_while(|(a, b)| a == b).count();
    let up = start.iter().skip(shared).map(|_| "..".into());
    let steps: Vec<_> =
        up.chain(folder.iter().skip(shared).map(|it| it.to_string_lossy())).collect();
    Ok(if steps.is_empty() { ".".to_owned() } else { steps.join("/") })
}
