//! Turns an address into a store. Credentials come from the environment alone, and never leave it.

use std::env;
use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use nnksc_core::{Error, Result};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::local::LocalFileSystem;
use object_store::path::Path as Location;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, RetryConfig};
use tokio::runtime::Runtime;

/// With none of these, the client would ask a cloud's metadata service, which a lab has none of.
const SOURCES_OF_CREDENTIALS: [&[Key]; 5] = [
    &[Key::AccessKeyId],
    &[Key::WebIdentityTokenFile, Key::RoleArn],
    &[Key::ContainerCredentialsRelativeUri],
    &[Key::ContainerCredentialsFullUri, Key::ContainerAuthorizationTokenFile],
    &[Key::MetadataEndpoint],
];
/// These are hidden in messages, as a server's error can quote the request.
const SECRETS: [&str; 4] =
    ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_TOKEN", "AWS_ACCESS_KEY_ID"];
/// The words that object_store takes as true, in any case.
const YES: [&str; 5] = ["true", "1", "on", "yes", "y"];
/// A request that fails is tried again this many times, within [`RETRY_TIMEOUT`].
const MAX_RETRIES: usize = 5;
const RETRY_TIMEOUT: Duration = Duration::from_secs(60);
const S3_REMEDY: &str = "check the bucket, AWS_ENDPOINT_URL, AWS_REGION and the credentials; running \
                         the command again goes on where it stopped";

pub struct Remote {
    pub(crate) objects: Box<dyn ObjectStore>,
    /// The place under the percent-encoded prefix, where 0.1.0 pushed. It is only read.
    pub(crate) encoded: Option<Box<dyn ObjectStore>>,
    pub(crate) runtime: Runtime,
    pub(crate) address: String,
    remedy: &'static str,
}

/// A store, and the one under its percent-encoded prefix if that differs.
type Stores = (Box<dyn ObjectStore>, Option<Box<dyn ObjectStore>>);

impl Remote {
    /// `address` is a folder, or `s3://BUCKET/PREFIX`. With `create`, a missing folder is made.
    pub fn open(address: &str, create: bool) -> Result<Self> {
        let ((objects, encoded), remedy) = match address.split_once("://") {
            Some(("s3", place)) => (s3(place)?, S3_REMEDY),
            None | Some(("file", _)) => (
                (folder(Path::new(address.trim_start_matches("file://")), create)?, None),
                "check the folder's permissions and free space",
            ),
            // The rest could hold a password.
            Some((scheme, _)) => {
                let problem = format!("a remote cannot begin with {scheme}://");
                return Err(Error::new(problem, "give a folder, or s3://BUCKET/PREFIX"));
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::unreadable(address.as_ref(), cause))?;
        Ok(Self {
            objects,
            encoded,
            runtime,
            address: address.trim_end_matches('/').to_owned(),
            remedy,
        })
    }

    pub(crate) fn failure(&self, cause: impl Display) -> Error {
        Error::new(redacted(cause), self.remedy).at(&self.address)
    }
}

fn redacted(cause: impl Display) -> String {
    let secrets = SECRETS.iter().filter_map(|name| env::var(name).ok());
    let text = secrets
        .filter(|secret| !secret.is_empty())
        .fold(cause.to_string(), |text, secret| text.replace(&secret, "***"));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn folder(path: &Path, create: bool) -> Result<Box<dyn ObjectStore>> {
    if create {
        std::fs::create_dir_all(path).map_err(|cause| Error::unwritable(path, cause))?;
    }
    std::fs::read_dir(path).map_err(|cause| Error::unreadable(path, cause))?;
    let store =
        LocalFileSystem::new_with_prefix(path).map_err(|cause| Error::unreadable(path, cause))?;
    Ok(Box::new(store.with_fsync(true)))
}

fn s3(place: &str) -> Result<Stores> {
    let builder = AmazonS3Builder::from_env();
    let value = |key: &Key| builder.get_config_value(key);
    let endpoint = value(&Key::S3Endpoint).or(value(&Key::Endpoint)).unwrap_or_default();
    let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
    let set_keys = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment";
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    if bucket.is_empty()
        || !bucket.chars().all(is_plain)
        || place.contains('?')
        || endpoint.contains('@')
    {
        let remedy =
            format!("write s3://BUCKET/PREFIX, and keep credentials out of addresses: {set_keys}");
        return Err(Error::new("the remote's address or endpoint is not a plain one", remedy));
    }
    let has_credentials =
        SOURCES_OF_CREDENTIALS.iter().any(|keys| keys.iter().all(|key| value(key).is_some()));
    if !is_public(&builder) && !has_credentials {
        let remedy = format!("{set_keys}, or AWS_SKIP_SIGNATURE=true for a public bucket");
        return Err(Error::new("no credentials for S3 are set", remedy));
    }
    let retry = RetryConfig {
        max_retries: MAX_RETRIES,
        retry_timeout: RETRY_TIMEOUT,
        ..Default::default()
    };
    let mut builder = builder.with_bucket_name(bucket).with_retry(retry);
    if env::var_os("AWS_TIMEOUT").is_none() {
        // The default of 30 s is too short for several parts at once on a slow line.
        builder = builder.with_config(Key::Client(ClientConfigKey::Timeout), "600s");
    }
    if endpoint.starts_with("http://") {
        builder = builder.with_allow_http(true);
    }
    let bucket = builder.build().map_err(|cause| Error::new(redacted(cause), S3_REMEDY))?;
    let under = |prefix: Location| -> Box<dyn ObjectStore> {
        Box::new(PrefixStore::new(bucket.clone(), prefix))
    };
    let encoded = Location::from(prefix);
    // A prefix with a part such as ".." cannot be taken as it is written.
    let parts = Vec::from_iter(prefix.split('/').filter(|part| !part.is_empty()));
    Ok(match Location::parse(parts.join("/")) {
        Ok(written) if written != encoded => (under(written), Some(under(encoded))),
        _ => (under(encoded), None),
    })
}

fn is_public(builder: &AmazonS3Builder) -> bool {
    let skips_signature = builder.get_config_value(&Key::SkipSignature);
    skips_signature.is_some_and(|word| YES.contains(&&*word.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_is_public_in_every_spelling_that_the_client_takes() {
        let says = |word| is_public(&AmazonS3Builder::new().with_config(Key::SkipSignature, word));
        assert!(["true", "True", "1", "YES", "on"].into_iter().all(says));
        assert!(!["false", "0", "", "maybe"].into_iter().any(says));
    }
}
