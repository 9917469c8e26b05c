//! One attached client, as the game's own thread serves it during an update. Nothing here waits.

use std::collections::VecDeque;
use std::sync::mpsc::{TryRecvError, TrySendError};
use std::time::{Duration, Instant};

use super::messages::Response;
use super::server::{SessionChannels, ToClient, ToGame};
use crate::Bank;
use crate::controller::Controller;
use crate::handles::MAIN_UNIT;
use crate::observer::ObserverSlot;
use crate::status::DeviceCounts;

const REPORT_INTERVAL: Duration = Duration::from_millis(25);
const MAX_EVENTS_PER_REPORT: usize = 4096;
const MAX_REQUESTS_PER_UPDATE: usize = 32;

pub(super) struct Session {
    channels: SessionChannels,
    /// Responses for which the channel had no room. While any wait, the client is not served.
    unsent: VecDeque<ToClient>,
    /// The generation of the program that the client was last told about.
    reported_generation: Option<u32>,
    last_report: Instant,
}

/// The client has gone.
pub(super) struct Disconnected;

impl Session {
    /// Makes the client the engine's observer.
    pub fn begin(
        channels: SessionChannels,
        controller: &mut Controller,
        observer: &mut ObserverSlot,
    ) -> Self {
        observer.begin(controller, 8 * MAX_EVENTS_PER_REPORT, false);
        let last_report = Instant::now();
        Self { channels, unsent: VecDeque::new(), reported_generation: None, last_report }
    }

    /// Carries out the client's requests, and sends a report if one is due.
    pub fn serve(
        &mut self,
        controller: &mut Controller,
        observer: &mut ObserverSlot,
        device: DeviceCounts,
    ) -> Result<(), Disconnected> {
        // Requests wait while the audio thread is behind, so that swaps do not pile up.
        if controller.can_send() {
            self.serve_requests(controller, observer)?;
        }

        self.flush()?;
        if self.unsent.is_empty() && self.last_report.elapsed() >= REPORT_INTERVAL {
            self.last_report = Instant::now();
            self.report_changed_banks(controller);
            let report = observer.report(controller, device, MAX_EVENTS_PER_REPORT);
            self.respond(Response::Report(report.into()));
        }
        self.flush()
    }

    fn serve_requests(
        &mut self,
        controller: &mut Controller,
        observer: &mut ObserverSlot,
    ) -> Result<(), Disconnected> {
        for _ in 0..MAX_REQUESTS_PER_UPDATE {
            self.flush()?;
            if !self.unsent.is_empty() {
                break;
            }
            match self.channels.incoming.try_recv() {
                Ok(ToGame::Request(request)) => {
                    if let Err(error) = observer.apply(controller, request) {
                        self.respond(Response::Refusal(error.to_string()));
                    }
                }
                Ok(ToGame::Edit(bank)) => {
                    // Linking takes milliseconds, so an update takes in only one edit.
                    self.serve_edit(controller, bank);
                    break;
                }
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Err(Disconnected),
            }
        }
        Ok(())
    }

    fn serve_edit(&mut self, controller: &mut Controller, bank: Result<Bank, String>) {
        let outcome = bank.and_then(|bank| reload_edit(controller, &bank));
        self.report_changed_banks(controller);
        self.respond(Response::Edited);
        if let Err(cause) = outcome {
            self.respond(Response::Refusal(cause));
        }
    }

    fn report_changed_banks(&mut self, controller: &Controller) {
        if self.reported_generation != Some(controller.generation()) {
            self.reported_generation = Some(controller.generation());
            let banks = controller.banks().iter().map(|(_, bank)| bank.clone()).collect();
            self.unsent.push_back(ToClient::Banks(banks));
        }
    }

    fn respond(&mut self, response: Response) {
        self.unsent.push_back(ToClient::Response(response));
    }

    /// Passes on as many responses as the channel has room for.
    fn flush(&mut self) -> Result<(), Disconnected> {
        while let Some(message) = self.unsent.pop_front() {
            match self.channels.outgoing.try_send(message) {
                Ok(()) => {}
                Err(TrySendError::Full(message)) => {
                    self.unsent.push_front(message);
                    break;
                }
                Err(TrySendError::Disconnected(_)) => return Err(Disconnected),
            }
        }
        Ok(())
    }
}

/// An edit leaves out the audio that the game has, so that is filled in from the present banks.
fn reload_edit(controller: &mut Controller, edit: &Bank) -> Result<(), String> {
    let banks = controller.banks();
    let complete = edit.in_place_of(banks.main(), banks.iter().map(|(_, bank)| bank));
    controller.reload(MAIN_UNIT, &complete).map_err(|error| error.to_string())
}
