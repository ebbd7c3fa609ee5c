//! Sources, codecs, containers and the registry.

#![cfg(feature = "compression")]

#[path = "../support/mod.rs"]
mod support;

mod codecs;
mod custom;
mod damage;
mod framer;
mod harness;
mod hive;
mod records;
mod registry;
mod sources;
mod splits;
mod tables;
