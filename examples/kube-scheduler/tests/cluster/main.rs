//! The scheduler against a real etcd and kube-apiserver, under its shipped RBAC.

mod cluster;
mod faults;
mod proxy;
mod scheduling;
#[path = "../support/mod.rs"]
mod support;
