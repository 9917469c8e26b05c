//! The engine, used as a game uses it.

mod audio;
mod banks;
mod bridge;
mod captures;
mod compatibility;
mod cues;
mod damage;
mod differential;
mod errors;
mod exported_tables;
mod languages;
mod library;
mod limits;
mod link;
mod mix;
mod old_banks;
mod properties;
mod reloads;
mod scripts;
mod space;
mod streams;
mod watching;
mod worlds;
