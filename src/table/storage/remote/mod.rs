//! Tables in an object store or in HDFS.

#[cfg(feature = "s3")]
mod aws;
mod connection;
mod download;
mod folder;
mod redact;
mod upload;
mod url;

pub use folder::ObjectStorage;
pub(super) use url::open_url;
