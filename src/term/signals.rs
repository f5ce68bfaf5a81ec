//! Signals and panics. Work in progress gets a moment to stop and record that; then the terminal is restored,
//! every child is ended, and we exit.

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;

use super::keyboard;
use crate::config::OnHangup;

const GRACE: Duration = Duration::from_secs(3);
const INTERRUPTED: u8 = 130;
const HUNG_UP: u8 = 129;
const QUIT: u8 = 131;
const TERMINATED: u8 = 143;
const MOVED: u8 = 0;

static RAISED: LazyLock<watch::Sender<u64>> = LazyLock::new(|| watch::Sender::new(0));
static HANDLED: AtomicU64 = AtomicU64::new(0);
/// Whether something will notice a signal soon, and stop by itself.
static LISTENING: AtomicBool = AtomicBool::new(false);
static IN_SHELL: AtomicBool = AtomicBool::new(false);
/// From Ctrl-Z until a moment after we go on.
static SUSPENDED: AtomicBool = AtomicBool::new(false);
static EXIT_CODE: ExitCode = ExitCode::none();
/// Set once the terminal is no longer ours. We exit with it when the work has ended.
static LEFT_WITH: ExitCode = ExitCode::none();
static ACTIVITY: Mutex<Activity> = Mutex::new(Activity::Other);

/// What the shell is doing, which decides what the loss of its terminal does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    /// Work that another terminal can rejoin.
    Work(OnHangup),
    /// Another program has the terminal, such as an editor with unsaved text.
    Lending,
    Other,
}

struct ExitCode(AtomicU16);

impl ExitCode {
    const fn none() -> Self {
        Self(AtomicU16::new(u16::MAX))
    }

    fn get(&self) -> Option<u8> {
        self.0.load(SeqCst).try_into().ok()
    }

    fn set(&self, code: u8) {
        self.0.store(code.into(), SeqCst);
    }
}

fn activity() -> MutexGuard<'static, Activity> {
    ACTIVITY.lock().unwrap_or_else(PoisonError::into_inner)
}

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
            (SignalKind::terminate(), TERMINATED),
            (SignalKind::hangup(), HUNG_UP),
            (SignalKind::quit(), QUIT),
        ] {
            if code == HUNG_UP && is_ignoring_hangups() {
                continue;
            }
            if let Ok(mut signals) = signal(kind) {
                tokio::spawn(async move {
                    while signals.recv().await.is_some() {
                        receive(code);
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
            receive(INTERRUPTED);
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

fn receive(code: u8) {
    let is_ignored = match code {
        HUNG_UP => outlive_hangup(),
        // A shell that hangs up also terminates its stopped jobs.
        TERMINATED if SUSPENDED.load(SeqCst) && keyboard::is_gone() => outlive_hangup(),
        // The keys of the old terminal no longer count.
        INTERRUPTED | QUIT => LEFT_WITH.get() == Some(MOVED),
        _ => false,
    };
    if !is_ignored {
        raise(code);
    }
}

fn raise(code: u8) {
    let ends_us = code != INTERRUPTED || !IN_SHELL.load(SeqCst);
    if ends_us {
        EXIT_CODE.set(code);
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
    EXIT_CODE.get()
}

pub fn has_hung_up() -> bool {
    exit_code() == Some(HUNG_UP)
}

/// Whether the terminal is no longer ours, so that nothing is read from it or written to it.
pub fn has_left() -> bool {
    LEFT_WITH.get().is_some()
}

/// The terminal has gone, whether or not a signal says so.
pub(super) fn note_hangup() {
    if !outlive_hangup() {
        EXIT_CODE.set(HUNG_UP);
    }
}

/// Returns whether we go on without the terminal.
pub(super) fn outlive_hangup() -> bool {
    let activity = activity();
    if *activity == Activity::Work(OnHangup::Continue) && !has_left() {
        LEFT_WITH.set(HUNG_UP);
    }
    has_left()
}

/// Leaves the session to another terminal, and tells this one. Returns `false` if that has to wait.
pub(super) fn give_way() -> bool {
    // The new terminal can be quicker than the signal that says the old one has gone.
    if keyboard::is_gone() {
        receive(HUNG_UP);
        return true;
    }
    let activity = activity();
    let more = match *activity {
        _ if has_left() => return true,
        Activity::Lending => return false,
        Activity::Work(_) => " This one is free again when the turn has ended.",
        Activity::Other => "",
    };
    LEFT_WITH.set(MOVED);
    keyboard::say_farewell(&format!("\nAnother terminal has taken this session over.{more}\n"));
    if *activity == Activity::Other {
        raise(MOVED);
    }
    // With a handler, Ctrl-Z here cannot stop the turn.
    #[cfg(unix)]
    let _ = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(libc::SIGTSTP));
    true
}

pub(super) fn is_in_work() -> bool {
    matches!(*activity(), Activity::Work(_))
}

pub(super) fn set_activity(next: Activity) {
    let mut activity = activity();
    *activity = next;
    if let (Activity::Other, Some(code), None) = (next, LEFT_WITH.get(), exit_code()) {
        EXIT_CODE.set(code);
    }
}

/// Returns when the job is continued.
pub(super) fn suspend() {
    SUSPENDED.store(true, SeqCst);
    keyboard::Keyboard::suspend();
    tokio::spawn(async {
        tokio::time::sleep(GRACE).await;
        SUSPENDED.store(false, SeqCst);
    });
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
