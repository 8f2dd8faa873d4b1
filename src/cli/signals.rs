//! Ctrl-C, a scheduler's SIGTERM, a hangup and the end of a Python caller, which all stop a command.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::interrupt::{CancelToken, LIFELINE, was_terminated};

/// How long a command whose caller has ended may take to keep its steps.
const GRACE: Duration = Duration::from_secs(3);

/// The token of the command that is at work, if one is.
static AT_WORK: Mutex<Option<CancelToken>> = Mutex::new(None);

/// It stays set until the next command, since the pager may have ended by the time that its Ctrl-C is handled here.
static IS_PAGING: AtomicBool = AtomicBool::new(false);

pub fn leave_ctrl_c_to_the_pager() {
    IS_PAGING.store(true, Ordering::SeqCst);
}

fn at_work() -> MutexGuard<'static, Option<CancelToken>> {
    AT_WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first signal asks a command to stop. A second, or one between commands, ends the process.
pub fn listen() {
    let on_signal = || match &*at_work() {
        Some(token) if !token.is_cancelled() => token.cancel(),
        None if IS_PAGING.load(Ordering::SeqCst) && !was_terminated() => {}
        _ => std::process::exit(1),
    };
    // This fails only if a program that embeds us has its own handler, which then decides.
    telling_terminations(|| ctrlc::set_handler(on_signal).is_ok());
    if std::env::var_os(LIFELINE).is_some() {
        let outlive_no_caller = move || {
            let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
            on_signal();
            std::thread::sleep(GRACE);
            std::process::exit(1)
        };
        let _ = std::thread::Builder::new().spawn::<_, ()>(outlive_no_caller);
    }
}

/// The handler cannot tell signals apart, so a hangup or SIGTERM is noted before it goes on as Ctrl-C.
#[cfg(unix)]
fn telling_terminations(set_handler: impl FnOnce() -> bool) {
    use std::sync::atomic::AtomicUsize;
    type Handler = extern "C" fn(libc::c_int);
    // It is called directly, since the line editor takes SIGINT for itself at the prompt.
    static HANDLER: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn on_termination(signal: libc::c_int) {
        crate::interrupt::TERMINATED.store(true, Ordering::Relaxed);
        // SAFETY: it is the handler that was set for this signal, and was stored before this one took its place.
        unsafe { std::mem::transmute::<usize, Handler>(HANDLER.load(Ordering::SeqCst))(signal) };
    }
    // SAFETY: an all-zero `sigaction` is valid, and with a null new action the call only reads the old one.
    let was_ignored = unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut old) == 0
            && old.sa_sigaction == libc::SIG_IGN
    };
    if set_handler() {
        let noted = on_termination as *const () as libc::sighandler_t;
        // SAFETY: the handler only stores a flag and calls the earlier one.
        unsafe {
            let mut earlier: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGTERM, std::ptr::null(), &mut earlier);
            HANDLER.store(earlier.sa_sigaction, Ordering::SeqCst);
            libc::signal(libc::SIGTERM, noted);
            // `nohup` makes a process ignore hangups, which setting the handler has undone.
            libc::signal(
                libc::SIGHUP,
                if was_ignored { libc::SIG_IGN } else { noted },
            );
        }
    }
}

#[cfg(not(unix))]
fn telling_terminations(set_handler: impl FnOnce() -> bool) {
    set_handler();
}

/// Does `work`, with a token that a signal cancels.
pub fn while_working<T>(work: impl FnOnce(CancelToken) -> T) -> T {
    let token = CancelToken::default();
    *at_work() = Some(token.clone());
    IS_PAGING.store(false, Ordering::SeqCst);
    let outcome = work(token);
    *at_work() = None;
    outcome
}
