//! A real `sshd`.

use std::net::TcpListener;

use crate::support::World;
use crate::support::command::Cmd;

/// Starts `sshd` on loopback, with keys made for it, and returns a way to run a line through it.
pub fn ssh_into(world: &World) -> impl Fn(&str) -> Cmd {
    let root = world.root.display().to_string();
    let keys = "for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done";
    world
        .sh(&format!("{keys}; unset TERM; export -p > environment"))
        .cwd(&world.root)
        .run()
        .success();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\nStrictModes no\n\
         AuthenticationMethods publickey\nPermitUserRC no\nPidFile none\nSetEnv HOME={root}/home\n"
    );
    world.write(world.root.join("sshd_config"), config);
    world.write(
        world.root.join("known_hosts"),
        format!("[127.0.0.1]:{port} {}", world.read(world.root.join("host.pub"))),
    );
    let server = world
        .command("/usr/sbin/sshd", &["-D", "-e", "-f", &format!("{root}/sshd_config")])
        .spawn();
    server.wait_for_stderr("listening");
    let ssh = format!(
        "-t -F none -o BatchMode=yes -o UserKnownHostsFile={root}/known_hosts -i {root}/user -p {port} 127.0.0.1"
    );
    move |line| {
        let _keeps_running = &server;
        let remote = format!(". {root}/environment && cd {root}/work && {line}");
        world.command("ssh", &ssh.split(' ').collect::<Vec<_>>()).args(&[&remote]).term("dumb")
    }
}
