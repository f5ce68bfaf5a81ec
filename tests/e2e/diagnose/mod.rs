//! `doctor`, `inspect` and `/diagnose`.

mod doctor;
mod github;
mod inspect;
