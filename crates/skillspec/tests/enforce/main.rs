//! `skillspec hook`, driven as a client drives it.
#![cfg(unix)]

mod calls;
mod clients;
mod every_client;
mod evidence;
mod exits;
mod faults;
mod guard;
mod lifetime;
mod narrowed_tools;
mod params;
mod patterns;
mod places;
mod plugin;
mod pruning;
mod real_clients;
mod receipts;
mod repository;
mod requirements;
mod session;
mod setup;
mod status;
mod tree;
mod turns;
