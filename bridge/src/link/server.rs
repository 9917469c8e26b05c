//! The game's thread for the link. It does all the waiting, encoding and decoding.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError, TrySendError};
use std::time::Duration;

use super::wire::{REST, Wire};
use super::{
    GREETING, LARGEST_ANSWER, LARGEST_EDIT, LARGEST_GREETING, LARGEST_ORDER, Order, Response,
};
use crate::observation::Request;
use crate::{Bank, stored};

const IDLE_REST: Duration = Duration::from_millis(30);
/// For a greeting, for any order, and for a peer to take what is sent.
const PATIENCE: Duration = Duration::from_secs(5);
/// Connections that have not greeted yet. The oldest gives way.
const MOST_STRANGERS: usize = 16;

/// To the game's own thread. The session is over when these end.
pub(crate) enum Arrival {
    Request(Request),
    Edit(Result<Bank, String>),
}

pub(crate) enum Departure {
    Response(Response),
    /// With the main one first. Working out their digest is left to this thread.
    Banks(Vec<Bank>),
}

pub(crate) type Session = (Receiver<Arrival>, SyncSender<Departure>);

pub(crate) struct Guest<S = std::net::TcpStream> {
    wire: Wire<S>,
    arrivals: SyncSender<Arrival>,
    departures: Receiver<Departure>,
    /// It waits for the game to take earlier ones, and nothing more is read until then.
    held: Option<Arrival>,
    edit: Vec<u8>,
}

pub(crate) fn serve(
    listener: &TcpListener,
    secret: &str,
    sessions: &SyncSender<Session>,
    is_over: &Arc<AtomicBool>,
) {
    let (mut strangers, mut guest) = (Vec::<Wire>::new(), None::<Guest>);
    while !is_over.load(Relaxed) {
        strangers.extend(
            listener.incoming().take(MOST_STRANGERS).map_while(Result::ok).flat_map(Wire::over),
        );
        strangers.drain(..strangers.len().saturating_sub(MOST_STRANGERS));
        for mut wire in std::mem::take(&mut strangers) {
            match is_welcome(&mut wire, secret) {
                Ok(false) => strangers.push(wire),
                Err(cause) => turn_away(wire, cause),
                Ok(true) => {
                    let (new, session) = Guest::new(wire);
                    match sessions.try_send(session) {
                        Ok(()) => guest.replace(new).into_iter().for_each(|old| {
                            turn_away(old.wire, "another Studio has attached".into())
                        }),
                        Err(_) => turn_away(new.wire, "the game is not updating its engine".into()),
                    }
                }
            }
        }
        match guest.as_mut().map(Guest::attend) {
            Some(Ok(())) => std::thread::park_timeout(REST),
            Some(Err(cause)) => {
                guest.take().into_iter().for_each(|gone| turn_away(gone.wire, cause.clone()))
            }
            None => std::thread::park_timeout(IDLE_REST),
        }
    }
}

fn turn_away(mut wire: Wire, cause: String) {
    wire.send(&Response::Closed(cause));
    _ = wire.flush();
}

/// False until the greeting has come.
pub(crate) fn is_welcome(wire: &mut Wire<impl Read + Write>, secret: &str) -> Result<bool, String> {
    let Some(greeting) = wire.receive_frame(LARGEST_GREETING)? else {
        return if wire.heard.elapsed() < PATIENCE {
            Ok(false)
        } else {
            Err("no greeting came".into())
        };
    };
    let given = greeting
        .strip_prefix(GREETING)
        .ok_or("the game has another version of the link; use the Studio of its release")?;
    if constant_time_eq::constant_time_eq(given, secret.as_bytes()) {
        Ok(true)
    } else {
        Err("the secret is wrong".into())
    }
}

impl<S: Read + Write> Guest<S> {
    pub fn new(mut wire: Wire<S>) -> (Self, Session) {
        let ((arrivals, inbox), (outbox, departures)) =
            (mpsc::sync_channel(8), mpsc::sync_channel(4));
        wire.send(&Response::Welcome);
        (Self { wire, arrivals, departures, held: None, edit: Vec::new() }, (inbox, outbox))
    }

    /// An error ends the session.
    pub fn attend(&mut self) -> Result<(), String> {
        self.send_departures()?;
        for _ in 0..64 {
            match self.held.take().map(|arrival| self.arrivals.try_send(arrival)) {
                Some(Err(TrySendError::Full(arrival) | TrySendError::Disconnected(arrival))) => {
                    self.held = Some(arrival);
                    break;
                }
                _ => match self.wire.receive(LARGEST_ORDER)? {
                    Some(order) => self.held = self.arrival(order)?,
                    None if self.wire.heard.elapsed() > PATIENCE => {
                        return Err("Studio fell silent".into());
                    }
                    None => break,
                },
            }
        }
        Ok(())
    }

    fn send_departures(&mut self) -> Result<(), String> {
        while self.wire.flush()? {
            let answer = match self.departures.try_recv() {
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => {
                    return Err("the game has closed the link".into());
                }
                Ok(Departure::Response(answer)) => answer,
                Ok(Departure::Banks(banks)) => Response::Contents(
                    banks[0].digest(),
                    banks.iter().flat_map(Bank::own_audio).map(|audio| audio.fingerprint).collect(),
                ),
            };
            match stored::encode(&answer) {
                bytes if bytes.len() <= LARGEST_ANSWER => self.wire.send_frame(&bytes),
                _ => self.wire.send(&Response::Refusal("a report was too large to send".into())),
            }
        }
        if self.wire.flowed.elapsed() < PATIENCE {
            Ok(())
        } else {
            Err("Studio did not keep up".into())
        }
    }

    fn arrival(&mut self, order: Order) -> Result<Option<Arrival>, String> {
        Ok(match order {
            Order::Ping => None,
            Order::Request(request) => Some(Arrival::Request(request)),
            Order::Piece(bytes, _) if self.edit.len() + bytes.len() > LARGEST_EDIT => {
                return Err(format!("an edit is larger than {} MB", LARGEST_EDIT >> 20));
            }
            Order::Piece(bytes, is_last) => {
                self.edit.extend(bytes);
                let load = || {
                    Bank::load_from_memory("the edit", std::mem::take(&mut self.edit))
                        .map_err(|error| error.diagnostics[0].message.clone())
                };
                is_last.then(load).map(Arrival::Edit)
            }
        })
    }
}
