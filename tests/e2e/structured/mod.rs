//! Schemas, plans, reviews, stories and races.
