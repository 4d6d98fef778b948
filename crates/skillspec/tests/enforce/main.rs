//! `skillspec hook`, driven as a client drives it.
#![cfg(unix)]

mod calls;
mod clients;
mod every_client;
mod evidence;
mod faults;
mod lifetime;
mod patterns;
mod real_clients;
mod session;
mod setup;
mod status;
mod turns;
