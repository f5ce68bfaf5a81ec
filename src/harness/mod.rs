//! Work that spans turns or stands beside them. It reaches agents only through `session`, and never the terminal.

pub mod evidence;
pub mod knowledge;
pub mod structured;
