//! Answers with a schema: plans, reviews and stories.
