//! SeaweedFS as an S3 server on loopback.

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;

use crate::Remote;

const START_PATIENCE: Duration = Duration::from_secs(180);
const PARTS: [&str; 4] = ["master", "volume", "filer", "s3"];

pub struct Server {
    process: Child,
    port: u16,
    folder: TempDir,
}

impl Server {
    /// With the bucket `shared`, and the users `writer` and `reader`. `None` without `weed`.
    pub fn start() -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let user = |name: &str, actions| {
            let keys = json!([{"accessKey": format!("{name}-key"), "secretKey": format!("{name}-secret")}]);
            json!({"name": name, "credentials": keys, "actions": actions})
        };
        let users = [
            user("writer", json!(["Read", "List", "Write"])),
            user("reader", json!(["Read", "List"])),
        ];
        fs::write(folder.path().join("s3.json"), json!({"identities": users}).to_string()).unwrap();

        let mut free = free_ports();
        let ports = PARTS.map(|_| [free.next().unwrap(), free.next().unwrap()]);
        let mut weed = weed(&folder);
        weed.args(
            "server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -dir=. -s3.config=s3.json".split(' '),
        );
        weed.args(["-master.telemetry=false", "-master.peers=none", "-s3.port.iceberg=0"]);
        weed.args(["-master.volumeSizeLimitMB=16", "-volume.max=32", "-volume.minFreeSpace=0"]);
        weed.args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
        for (part, [http, grpc]) in PARTS.into_iter().zip(ports) {
            weed.args([format!("-{part}.port={http}"), format!("-{part}.port.grpc={grpc}")]);
        }
        let process = weed.stderr(File::create(folder.path().join("log")).unwrap()).spawn().ok()?;
        let mut server = Self { process, port: ports[3][0], folder };
        server.wait_until_listening();
        server.make_bucket(ports[0], ports[2]);
        Some(server)
    }

    pub fn remote(&self, path: &str, user: &str) -> Remote {
        let variables = vec![
            ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", self.port)),
            ("AWS_ACCESS_KEY_ID", format!("{user}-key")),
            ("AWS_SECRET_ACCESS_KEY", format!("{user}-secret")),
        ];
        Remote { address: format!("s3://{path}"), variables }
    }

    fn wait_until_listening(&mut self) {
        let start = Instant::now();
        while TcpStream::connect(("127.0.0.1", self.port)).is_err() {
            let is_hopeful =
                start.elapsed() < START_PATIENCE && self.process.try_wait().unwrap().is_none();
            assert!(is_hopeful, "{}", fs::read_to_string(self.folder.path().join("log")).unwrap());
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn make_bucket(&self, master: [u16; 2], filer: [u16; 2]) {
        let address = |[http, grpc]: [u16; 2]| format!("127.0.0.1:{http}.{grpc}");
        let mut shell = weed(&self.folder);
        shell.args(["shell", "-master", &address(master), "-filer", &address(filer)]);
        let mut shell = shell.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        shell.stdin.take().unwrap().write_all(b"s3.bucket.create -name shared\n").unwrap();
        let output = shell.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Ports that nothing listens on. SeaweedFS binds some of them seconds after it starts, so they lie
/// below those that the system hands out, which any other test's connection could take meanwhile.
fn free_ports() -> impl Iterator<Item = u16> {
    let first = 20_000 + (std::process::id() % 600) as u16 * 16;
    (first..32_768).filter(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok())
}

fn weed(folder: &TempDir) -> Command {
    let mut weed = Command::new("weed");
    weed.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    weed.env("HOME", folder.path()).env("TMPDIR", folder.path());
    weed.current_dir(folder.path()).stdin(Stdio::null()).stdout(Stdio::null());
    weed
}
