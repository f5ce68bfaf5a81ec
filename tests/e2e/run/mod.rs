//! Verified runs, their ledger, and races.

mod agents;
mod crashes;
mod guard;
mod ledger;
mod race;
mod repairs;
