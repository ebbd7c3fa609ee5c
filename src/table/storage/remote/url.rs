//! Picks and sets up the store for a URL.

use std::sync::Arc;

use object_store::ObjectStore;

use super::ObjectStorage;
use super::connection::{Connection, Runtime};
use super::redact::{redact, secrets_in_environment};
use crate::error::{Error, Result};
use crate::table::storage::unsupported_scheme;

/// As in Hadoop, the path is taken as written: `%2F` is part of a folder's name.
pub(in crate::table::storage) fn open_url(url: &str) -> Result<ObjectStorage> {
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    let scheme = scheme.to_ascii_lowercase();
    let (authority, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
        None => ("", rest),
    };
    let has_folders = matches!(scheme.as_str(), "hdfs" | "viewfs");
    let is_port = |port: &str| has_folders && port.parse::<u16>().is_ok();
    if rest.contains('?') || authority.rsplit_once(':').is_some_and(|(_, after)| !is_port(after)) {
        // The URL is left out of the message on purpose.
        return Err(Error::invalid(format!("this {scheme} URL seems to hold credentials"))
            .with_fix(
                "give only the bucket and the path, and put credentials in the environment",
            ));
    }
    let base_url = format!("{scheme}://{authority}");
    let (runtime, mut secrets) = (Runtime::new()?, secrets_in_environment());
    let built = {
        let _inside_runtime = runtime.handle.enter();
        build(&scheme, authority, &runtime, &mut secrets)
            .ok_or_else(|| unsupported_scheme(&scheme))?
    };
    let store = built
        .map_err(|error| Error::invalid(redact(&error.to_string(), &secrets)).in_file(&base_url))?;
    let storage = ObjectStorage::over(Connection { store, runtime, secrets }, &base_url, path);
    Ok(ObjectStorage { has_folders, ..storage })
}

/// `None` if this build has no store for the scheme.
#[allow(unused_variables, clippy::ptr_arg, reason = "which arms are built depends on the features")]
fn build(
    scheme: &str,
    authority: &str,
    runtime: &Runtime,
    secrets: &mut Vec<String>,
) -> Option<object_store::Result<Arc<dyn ObjectStore>>> {
    let url = format!("{scheme}://{authority}");
    // The default of ten retries leaves a user waiting for minutes on a wrong endpoint.
    #[cfg(any(feature = "s3", feature = "gcs", feature = "azure"))]
    let retry = object_store::RetryConfig { max_retries: 6, ..Default::default() };
    match scheme {
        #[cfg(feature = "s3")]
        "s3" | "s3a" | "s3n" => {
            let builder = super::aws::builder(secrets).with_bucket_name(authority);
            Some(builder.with_retry(retry).build().map(|store| Arc::new(store) as _))
        }
        #[cfg(feature = "gcs")]
        "gs" => {
            let builder = object_store::gcp::GoogleCloudStorageBuilder::from_env().with_url(url);
            Some(builder.with_retry(retry).build().map(|store| Arc::new(store) as _))
        }
        #[cfg(feature = "azure")]
        "abfs" | "abfss" => {
            let builder = object_store::azure::MicrosoftAzureBuilder::from_env().with_url(url);
            Some(builder.with_retry(retry).build().map(|store| Arc::new(store) as _))
        }
        #[cfg(feature = "hdfs")]
        "hdfs" | "viewfs" => {
            let builder = hdfs_native_object_store::HdfsObjectStoreBuilder::new()
                .with_io_runtime(runtime.handle.clone());
            // With no name node in the URL, Hadoop's configuration gives one.
            let builder = if authority.is_empty() { builder } else { builder.with_url(url) };
            Some(builder.build().map(|store| Arc::new(store) as _))
        }
        _ => None,
    }
}
