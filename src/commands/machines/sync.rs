//! `firstfail sync`.

use std::io::{self, Write};

use firstfail_driver::Project;
use firstfail_driver::sync::{self, Directions};
use serde::Serialize;

use crate::commands::Common;
use crate::output::{self, Printable, counted};

#[derive(clap::Args)]
#[command(after_help = "\
Without an option it pulls and then pushes; in a CI build of a pull request it only pulls.
A bucket's credentials come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and its place from \
AWS_REGION or, for another service, AWS_ENDPOINT_URL.")]
pub struct Arguments {
    /// A folder, or s3://BUCKET/PREFIX
    remote: String,
    /// Take in what the remote knows; alone, this never writes there
    #[arg(long)]
    pull: bool,
    /// Give the remote what it lacks
    #[arg(long)]
    push: bool,
}

#[derive(Serialize)]
struct Summary {
    /// Null for a direction that was not taken.
    pulled: Option<Moved>,
    pushed: Option<Moved>,
    remote: Remote,
}

#[derive(Serialize)]
struct Moved {
    runs: usize,
    changed: bool,
}

#[derive(Serialize)]
struct Remote {
    runs: usize,
    objects: usize,
    bytes: u64,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let project = Project::find(common.store.as_deref())?;
        let synced = sync::sync(&project, &self.remote, self.directions())?;
        synced.warnings.iter().for_each(output::warn);
        let moved = |it: sync::Moved| Moved { runs: it.runs, changed: it.had_news };
        let (objects, bytes) = (synced.sizes.len(), synced.sizes.iter().sum());
        Ok(common.format.print(&Summary {
            pulled: synced.pulled.map(moved),
            pushed: synced.pushed.map(moved),
            remote: Remote { runs: synced.runs, objects, bytes },
        })?)
    }

    fn directions(&self) -> Directions {
        if self.pull || self.push {
            return Directions { pull: self.pull, push: self.push };
        }
        let sign = sync::pull_request().inspect(|name| {
            output::note(format_args!(
                "{name} shows a pull request, so nothing is pushed without `--push`"
            ));
        });
        Directions { pull: true, push: sign.is_none() }
    }
}

impl Printable for Summary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for (verb, moved) in [("Pulled", &self.pulled), ("Pushed", &self.pushed)] {
            match *moved {
                None => {}
                Some(Moved { changed: false, .. }) => write!(out, "{verb} nothing new. ")?,
                Some(Moved { runs: 0, .. }) => write!(
                    out,
                    "{verb} no new run, only details of tests, such as their coverage. "
                )?,
                Some(Moved { runs, .. }) => write!(out, "{verb} {}. ", counted(runs, "run"))?,
            }
        }
        let (runs, kilobytes) =
            (counted(self.remote.runs, "run"), self.remote.bytes.div_ceil(1000));
        match self.remote.objects {
            0 => writeln!(out, "The remote is empty."),
            _ => writeln!(out, "The remote holds {runs} in {kilobytes} kB."),
        }
    }
}
