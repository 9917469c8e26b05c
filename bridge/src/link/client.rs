//! Studio's end of the live link.

use std::collections::{HashSet, VecDeque};
use std::convert::Infallible;
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender, TryRecvError};
use std::time::{Duration, Instant};

use spirant_vm::linker::Fingerprint;

use super::connection::{Connection, POLL_INTERVAL};
use super::messages::{
    ClientMessage, GREETING, MAX_CLIENT_MESSAGE_BYTES, MAX_EDIT_BYTES, MAX_RESPONSE_BYTES, Response,
};
use crate::Bank;
use crate::observation::Request;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// The most audio that an edit may bring. The other half of the limit is left for the rest of it.
const MAX_EDIT_AUDIO_BYTES: usize = MAX_EDIT_BYTES / 2;

/// A connection to a game. A thread of its own does the networking, so no method waits. Dropping
/// the client detaches from the game.
pub struct LinkClient {
    jobs: Sender<Job>,
    responses: Receiver<Response>,
}

enum Job {
    Request(Request),
    Edit(Bank),
}

impl LinkClient {
    /// Starts to connect. A failure arrives later, as [`Response::Closed`].
    pub fn connect(address: &str, secret: &str) -> Self {
        let (jobs, job_queue) = mpsc::channel();
        let (response_queue, responses) = mpsc::sync_channel(1024);
        let address = String::from(address);
        let greeting = [GREETING, secret.as_bytes()].concat();
        std::thread::spawn(move || {
            let Err(cause) = run(&address, &greeting, &job_queue, &response_queue);
            _ = response_queue.send(Response::Closed(cause));
        });
        Self { jobs, responses }
    }

    /// Sends a request. It reaches the game after any edit that was sent before it.
    pub fn request(&self, request: Request) {
        _ = self.jobs.send(Job::Request(request));
    }

    /// Replaces the game's main bank. Of several edits in a row that have to wait, only the newest
    /// is sent.
    pub fn edit(&self, bank: Bank) {
        _ = self.jobs.send(Job::Edit(bank));
    }

    /// Returns the next message from the game, if one has arrived.
    pub fn next_response(&self) -> Option<Response> {
        self.responses.try_recv().ok()
    }
}

/// Talks to the game until the connection ends, and gives the reason for that as the error.
fn run(
    address: &str,
    greeting: &[u8],
    jobs: &Receiver<Job>,
    responses: &SyncSender<Response>,
) -> Result<Infallible, String> {
    let mut worker = Worker {
        connection: open(address)?,
        responses,
        waiting: VecDeque::new(),
        known_audio: None,
        is_editing: false,
    };
    worker.connection.send_packet(greeting);

    let mut last_ping = Instant::now();
    loop {
        // A failure to write is only raised after reading, because the game may have said why.
        let flushed = worker.connection.flush();
        worker.receive_responses()?;
        worker.queue_jobs(jobs)?;
        worker.send_jobs();
        if flushed? && last_ping.elapsed() > PING_INTERVAL {
            last_ping = Instant::now();
            worker.connection.send(&ClientMessage::Ping);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn open(address: &str) -> Result<Connection, String> {
    let mut candidates = address
        .to_socket_addrs()
        .map_err(|_| format!("`{address}` is no address; write one such as 192.168.0.7:7700"))?;
    let stream =
        candidates.find_map(|address| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).ok());
    let connection = stream.and_then(|stream| Connection::over(stream).ok());
    connection.ok_or_else(|| format!("no game answers at {address}"))
}

struct Worker<'a> {
    connection: Connection,
    responses: &'a SyncSender<Response>,
    waiting: VecDeque<Job>,
    /// The audio that the game has. Jobs wait until this is known.
    known_audio: Option<HashSet<Fingerprint>>,
    /// Whether an edit is on its way. Jobs wait for that too, because it changes the game's audio.
    is_editing: bool,
}

impl Worker<'_> {
    fn receive_responses(&mut self) -> Result<(), String> {
        while let Some(response) = self.connection.receive(MAX_RESPONSE_BYTES)? {
            match &response {
                Response::Closed(cause) => return Err(cause.clone()),
                Response::Contents(_, audio) => {
                    self.known_audio = Some(audio.iter().copied().collect());
                }
                Response::Edited => self.is_editing = false,
                _ => {}
            }
            _ = self.responses.try_send(response);
        }
        Ok(())
    }

    fn queue_jobs(&mut self, jobs: &Receiver<Job>) -> Result<(), String> {
        loop {
            match jobs.try_recv() {
                Ok(job) => {
                    if matches!(job, Job::Edit(_)) {
                        self.waiting.pop_back_if(|last| matches!(last, Job::Edit(_)));
                    }
                    self.waiting.push_back(job);
                }
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => return Err("detached".into()),
            }
        }
    }

    fn send_jobs(&mut self) {
        let Some(known_audio) = &self.known_audio else { return };
        while !self.is_editing {
            match self.waiting.pop_front() {
                Some(Job::Request(request)) => {
                    self.connection.send(&ClientMessage::Request(request));
                }
                Some(Job::Edit(bank)) => {
                    match send_edit(&mut self.connection, &bank, known_audio) {
                        Ok(()) => self.is_editing = true,
                        Err(cause) => _ = self.responses.try_send(Response::Refusal(cause)),
                    }
                }
                None => return,
            }
        }
    }
}

/// Sends a bank in pieces, without the audio that the game has.
fn send_edit(
    connection: &mut Connection,
    bank: &Bank,
    known_audio: &HashSet<Fingerprint>,
) -> Result<(), String> {
    let new_audio = bank.own_audio().filter(|(fingerprint, _)| !known_audio.contains(fingerprint));
    let new_bytes: u64 = new_audio.map(|(_, audio)| audio.size()).sum();
    if new_bytes > MAX_EDIT_AUDIO_BYTES as u64 {
        return Err(format!(
            "the game lacks more than {} MB of this audio; start it with a newer bank",
            MAX_EDIT_AUDIO_BYTES >> 20
        ));
    }

    let mut bytes = Vec::new();
    bank.write(known_audio, &mut bytes).map_err(|error| error.to_string())?;
    for piece in bytes.chunks(MAX_CLIENT_MESSAGE_BYTES / 2) {
        connection.send(&ClientMessage::Piece(piece.into(), false));
    }
    connection.send(&ClientMessage::Piece(Vec::new(), true));
    Ok(())
}
