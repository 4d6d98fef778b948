//! What holds across the whole product: its voice, its docs, its schemas and its layering.

#[cfg(unix)]
mod action;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod first_steps;
mod layers;
mod owners;
mod schemas;
mod voice;
#[cfg(unix)]
mod walk;
