//! `skillspec hook`, driven as a client drives it.
#![cfg(unix)]

mod calls;
mod clients;
mod every_client;
mod evidence;
mod faults;
mod lifetime;
mod patterns;
mod places;
mod real_clients;
mod receipts;
mod repository;
mod session;
mod setup;
mod status;
mod tree;
mod turns;
