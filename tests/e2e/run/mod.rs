//! Verified runs, their ledger, and races.

mod agents;
mod checks;
mod commit;
mod concerns;
mod corpus;
mod crashes;
mod escalate;
mod guard;
mod in_the_shell;
mod ledger;
mod race;
mod repairs;
