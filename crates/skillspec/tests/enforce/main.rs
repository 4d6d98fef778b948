//! `skillspec hook`, driven as a client drives it.
#![cfg(unix)]

mod calls;
mod clients;
mod evidence;
mod faults;
mod lifetime;
mod session;
mod setup;
mod turns;
