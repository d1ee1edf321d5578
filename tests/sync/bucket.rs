//! A bucket as the remote, and its credentials.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use crate::machine::Machine;
use crate::server::Server;
use crate::unpacked;

/// One server for all, as it takes seconds to start.
#[test]
fn a_real_s3_server_does_all_that_a_folder_does() {
    let Some(server) = Server::start() else { return crate::skip::skip("weed, of SeaweedFS") };
    server.remote("shared/clone", "writer").gives_a_shallow_clone_the_same_order();
    server.remote("shared/many/at-once/", "writer").loses_no_run_of_32_processes_at_once();
    a_reader_can_pull_but_not_push(&server);

    let mut wrong = server.remote("shared", "writer");
    assert!(wrong.machine().text(&wrong.sync()).ends_with("The remote is empty.\n"));
    wrong.variables[2].1 = "wrong".to_owned();
    wrong.machine().call(&wrong.sync()).exits(2).says("SignatureDoesNotMatch");
    let missing = server.remote("missing", "writer");
    missing
        .machine()
        .call(&missing.sync())
        .exits(2)
        .says("cannot list s3://missing")
        .says("NoSuchBucket");
}

fn a_reader_can_pull_but_not_push(server: &Server) {
    let remote = server.remote("shared/clone", "reader");
    let machine = remote.machine();
    machine.text("run");
    assert_eq!(machine.json(&format!("{} --pull", remote.sync()))["pulled"]["runs"], 3);
    machine
        .call(&remote.sync())
        .exits(2)
        .says("cannot write to s3://shared/clone")
        .says("AccessDenied");
    let stored = unpacked::store(&machine.root.join(".firstfail/store.sqlite"));
    assert!(!stored.contains("reader-") && !stored.contains("127.0.0.1"));
}

/// A machine whose every request, whatever its address, goes to a proxy of ours. That refuses each
/// as S3 does, by repeating it, and passes it on to the test.
fn behind_a_proxy(variables: &[(&'static str, &str)]) -> (Machine, Receiver<String>) {
    let (listener, (sender, requests)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            let body = format!(
                "<Error><Code>Refused</Code><CanonicalRequest>{request}</CanonicalRequest></Error>"
            );
            sender.send(request).ok();
            write!(
                stream,
                "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .ok();
        }
    });
    let mut machine = Machine::new();
    machine.variables =
        vec![("AWS_PROXY_URL", address.clone()), ("AWS_ENDPOINT_URL", address.clone())];
    machine
        .variables
        .extend(variables.iter().map(|&(name, value)| (name, value.replace("PROXY", &address))));
    (machine, requests)
}

#[test]
fn without_credentials_nobody_is_asked_for_any() {
    let empty =
        [("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", ""), ("AWS_METADATA_ENDPOINT", "")];
    let partial = [("AWS_ROLE_ARN", "role"), ("AWS_SKIP_SIGNATURE", "false")];
    for variables in [&[][..], &empty, &partial] {
        let (machine, requests) = behind_a_proxy(variables);
        machine.call("sync s3://bucket").exits(2).says("no credentials").says("AWS_ACCESS_KEY_ID");
        assert_eq!(requests.try_recv().ok(), None);
    }
}

#[test]
fn a_metadata_address_is_asked_once_it_is_named_and_a_public_bucket_needs_none() {
    let cases = [
        ("AWS_METADATA_ENDPOINT", "PROXY", "/latest/api/token"),
        ("AWS_SKIP_SIGNATURE", "true", "/bucket?"),
    ];
    for (name, value, path) in cases {
        let (machine, requests) = behind_a_proxy(&[(name, value)]);
        machine.call("sync s3://bucket").exits(2).says("Refused");
        assert!(requests.try_recv().unwrap().contains(path));
    }
}

#[test]
fn credentials_that_a_server_repeats_are_not_printed() {
    let secrets = [
        ("AWS_ACCESS_KEY_ID", "hush-1"),
        ("AWS_SECRET_ACCESS_KEY", "hush-2"),
        ("AWS_SESSION_TOKEN", "hush-3"),
    ];
    let (machine, requests) = behind_a_proxy(&secrets);
    let ran = machine.call("sync s3://bucket").exits(2).says("400 Bad Request: Refused");
    assert!(requests.try_recv().unwrap().contains("hush-3"));
    assert!(!ran.stderr.contains("hush") && !ran.stderr.contains("Signature"), "{ran:?}");
}
