//! Whole tables: listing, scans, writes, recovery, object stores and the catalog.

#[path = "../support/mod.rs"]
mod support;

mod catalog;
mod distributed;
mod faulty;
mod fixture;
mod listing;
#[cfg(feature = "object-store")]
mod object_stores;
mod overwriting;
mod recovery;
mod scanning;
#[cfg(any(feature = "s3", feature = "hdfs"))]
mod servers;
mod writing;
