//! Long sessions, sudden death, crowds, full disks and SSH.
