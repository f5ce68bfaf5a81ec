//! Taking the keyboard, and leaving it to the user's own shell between Ctrl-Z and `fg`.

use crate::term::keyboard::{self, Keyboard};
use crate::term::{Console, signals};

impl Console {
    pub(in crate::term) fn take_keyboard(&mut self) {
        let watch = &mut self.watch;
        if watch.typing.keyboard.is_some() || watch.unattended || signals::has_left() {
            return;
        }
        watch.typing.keyboard = Keyboard::take();
        if watch.typing.keyboard.is_none() {
            return;
        }
        watch.is_away = false;
        if self.out.screen.is_rich() && Keyboard::READS_DURING_TURNS {
            keyboard::enable_key_modes();
        }
    }

    /// In the background, the job stops here until `fg`, as any program does that reads the terminal.
    pub(in crate::term) fn wait_for_keyboard(&mut self) {
        let is_wanted = (self.watch.is_away || self.is_interactive()) && !signals::has_left();
        if self.watch.typing.keyboard.is_none() && is_wanted {
            keyboard::wait_for_foreground();
        }
        self.take_keyboard();
    }

    pub(in crate::term) fn suspend(&mut self) {
        self.out.screen.hide_footer();
        self.out.screen.end_terminal_line();
        self.watch.typing.keyboard = None;
        self.watch.is_away = true;
        signals::suspend();
        // Others have written to the screen since.
        if let Some(question) = &mut self.watch.question {
            question.describe_again();
        }
        self.take_keyboard();
    }
}
