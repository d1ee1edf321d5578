//! `sync`, with a folder and with a real S3 server.

#[cfg(feature = "s3")]
mod bucket;
mod folder;
mod machine;
mod privacy;
#[cfg(feature = "s3")]
mod server;
#[cfg(feature = "s3")]
#[path = "../conformance/kits/skip.rs"]
mod skip;
#[path = "../conformance/unpacked.rs"]
mod unpacked;

use machine::{Machine, all_at_once};

/// What a machine needs in order to reach a remote.
#[derive(Clone)]
struct Remote {
    address: String,
    variables: Vec<(&'static str, String)>,
}

impl Remote {
    fn folder(folder: &tempfile::TempDir) -> Self {
        Self { address: folder.path().display().to_string(), variables: Vec::new() }
    }

    fn machine(&self) -> Machine {
        Machine { variables: self.variables.clone(), ..Machine::new() }
    }

    fn sync(&self) -> String {
        format!("sync {}", self.address)
    }

    /// Twice, so that the second crowd meets the first one's objects, and tidies them away.
    fn loses_no_run_of_32_processes_at_once(&self) {
        let (machines, mut all) = ([0; 32].map(|_| self.machine()), Vec::new());
        for round in 0..2 {
            for (number, machine) in machines.iter().enumerate() {
                let imported = machine.json(&machine.report(&format!("m{round}x{number}"), 1));
                all.push(imported["runs"][0]["run"].as_str().unwrap().to_owned());
            }
            all_at_once(machines.iter().map(|machine| machine.command(&self.sync())));
        }
        let fresh = self.machine();
        fresh.text(&self.sync());
        let mut pulled = fresh.runs();
        pulled.sort();
        all.sort();
        assert_eq!(pulled, all);
        fresh.text(&fresh.report("last", 1));
        let objects = fresh.json(&self.sync())["remote"]["objects"].as_u64().unwrap();
        assert!(objects <= 32, "{objects}");
    }

    fn gives_a_shallow_clone_the_same_order(&self) {
        let origin = self.machine();
        origin.git("init --quiet");
        origin.git("add .");
        origin.git("commit --quiet --message first");
        origin.text("record");
        origin.text(&self.sync());
        origin.edit("shop.c", "sound label", "broken label");
        origin.call("run").exits(1);
        origin.edit("shop.c", "broken label", "sound label");
        origin.text("run");
        origin.text(&self.sync());
        origin.edit("shop.c", "sound stock", "broken stock");
        origin.git("commit --quiet --all --message second");

        let clone = Machine { variables: self.variables.clone(), ..Machine::empty() };
        origin.git(&format!(
            "clone --quiet --depth 1 file://{} {}",
            origin.root.display(),
            clone.root.display()
        ));
        assert_eq!(
            clone.text(&format!("{} --pull", self.sync())).split('.').next(),
            Some("Pulled 3 runs")
        );
        assert!(origin.text("order").starts_with("stock\n"));
        for words in ["order", "order --technique acov-stat", "why", "show"] {
            assert_eq!(clone.json(words), origin.json(words), "{words}");
        }
        let ran = clone.call("run --affected").exits(1);
        assert!(ran.stdout.contains("FAIL: stock") && !ran.stdout.contains("PASS: tax"), "{ran:?}");
    }
}
