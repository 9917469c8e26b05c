//! Packets over a socket that never blocks. A packet is a length of four bytes, and that many more.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::stored;

/// How long a thread sleeps between two looks at an open connection.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(3);
const LENGTH_BYTES: usize = 4;
const READ_BYTES: usize = 1 << 14;
const CLOSED: &str = "the connection was closed";

pub(super) struct Connection<S = TcpStream> {
    stream: S,
    /// The start of a packet that has not arrived in full.
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
    /// How many bytes of `outgoing` the socket has taken.
    written: usize,
    last_packet: Instant,
    last_progress: Instant,
}

impl Connection {
    pub fn over(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        Ok(Self::new(stream))
    }
}

fn can_retry(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

impl<S: Read + Write> Connection<S> {
    pub fn new(stream: S) -> Self {
        Self {
            stream,
            incoming: Vec::new(),
            outgoing: Vec::new(),
            written: 0,
            last_packet: Instant::now(),
            last_progress: Instant::now(),
        }
    }

    /// The time since a whole packet last arrived.
    pub fn silent_for(&self) -> Duration {
        self.last_packet.elapsed()
    }

    /// The time since the socket last took any bytes, or there was nothing left to send.
    pub fn stalled_for(&self) -> Duration {
        self.last_progress.elapsed()
    }

    /// Queues a packet for the next [`Self::flush`].
    pub fn send_packet(&mut self, bytes: &[u8]) {
        self.outgoing.extend((bytes.len() as u32).to_le_bytes());
        self.outgoing.extend(bytes);
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.send_packet(&stored::encode(message));
    }

    /// Writes as much as the socket takes, and tells whether that was everything.
    pub fn flush(&mut self) -> Result<bool, String> {
        while self.written < self.outgoing.len() {
            match self.stream.write(&self.outgoing[self.written..]) {
                Ok(count @ 1..) => {
                    self.written += count;
                    self.last_progress = Instant::now();
                }
                Err(error) if can_retry(&error) => return Ok(false),
                _ => return Err(CLOSED.into()),
            }
        }
        self.outgoing.clear();
        self.written = 0;
        self.last_progress = Instant::now();
        Ok(true)
    }

    /// Gives the next packet, if all of it has arrived. A packet of more than `max_bytes` is
    /// refused by its length, before any of it is kept.
    pub fn receive_packet(&mut self, max_bytes: usize) -> Result<Option<Vec<u8>>, String> {
        loop {
            let header = self.incoming.first_chunk();
            let length = header.map_or(0, |&length| u32::from_le_bytes(length) as usize);
            if length > max_bytes {
                return Err(format!("a message has {length} bytes, and the most is {max_bytes}"));
            }
            let missing = LENGTH_BYTES + length - self.incoming.len();
            if missing == 0 {
                self.last_packet = Instant::now();
                return Ok(Some(std::mem::take(&mut self.incoming).split_off(LENGTH_BYTES)));
            }

            let mut buffer = [0; READ_BYTES];
            match self.stream.read(&mut buffer[..missing.min(READ_BYTES)]) {
                Ok(count @ 1..) => self.incoming.extend(&buffer[..count]),
                Err(error) if can_retry(&error) => return Ok(None),
                _ => return Err(CLOSED.into()),
            }
        }
    }

    pub fn receive<T: DeserializeOwned>(&mut self, max_bytes: usize) -> Result<Option<T>, String> {
        let Some(packet) = self.receive_packet(max_bytes)? else { return Ok(None) };
        match stored::decode(&mut &packet[..]) {
            Ok(message) => Ok(Some(message)),
            Err(cause) => Err(format!("a message cannot be read: {cause}")),
        }
    }
}
