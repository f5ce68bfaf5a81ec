//! Answers with a fixed shape, and the work built on them: plans, reviews and stories.

mod answer;
mod schema;

pub use self::answer::answer;
pub use self::schema::Schema;
