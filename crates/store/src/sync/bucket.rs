//! Reaching an S3-compatible bucket, without giving its credentials away.

use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Setting};
use object_store::path::Path as Key;
use object_store::{ClientOptions, Error, RetryConfig};

const RETRIES: usize = 4;
/// A large object may take long, as long as it keeps coming.
const REQUEST_PATIENCE: Duration = Duration::from_secs(600);
const SILENCE_PATIENCE: Duration = Duration::from_secs(60);
/// Each is enough to say where credentials come from. With none, the client would go and ask the
/// cloud's metadata address.
const SOURCES: [&[Setting]; 5] = [
    &[Setting::AccessKeyId, Setting::SecretAccessKey],
    &[Setting::WebIdentityTokenFile, Setting::RoleArn],
    &[Setting::ContainerCredentialsRelativeUri],
    &[Setting::ContainerCredentialsFullUri, Setting::ContainerAuthorizationTokenFile],
    &[Setting::MetadataEndpoint],
];
const SECRETS: [Setting; 3] = [Setting::AccessKeyId, Setting::SecretAccessKey, Setting::Token];

/// `address` is what follows `s3://`.
pub fn open(address: &str) -> Result<(AmazonS3, Key), String> {
    let (bucket, prefix) = address.split_once('/').unwrap_or((address, ""));
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    if bucket.is_empty() || !bucket.chars().all(is_plain) {
        return Err("a bucket is named as s3://BUCKET/PREFIX; credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".into());
    }
    let prefix = Key::parse(prefix).map_err(|error| error.to_string())?;
    let builder = settings();
    let value = |setting: &Setting| builder.get_config_value(setting);
    let is_anonymous = value(&Setting::SkipSignature).is_some_and(|it| it == "true");
    if !is_anonymous && !SOURCES.iter().any(|source| source.iter().all(|it| value(it).is_some())) {
        return Err("no credentials for the bucket: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true for a public one; this machine's own role is used only if AWS_METADATA_ENDPOINT is set".into());
    }
    if SECRETS.iter().filter_map(value).any(|it| !it.chars().all(|it| it.is_ascii_graphic())) {
        return Err("a credential holds a space, or a character that cannot be sent".into());
    }
    let endpoint = value(&Setting::S3Endpoint).or_else(|| value(&Setting::Endpoint));
    let is_address = |text: &String| {
        reqwest::Url::parse(text).is_ok_and(|url| ["http", "https"].contains(&url.scheme()))
            && !text.contains(['@', '?', ' '])
    };
    if !endpoint.iter().all(is_address) {
        return Err("AWS_ENDPOINT_URL must be like https://HOST, without a user or password".into());
    }
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far lighter to build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // An error means that there is one already.
    provider.install_default().ok();
    let built = builder
        .with_bucket_name(bucket)
        .with_allow_http(endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")))
        .build();
    Ok((built.map_err(|error| describe(&error))?, prefix))
}

/// Our defaults, and then the `AWS_` variables. CI systems give a fork's builds empty ones in place
/// of secrets, which count as missing.
fn settings() -> AmazonS3Builder {
    let client =
        ClientOptions::new().with_timeout(REQUEST_PATIENCE).with_read_timeout(SILENCE_PATIENCE);
    let defaults = AmazonS3Builder::new()
        .with_client_options(client)
        .with_retry(RetryConfig { max_retries: RETRIES, ..RetryConfig::default() })
        // Not every service has it.
        .with_disable_bulk_delete(true);
    let setting = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = name.to_str().filter(|name| name.starts_with("AWS_"))?.to_ascii_lowercase();
        let value = value.to_str().map(str::trim).filter(|value| !value.is_empty())?;
        Some((name.parse().ok()?, value.to_owned()))
    };
    let settings = std::env::vars_os().filter_map(setting);
    settings.fold(defaults, |builder, (key, value)| builder.with_config(key, value))
}

/// A server's refusal repeats the key's id and the signed request, with its token, and a request
/// for credentials has a token in its query. So only the code is kept of the one, and no query.
pub fn describe(error: &Error) -> String {
    let mut text = error.to_string();
    let mut cause: &dyn std::error::Error = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    if !text.contains(&cause.to_string()) {
        text = format!("{text}: {cause}");
    }
    let settings = settings();
    redact(&text, SECRETS.iter().filter_map(|secret| settings.get_config_value(secret)))
}

fn redact(text: &str, secrets: impl Iterator<Item = String>) -> String {
    let (head, body) = text.split_once('<').unwrap_or((text, ""));
    let code = body.split_once("Code>").and_then(|(_, rest)| rest.split('<').next());
    let words = head.split_whitespace().chain(code).filter_map(|word| word.split('?').next());
    let text = words.collect::<Vec<_>>().join(" ").replace(char::is_control, "");
    secrets.fold(text, |text, secret| text.replace(&secret, "***"))
}

#[test]
fn an_error_keeps_its_code_and_no_secret() {
    let text = "POST https://sts/?WebIdentityToken=abc as KEY7 - 403: <?xml?><Error><Code>Denied</Code><CanonicalRequest>x-amz-security-token:def";
    assert_eq!(
        redact(text, ["KEY7".to_owned()].into_iter()),
        "POST https://sts/ as *** - 403: Denied"
    );
}
