//! Linux machines with other sandboxes and users than this one has.

use super::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Bubblewrap,
    /// Bubblewrap is installed and cannot make a namespace, as on Ubuntu 24.04.
    LandlockAlone,
    NoSandbox,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum User {
    Root,
    Ordinary,
}

/// A seccomp program that fails `landlock_create_ruleset`, which is call 444 everywhere, with `ENOSYS`.
const WITHOUT_LANDLOCK: [(u16, u8, u8, u32); 4] =
    [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x5_0026), (0x06, 0, 0, 0x7fff_0000)];

impl World {
    /// Has `codexa` start on that machine. It needs bubblewrap 0.8.
    pub fn move_to(&mut self, machine: Machine, user: User) {
        let is_root = rustix::process::geteuid().is_root();
        if machine == Machine::Bubblewrap && is_root == (user == User::Root) {
            return;
        }
        let identity = match (user, machine) {
            (User::Root, Machine::Bubblewrap) => "--uid 0 --gid 0 --cap-add ALL",
            (User::Root, _) => "--uid 0 --gid 0 --cap-add ALL --cap-drop CAP_SYS_ADMIN",
            (User::Ordinary, _) => "--uid 1000 --gid 1000 --cap-drop ALL",
        };
        let filter = self.root.join("filter");
        let bytes = WITHOUT_LANDLOCK.map(|(code, if_true, if_false, value)| {
            [&code.to_ne_bytes()[..], &[if_true, if_false], &value.to_ne_bytes()].concat()
        });
        self.write(&filter, bytes.concat());
        let limits = match machine {
            Machine::Bubblewrap => String::new(),
            Machine::LandlockAlone => "--disable-userns".to_owned(),
            Machine::NoSandbox => format!("--disable-userns --seccomp 9 9<{}", filter.display()),
        };
        let binary = Self::binary();
        // Codex keeps a folder in /tmp for each user id, which must belong to the real user of that id.
        let project = env!("CARGO_MANIFEST_DIR");
        let own_tmp =
            format!("--tmpfs /tmp --bind {project:?} {project:?} --bind {binary:?} {binary:?}");
        let script = format!(
            "exec bwrap --dev-bind / / {own_tmp} --unshare-user {identity} {limits} {binary:?} \"$@\""
        );
        self.program = self.install("codexa", &script);
    }
}
