//! Answers with a fixed shape, and the work built on them: plans, reviews and stories.

mod answer;
mod git;
mod plan;
mod review;
mod schema;
mod stories;

pub use self::answer::answer;
pub use self::git::{changes, is_repository};
pub use self::plan::{Draft, Outline};
pub use self::review::{NO_CHANGES, check_diff_size, review, review_by};
pub use self::schema::Schema;
pub use self::stories::{Stories, apply_ralph_config};
