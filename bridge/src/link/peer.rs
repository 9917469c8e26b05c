//! Studio's end of the link.

use std::collections::{HashSet, VecDeque};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender, TryRecvError};
use std::time::{Duration, Instant};

use spirant_vm::link::Fingerprint;

use super::wire::{REST, Wire};
use super::{GREETING, LARGEST_ANSWER, LARGEST_EDIT, LARGEST_ORDER, Order, Response};
use crate::Bank;
use crate::observation::Request;

const PATIENCE: Duration = Duration::from_secs(3);

/// No call waits. Dropping it detaches.
pub struct LinkClient {
    jobs: Sender<Job>,
    answers: Receiver<Response>,
}

enum Job {
    Request(Request),
    Edit(Bank),
}

#[allow(missing_docs, reason = "it is internal")]
impl LinkClient {
    /// A failure comes as the answer `Closed`.
    pub fn connect(address: &str, secret: &str) -> Self {
        let ((jobs, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::sync_channel(1024));
        let (address, greeting) = (String::from(address), [GREETING, secret.as_bytes()].concat());
        std::thread::spawn(move || {
            let Err(cause) = converse(&address, &greeting, &inbox, &outbox);
            _ = outbox.send(Response::Closed(cause));
        });
        Self { jobs, answers }
    }

    pub fn request(&self, request: Request) {
        _ = self.jobs.send(Job::Request(request));
    }

    /// Of those that have to wait, only the newest is sent.
    pub fn edit(&self, bank: Bank) {
        _ = self.jobs.send(Job::Edit(bank));
    }

    pub fn next_response(&self) -> Option<Response> {
        self.answers.try_recv().ok()
    }
}

fn converse(
    address: &str,
    greeting: &[u8],
    inbox: &Receiver<Job>,
    answers: &SyncSender<Response>,
) -> Result<std::convert::Infallible, String> {
    let mut addresses = address
        .to_socket_addrs()
        .map_err(|_| format!("`{address}` is no address; write one such as 192.168.0.7:7700"))?;
    let stream = addresses.find_map(|address| TcpStream::connect_timeout(&address, PATIENCE).ok());
    let mut wire = stream
        .and_then(|stream| Wire::over(stream).ok())
        .ok_or_else(|| format!("no game answers at {address}"))?;
    wire.send_frame(greeting);
    // What the game has. It is not known while an edit is on its way.
    let (mut audio, mut is_editing) = (None::<HashSet<Fingerprint>>, false);
    let (mut jobs, mut pinged) = (VecDeque::new(), Instant::now());
    loop {
        let is_flushed = wire.flush();
        while let Some(answer) = wire.receive(LARGEST_ANSWER)? {
            match &answer {
                Response::Closed(cause) => return Err(cause.clone()),
                Response::Contents(_, known) => audio = Some(known.iter().copied().collect()),
                Response::Edited => is_editing = false,
                _ => {}
            }
            _ = answers.try_send(answer);
        }
        loop {
            match inbox.try_recv() {
                Ok(Job::Edit(bank)) => {
                    jobs.pop_back_if(|last| matches!(last, Job::Edit(_)));
                    jobs.push_back(Job::Edit(bank));
                }
                Ok(job) => jobs.push_back(job),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Err("detached".into()),
            }
        }
        while let Some(audio) = audio.as_ref().filter(|_| !is_editing)
            && let Some(job) = jobs.pop_front()
        {
            match job {
                Job::Request(request) => wire.send(&Order::Request(request)),
                Job::Edit(bank) => match send_edit(&mut wire, &bank, audio) {
                    Ok(()) => is_editing = true,
                    Err(cause) => _ = answers.try_send(Response::Refusal(cause)),
                },
            }
        }
        if is_flushed? && pinged.elapsed() > Duration::from_secs(1) {
            pinged = Instant::now();
            wire.send(&Order::Ping);
        }
        std::thread::sleep(REST);
    }
}

fn send_edit(wire: &mut Wire, bank: &Bank, known: &HashSet<Fingerprint>) -> Result<(), String> {
    if bank
        .own_audio()
        .filter(|audio| !known.contains(&audio.fingerprint))
        .map(|audio| audio.size)
        .sum::<u64>()
        > (LARGEST_EDIT / 2) as u64
    {
        return Err(format!(
            "the game lacks more than {} MB of this audio; start it with a newer bank",
            LARGEST_EDIT >> 21
        ));
    }
    let mut bytes = Vec::new();
    bank.write(known, &mut bytes).map_err(|error| error.to_string())?;
    bytes.chunks(LARGEST_ORDER / 2).for_each(|piece| wire.send(&Order::Piece(piece.into(), false)));
    wire.send(&Order::Piece(Vec::new(), true));
    Ok(())
}
