//! The game's thread for the live link. It does all the waiting, encoding and decoding, so that the
//! game's own thread only ever tries two channels.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError, TrySendError};
use std::time::Duration;

use super::connection::{Connection, POLL_INTERVAL};
use super::messages::{
    ClientMessage, GREETING, MAX_CLIENT_MESSAGE_BYTES, MAX_EDIT_BYTES, MAX_GREETING_BYTES,
    MAX_RESPONSE_BYTES, Response,
};
use crate::observation::Request;
use crate::{Bank, stored};

/// How long the thread sleeps between looks while no client is attached.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(30);
/// How long a client may take to greet, to send its next message, or to read what it is sent.
const TIMEOUT: Duration = Duration::from_secs(5);
/// How many connections may be waiting to greet. With more, the oldest is dropped.
const MAX_UNGREETED: usize = 16;
/// How many messages are read before the thread turns to its other work.
const MESSAGES_PER_TURN: usize = 64;

/// What this thread passes to the game's own.
pub(super) enum ToGame {
    Request(Request),
    /// A bank to replace the main one, or why it could not be loaded.
    Edit(Result<Bank, String>),
}

/// What the game's own thread passes to this one.
pub(super) enum ToClient {
    Response(Response),
    /// The game's banks, the main one first. They become a [`Response::Contents`] here, because
    /// working out a digest takes time.
    Banks(Vec<Bank>),
}

/// The game's ends of the channels for one client. Dropping either side's ends the session.
pub(super) struct SessionChannels {
    pub incoming: Receiver<ToGame>,
    pub outgoing: SyncSender<ToClient>,
}

/// Accepts clients until `is_stopping` is set. Only the newest client is served.
pub(super) fn run(
    listener: &TcpListener,
    secret: &str,
    sessions: &SyncSender<SessionChannels>,
    is_stopping: &AtomicBool,
) {
    let mut ungreeted: Vec<Connection> = Vec::new();
    let mut client: Option<AttachedClient> = None;
    while !is_stopping.load(Relaxed) {
        let streams = listener.incoming().take(MAX_UNGREETED).map_while(Result::ok);
        ungreeted.extend(streams.flat_map(Connection::over));
        ungreeted.drain(..ungreeted.len().saturating_sub(MAX_UNGREETED));

        for mut connection in std::mem::take(&mut ungreeted) {
            match check_greeting(&mut connection, secret) {
                Ok(true) => attach(connection, &mut client, sessions),
                Ok(false) => ungreeted.push(connection),
                Err(cause) => hang_up(connection, cause),
            }
        }

        let Some(mut attached) = client.take() else {
            std::thread::park_timeout(IDLE_POLL_INTERVAL);
            continue;
        };
        match attached.exchange() {
            Ok(()) => {
                client = Some(attached);
                std::thread::park_timeout(POLL_INTERVAL);
            }
            Err(cause) => hang_up(attached.connection, cause),
        }
    }
}

/// Offers the game a session with a new client, which then takes the place of the present one.
fn attach(
    connection: Connection,
    client: &mut Option<AttachedClient>,
    sessions: &SyncSender<SessionChannels>,
) {
    let (new, channels) = AttachedClient::new(connection);
    if sessions.try_send(channels).is_err() {
        hang_up(new.connection, "the game is not updating its engine".into());
    } else if let Some(old) = client.replace(new) {
        hang_up(old.connection, "another Studio has attached".into());
    }
}

fn hang_up(mut connection: Connection, cause: String) {
    connection.send(&Response::Closed(cause));
    _ = connection.flush();
}

/// Gives true if the right greeting has come, and false if none has come yet.
pub(super) fn check_greeting(
    connection: &mut Connection<impl Read + Write>,
    secret: &str,
) -> Result<bool, String> {
    let Some(greeting) = connection.receive_packet(MAX_GREETING_BYTES)? else {
        if connection.silent_for() >= TIMEOUT {
            return Err("no greeting came".into());
        }
        return Ok(false);
    };
    let Some(given) = greeting.strip_prefix(GREETING) else {
        return Err(
            "the game has another version of the link; use the Studio of its release".into()
        );
    };
    if !constant_time_eq::constant_time_eq(given, secret.as_bytes()) {
        return Err("the secret is wrong".into());
    }
    Ok(true)
}

/// A client that has given the secret.
pub(super) struct AttachedClient<S = TcpStream> {
    connection: Connection<S>,
    to_game: SyncSender<ToGame>,
    from_game: Receiver<ToClient>,
    /// A message for which the channel to the game had no room. Nothing is read while it waits.
    waiting: Option<ToGame>,
    /// The pieces of an edit that have arrived so far.
    edit: Vec<u8>,
}

impl<S: Read + Write> AttachedClient<S> {
    pub fn new(mut connection: Connection<S>) -> (Self, SessionChannels) {
        let (to_game, incoming) = mpsc::sync_channel(8);
        let (outgoing, from_game) = mpsc::sync_channel(4);
        connection.send(&Response::Welcome);
        let client = Self { connection, to_game, from_game, waiting: None, edit: Vec::new() };
        (client, SessionChannels { incoming, outgoing })
    }

    /// Sends and receives what can be without waiting. An error ends the session.
    pub fn exchange(&mut self) -> Result<(), String> {
        self.send_responses()?;
        self.receive_messages()
    }

    fn send_responses(&mut self) -> Result<(), String> {
        while self.connection.flush()? {
            let response = match self.from_game.try_recv() {
                Ok(ToClient::Response(response)) => response,
                Ok(ToClient::Banks(banks)) => {
                    let audio = banks.iter().flat_map(Bank::own_audio);
                    let fingerprints = audio.map(|(fingerprint, _)| fingerprint).collect();
                    Response::Contents(banks[0].digest(), fingerprints)
                }
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => {
                    return Err("the game has closed the link".into());
                }
            };
            let bytes = stored::encode(&response);
            if bytes.len() <= MAX_RESPONSE_BYTES {
                self.connection.send_packet(&bytes);
            } else {
                self.connection.send(&Response::Refusal("a report was too large to send".into()));
            }
        }
        if self.connection.stalled_for() >= TIMEOUT {
            return Err("Studio did not keep up".into());
        }
        Ok(())
    }

    fn receive_messages(&mut self) -> Result<(), String> {
        for _ in 0..MESSAGES_PER_TURN {
            if let Some(message) = self.waiting.take()
                && let Err(error) = self.to_game.try_send(message)
            {
                let (TrySendError::Full(message) | TrySendError::Disconnected(message)) = error;
                self.waiting = Some(message);
                break;
            }
            match self.connection.receive(MAX_CLIENT_MESSAGE_BYTES)? {
                Some(message) => self.waiting = self.unpack(message)?,
                None if self.connection.silent_for() > TIMEOUT => {
                    return Err("Studio fell silent".into());
                }
                None => break,
            }
        }
        Ok(())
    }

    /// Gives what the game must hear of a message, if anything.
    fn unpack(&mut self, message: ClientMessage) -> Result<Option<ToGame>, String> {
        match message {
            ClientMessage::Ping => Ok(None),
            ClientMessage::Request(request) => Ok(Some(ToGame::Request(request))),
            ClientMessage::Piece(bytes, is_last) => {
                if self.edit.len() + bytes.len() > MAX_EDIT_BYTES {
                    return Err(format!("an edit is larger than {} MB", MAX_EDIT_BYTES >> 20));
                }
                self.edit.extend(bytes);
                if !is_last {
                    return Ok(None);
                }
                let bank = Bank::load_from_memory("the edit", std::mem::take(&mut self.edit));
                let bank = bank.map_err(|error| error.diagnostics[0].message.clone());
                Ok(Some(ToGame::Edit(bank)))
            }
        }
    }
}
