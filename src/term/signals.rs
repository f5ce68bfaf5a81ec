//! Signals and panics. Work in progress gets a moment to stop and record that; then the terminal is restored,
//! every child is ended, and we exit.

use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use tokio::sync::watch;

use super::keyboard;

const GRACE: Duration = Duration::from_secs(3);
const INTERRUPTED: u8 = 130;
const HUNG_UP: u8 = 129;

static RAISED: LazyLock<watch::Sender<u64>> = LazyLock::new(|| watch::Sender::new(0));
static HANDLED: AtomicU64 = AtomicU64::new(0);
/// Whether something will notice a signal soon, and stop by itself.
static LISTENING: AtomicBool = AtomicBool::new(false);
static IN_SHELL: AtomicBool = AtomicBool::new(false);
static EXIT_CODE: AtomicU8 = AtomicU8::new(0);

/// Call it first, inside the runtime: rustyline chains to handlers that exist before it runs.
pub fn install() {
    std::panic::set_hook(Box::new(|panic| {
        keyboard::restore();
        crate::process::end_all();
        let hint = "finished turns are saved; `codexa --continue` resumes";
        let _ = writeln!(std::io::stderr(), "error: Codexa hit a bug: {panic}\nhint: {hint}");
        std::process::exit(1);
    }));
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        for (kind, code) in [
            (SignalKind::interrupt(), INTERRUPTED),
            (SignalKind::terminate(), 143),
            (SignalKind::hangup(), HUNG_UP),
            (SignalKind::quit(), 131),
        ] {
            if code == HUNG_UP && is_ignoring_hangups() {
                continue;
            }
            if let Ok(mut signals) = signal(kind) {
                tokio::spawn(async move {
                    while signals.recv().await.is_some() {
                        raise(code);
                    }
                });
            }
        }
    }
    #[cfg(unix)]
    tokio::spawn(async {
        let resumed = tokio::signal::unix::SignalKind::from_raw(libc::SIGCONT);
        let Ok(mut signals) = tokio::signal::unix::signal(resumed) else { return };
        while signals.recv().await.is_some() {
            keyboard::set_modes_again();
        }
    });
    #[cfg(windows)]
    tokio::spawn(async {
        while tokio::signal::ctrl_c().await.is_ok() {
            raise(INTERRUPTED);
        }
    });
}

/// Whether we run under `nohup`.
#[cfg(unix)]
fn is_ignoring_hangups() -> bool {
    // SAFETY: with no new action, the call only fills in `current`, for which all zeroes is a valid value.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

fn raise(code: u8) {
    let ends_us = code != INTERRUPTED || !IN_SHELL.load(SeqCst);
    if ends_us {
        EXIT_CODE.store(code, SeqCst);
        if !LISTENING.load(SeqCst) {
            exit(code);
        }
    }
    RAISED.send_modify(|count| *count += 1);
    let count = *RAISED.borrow();
    tokio::spawn(async move {
        tokio::time::sleep(GRACE).await;
        if ends_us && (code != INTERRUPTED || HANDLED.load(SeqCst) < count) {
            exit(code);
        }
    });
}

fn exit(code: u8) -> ! {
    keyboard::restore();
    crate::process::end_all();
    std::process::exit(code.into())
}

/// The exit code that a signal has asked for.
pub fn exit_code() -> Option<u8> {
    Some(EXIT_CODE.load(SeqCst)).filter(|code| *code != 0)
}

/// The terminal has gone, whether or not a signal says so.
pub(super) fn note_hangup() {
    EXIT_CODE.store(HUNG_UP, SeqCst);
}

pub(super) fn set_listening(listening: bool) {
    LISTENING.store(listening, SeqCst);
}

/// In the shell, Ctrl-C ends a turn and never the program. Returns the earlier setting.
pub(super) fn set_in_shell(in_shell: bool) -> bool {
    IN_SHELL.swap(in_shell, SeqCst)
}

/// Forgets signals that were meant for something that has ended.
pub(super) fn discard_pending() {
    HANDLED.store(*RAISED.borrow(), SeqCst);
}

/// Completes at a signal that has not been handled yet. Safe to cancel.
pub(super) async fn next() {
    let _ = RAISED.subscribe().wait_for(|count| *count > HANDLED.load(SeqCst)).await;
    discard_pending();
}
