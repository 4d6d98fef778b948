//! What happens when the user interrupts a command.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

#[cfg(unix)]
const ENDING: &[i32] = {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    &[SIGINT, SIGTERM, SIGQUIT, SIGHUP]
};
#[cfg(not(unix))]
const ENDING: &[i32] = signal_hook::consts::TERM_SIGNALS;

/// From now on, a signal that would end the program sets the returned flag instead.
pub(crate) fn catch() -> Arc<AtomicBool> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in ENDING {
        let _ = signal_hook::flag::register(*signal, Arc::clone(&interrupted));
    }
    interrupted
}

/// From now on, a signal that ends the program first stops git and removes temporary clones.
pub(crate) fn clean_up_first() {
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(ENDING) {
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let die = || drop(signal_hook::low_level::emulate_default_handler(signal));
                skillspec_parser::cleanup::before_exit(die);
            }
        });
    }
}
