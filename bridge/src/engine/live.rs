//! The link on the game's own thread, which only ever tries its two channels.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, TryRecvError, TrySendError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use super::Engine;
use super::linking::MAIN;
use crate::link::announcement::{Announcement, Posted};
use crate::link::server::{self, Arrival, Departure, Session};
use crate::link::{Response, SECRET_BYTES};
use crate::{Bank, Error, LinkInfo, LinkSettings};

const REPORT_EVERY: Duration = Duration::from_millis(25);
const MOST_SIGHTINGS: usize = 4096;

pub(super) struct Link {
    sessions: Receiver<Session>,
    visit: Option<Visit>,
    is_over: Arc<AtomicBool>,
    port: u16,
    thread: Option<JoinHandle<()>>,
    posted: Option<Posted>,
}

pub(crate) struct Visit {
    session: Session,
    /// While any waits, nothing is done for the peer.
    unsent: VecDeque<Departure>,
    told_generation: Option<u32>,
    reported: Instant,
}

impl Drop for Link {
    /// Afterwards the port is free, and the library may be unloaded.
    fn drop(&mut self) {
        // While the port is still this game's, and so the announcement is too.
        self.posted = None;
        self.is_over.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}

fn refusal(problem: impl std::fmt::Display) -> Error {
    Error::Link { problem: problem.to_string() }
}

impl Engine {
    /// Lets Studio on this machine attach. Whoever has the secret can watch the engine, play its sounds, and replace its
    /// variables and its main bank, so leave this out of what players get.
    ///
    /// A thread of its own does the talking. Until Studio attaches, an update only looks whether it has.
    pub fn link(&mut self) -> Result<LinkInfo, Error> {
        self.link_with(LinkSettings::default())
    }

    /// As [`link`](Self::link), with an address or a secret of your own. It replaces an earlier link.
    pub fn link_with(
        &mut self,
        LinkSettings { address, secret, announce }: LinkSettings,
    ) -> Result<LinkInfo, Error> {
        let random = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes).map(|()| format!("{:032x}", u128::from_le_bytes(bytes)))
        };
        let secret = secret
            .map_or_else(random, Ok)
            .map_err(|error| refusal(format!("has no secret: {error}")))?;
        if !SECRET_BYTES.contains(&secret.len()) {
            return Err(refusal(format!(
                "needs a secret of {} to {} bytes",
                SECRET_BYTES.start(),
                SECRET_BYTES.end()
            )));
        }
        if self.link.as_ref().is_some_and(|link| link.port == address.port()) {
            self.unlink();
        }
        let listen = || {
            TcpListener::bind(address).and_then(|listener| {
                Ok((listener.set_nonblocking(true).and(listener.local_addr())?, listener))
            })
        };
        let (address, listener) =
            listen().map_err(|error| refusal(format!("cannot listen on {address}: {error}")))?;
        let ((outbox, sessions), is_over) =
            (mpsc::sync_channel(4), Arc::new(AtomicBool::new(false)));
        let (known, stop) = (secret.clone(), is_over.clone());
        let thread = std::thread::Builder::new()
            .name("spirant link".into())
            .spawn(move || server::serve(&listener, &known, &outbox, &stop));
        let thread = thread.map_err(|error| refusal(format!("has no thread: {error}")))?;
        let game = std::env::current_exe()
            .ok()
            .and_then(|path| Some(path.file_stem()?.to_string_lossy().into_owned()))
            .unwrap_or_default();
        let nearby = if address.ip().is_unspecified() {
            (Ipv4Addr::LOCALHOST, address.port()).into()
        } else {
            address
        };
        let posted = announce
            .then(|| {
                Announcement {
                    game,
                    began: SystemTime::now(),
                    address: nearby,
                    secret: secret.clone(),
                    project: self.bank.project_path(),
                }
                .post()
            })
            .flatten();
        self.unlink();
        let is_announced = posted.is_some();
        self.link = Some(Link {
            sessions,
            visit: None,
            is_over,
            port: address.port(),
            thread: Some(thread),
            posted,
        });
        Ok(LinkInfo { address, secret, is_announced })
    }

    /// Turns the link off. The game gets its variables back, and keeps the edits.
    pub fn unlink(&mut self) {
        if self.link.take().is_some_and(|link| link.visit.is_some()) {
            self.end_observing();
        }
    }

    pub(super) fn serve_link(&mut self) {
        let Some(mut link) = self.link.take() else { return };
        if let Ok(session) = link.sessions.try_recv() {
            link.visit = Some(self.begin_visit(session));
        }
        if link.visit.take_if(|visit| self.serve_visit(visit).is_none()).is_some() {
            self.end_observing();
        }
        self.link = Some(link);
    }

    pub(crate) fn begin_visit(&mut self, session: Session) -> Visit {
        self.begin_observing(8 * MOST_SIGHTINGS, false);
        Visit { session, unsent: VecDeque::new(), told_generation: None, reported: Instant::now() }
    }

    /// `None` once the peer has gone.
    pub(crate) fn serve_visit(&mut self, visit: &mut Visit) -> Option<()> {
        // No swaps pile up while the audio thread is behind.
        let mut may_edit = self.outbox.has_prompt_room();
        for _ in 0..32 {
            if !visit.flush()? || !may_edit {
                break;
            }
            let refusal = match visit.session.0.try_recv() {
                Err(TryRecvError::Disconnected) => return None,
                Err(TryRecvError::Empty) => break,
                Ok(Arrival::Request(request)) => {
                    self.obey(request).err().map(|error| error.to_string())
                }
                Ok(Arrival::Edit(bank)) => {
                    let refusal = bank.and_then(|bank| self.take_edit(&bank)).err();
                    self.tell_contents(visit);
                    visit.unsent.push_back(Departure::Response(Response::Edited));
                    may_edit = false;
                    refusal
                }
            };
            visit.unsent.extend(refusal.map(Response::Refusal).map(Departure::Response));
        }
        if visit.flush()? && visit.reported.elapsed() >= REPORT_EVERY {
            visit.reported = Instant::now();
            self.tell_contents(visit);
            visit.unsent.push_back(Departure::Response(Response::Report(
                self.report(MOST_SIGHTINGS).into(),
            )));
        }
        visit.flush().map(drop)
    }

    fn tell_contents(&self, visit: &mut Visit) {
        if visit.told_generation.replace(self.reloads.generation) != Some(self.reloads.generation) {
            visit
                .unsent
                .push_back(Departure::Banks(self.linking.banks.values().cloned().collect()));
        }
    }

    fn take_edit(&mut self, edit: &Bank) -> Result<(), String> {
        let whole = edit.in_place_of(&self.bank, self.linking.banks.values());
        self.replace_bank(MAIN, &whole).map_err(|error| error.to_string())
    }
}

impl Visit {
    /// Tells whether all has been sent.
    fn flush(&mut self) -> Option<bool> {
        while let Some(departure) = self.unsent.pop_front() {
            match self.session.1.try_send(departure) {
                Ok(()) => {}
                Err(TrySendError::Disconnected(_)) => return None,
                Err(TrySendError::Full(departure)) => {
                    self.unsent.push_front(departure);
                    return Some(false);
                }
            }
        }
        Some(true)
    }
}
