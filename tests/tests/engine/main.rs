//! The engine, used as a game uses it.

mod audio;
mod banks;
mod bridge;
mod captures;
mod cues;
mod damage;
mod errors;
mod languages;
mod library;
mod limits;
mod link;
mod mix;
mod properties;
mod reloads;
mod scripts;
mod space;
mod streams;
mod watching;
