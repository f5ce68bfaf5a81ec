//! Gets one prompt answered, through steering, an empty answer, failover and waiting.

use std::time::Duration;

use super::exchange::{Assignment, Ending, Exchange};
use super::failover::{self, FailoverBudget};
use super::frontend::{self, Frontend};
use super::request::{self, NativeCommand, Request};
use super::route::Switch;
use super::state::Session;
use super::stop::Stop;
use super::stream::Stream;
use crate::agent::{Input, driver};
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::text;

const AFTER_EMPTY: &str = "Your last reply was empty. Please answer the request above.";
const AFTER_CUT: &str = "Your last reply was cut short. Please finish the request above.";
const HOOK_SAW_HANDOFF: &str = "the hook also saw the earlier turns that were handed over; \
                                reword the prompt, start a new session, or change the hook";

pub struct Attempts<'a> {
    pub session: &'a mut Session,
    pub request: &'a Request,
    pub budget: FailoverBudget,
    pub stream: &'a mut Stream,
    pub stop: &'a Stop,
    pub ui: &'a mut dyn Frontend,
}

/// What an attempt sends.
enum Sending {
    Prompt,
    Steering(String),
    Reminder(&'static str),
}

impl Attempts<'_> {
    pub async fn until_answered(mut self) -> Result<()> {
        let answered = self.send_until_answered().await;
        // An agent ends only what its running attempt has started, and an earlier one may have left a command.
        let may_have_left_work = self.budget.has_waited && self.stream.has_run_a_tool;
        if may_have_left_work && answered.as_ref().is_err_and(Error::is_stop) {
            self.session.route.slot.close().await;
        }
        answered?;
        let Session { guard, recorder, .. } = &mut *self.session;
        self.stop.guard(guard.offer_to_keep(recorder, self.ui)).await
    }

    async fn send_until_answered(&mut self) -> Result<()> {
        let mut sending = Sending::Prompt;
        let mut was_reminded = false;
        loop {
            sending = match self.attempt(&sending).await {
                Ok(Ending::Redirected(text)) => Sending::Steering(text),
                Ok(Ending::Yielded(cause)) => {
                    // If no fallback can start, the agent is left to its own retries after all.
                    self.fail_over(&cause).await?;
                    Sending::Prompt
                }
                Ok(_) if self.stream.has_content => return Ok(()),
                // Many of an agent's own commands have nothing to say.
                Ok(_) if self.native_line(&sending).is_some() => {
                    return self
                        .record(Event::info(format!("{} ran the command", self.provider())));
                }
                Ok(_) if was_reminded => return Err(self.empty_answer()),
                Ok(_) => {
                    was_reminded = true;
                    self.record(Event::info("the answer was empty; trying once more"))?;
                    Sending::Reminder(AFTER_EMPTY)
                }
                Err(error) if error.allows_failover() => {
                    if !self.fail_over(&error).await? {
                        self.wait_for_reset(error).await?;
                    }
                    Sending::Prompt
                }
                // Text that was refused is kept from every later handoff.
                Err(error) if matches!(error.code, Code::PromptBlocked | Code::PromptTooLarge) => {
                    match sending {
                        Sending::Prompt => {
                            self.session.recorder.store(&Event::PromptWithdrawn)?;
                            return Err(error);
                        }
                        Sending::Steering(_) => {
                            let reason = text::redact(&error.message);
                            self.record(Event::SteeringBlocked { reason })?;
                            Sending::Reminder(AFTER_CUT)
                        }
                        Sending::Reminder(_) => return Err(error),
                    }
                }
                Err(error) => return Err(error),
            };
        }
    }

    fn record(&mut self, event: Event) -> Result<()> {
        self.session.recorder.record(event, self.ui)
    }

    fn provider(&self) -> String {
        self.session.provider().name.clone()
    }

    /// The command that the active agent is to run itself, in place of the prompt.
    fn native_line(&self, sending: &Sending) -> Option<String> {
        let native = self.request.native_command()?;
        let agent = self.session.route.agent()?;
        let keeps_framing = self.request.framing.is_none() || agent.takes_text_with_a_command();
        let applies = matches!(sending, Sending::Prompt) && native.provider == self.provider();
        (applies && keeps_framing).then(|| native.line.clone())
    }

    fn input(&self, sending: &Sending) -> Input {
        let Request { prompt, framing, images, schema, .. } = self.request;
        let command = self.native_line(sending);
        let (text, images) = match sending {
            Sending::Prompt => {
                let context = self.session.conversation().context();
                let framing = framing.as_ref().map(|framing| format!("{framing}\n\n"));
                let prompt = if command.is_some() { "" } else { prompt };
                (format!("{context}{}{prompt}", framing.unwrap_or_default()), images.clone())
            }
            Sending::Steering(text) => (text.clone(), Vec::new()),
            Sending::Reminder(text) => ((*text).to_owned(), Vec::new()),
        };
        Input { text, command, images, schema: schema.clone() }
    }

    fn warn_if_command_is_lost(&mut self, sending: &Sending, input: &Input) -> Result<()> {
        let (Sending::Prompt, None, Some(native)) =
            (sending, &input.command, self.request.native_command())
        else {
            return Ok(());
        };
        let NativeCommand { provider, line, has_stand_in } = native;
        let name = line.split(' ').next().unwrap_or(line);
        self.record(Event::warning(if *has_stand_in {
            format!("{name} runs without the settings that only {provider} has")
        } else {
            format!("{name} is {provider}'s own command, and here it goes to the model as text")
        }))
    }

    async fn attempt(&mut self, sending: &Sending) -> Result<Ending> {
        let setup =
            self.stop.guard(self.session.prepare_exchange(self.request.access(), self.ui)).await?;
        let provider = self.provider();
        let mut input = self.input(sending);
        self.warn_if_command_is_lost(sending, &input)?;
        let agent = self.session.route.agent().ok_or_else(Error::cancelled)?;
        let is_command_alone = input.command.is_some() && !agent.takes_text_with_a_command();
        if let Some(limit) = agent.input_limit(&setup)
            && limit.room_beside(&input.text).is_none()
        {
            return Err(request::too_large(&format!("{provider}'s limit of {limit}")));
        }
        if !input.images.is_empty() && !agent.takes_images() {
            input.images.clear();
            let warning = format!("{provider} takes no images here, so it gets only their paths");
            self.record(Event::warning(warning))?;
        }
        let is_bare_command =
            is_command_alone && (!input.text.is_empty() || self.session.missed("").is_some());
        if is_bare_command {
            let warning = format!(
                "{provider} takes nothing beside its own command, so piped text and earlier turns wait for the next prompt"
            );
            self.record(Event::warning(warning))?;
        }
        let handoff = if is_bare_command {
            String::new()
        } else {
            self.session.hand_off(&input.text, self.ui)?
        };
        input.text.insert_str(0, &handoff);
        let assignment =
            if is_bare_command { Assignment::BareCommand(input) } else { Assignment::Turn(input) };
        self.stream.has_content = false;
        let exchange = Exchange {
            recorder: &mut self.session.recorder,
            setup: &setup,
            stream: self.stream,
            guard: &mut self.session.guard,
            stop: self.stop,
            retries: self.budget.retries_of(&provider),
            ui: self.ui,
        };
        match exchange.run(assignment, &mut self.session.route.slot).await {
            Err(error) if error.code == Code::PromptBlocked && !handoff.is_empty() => {
                Err(error.hint(HOOK_SAW_HANDOFF))
            }
            ending => ending,
        }
    }

    fn empty_answer(&self) -> Error {
        let message =
            format!("{} ended the turn twice with no answer and no tool call", self.provider());
        Error::failed(Code::EmptyAnswer, message).hint("try again, or choose another model")
    }

    /// Returns whether another provider has taken over. It stays the active one.
    async fn fail_over(&mut self, cause: &Error) -> Result<bool> {
        let from = self.provider();
        let left = self.session.provider().plugin;
        while let Some(next) = self.budget.next_fallback(&from) {
            let to = next.name.clone();
            let Session { route, recorder, .. } = &mut *self.session;
            let switch =
                route.switch(next, Switch::Failover(self.request.access()), recorder, self.ui);
            match self.stop.guard(switch).await {
                Err(error) if error.is_stop() => return Err(error),
                Err(error) => {
                    let warning = format!("fallback {to} is skipped: {}", error.message);
                    self.record(Event::warning(text::redact(&warning)))?;
                }
                Ok(()) => {
                    self.stream.answer.clear();
                    self.record(Event::Failover { from, to: to.clone(), reason: cause.code })?;
                    self.session.store_limits()?;
                    if left != Plugin::Local && left != self.session.provider().plugin {
                        let label = driver(left).label;
                        let text = format!(
                            "the rules and hooks in {label}'s own settings do not reach {to}"
                        );
                        self.record(Event::info(text))?;
                    }
                    if !self.request.read_only
                        && let Some(warning) = self.session.route.tell_sandbox_warning()
                    {
                        self.record(Event::warning(format!("with {to}, {warning}")))?;
                    }
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Fails with `cause` if there is no waiting it out.
    async fn wait_for_reset(&mut self, cause: Error) -> Result<()> {
        let stated = failover::time_to_reset(self.session.conversation(), &self.provider());
        let wait = self.budget.next_wait(&cause, stated).ok_or(cause)?;
        wait_out_limit(self.session, wait, self.stop, self.ui).await
    }
}

pub async fn wait_out_limit(
    session: &mut Session,
    wait: Duration,
    stop: &Stop,
    ui: &mut dyn Frontend,
) -> Result<()> {
    let warning =
        format!("{} is rate limited; waiting {}", session.provider().name, text::duration(wait));
    session.recorder.record(Event::warning(warning), ui)?;
    frontend::pause(stop, ui, wait).await
}
