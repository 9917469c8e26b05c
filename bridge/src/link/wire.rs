//! Frames over a socket that never blocks: a length of four bytes, and then so many.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::stored;

pub(super) const REST: Duration = Duration::from_millis(3);

pub(crate) struct Wire<S = TcpStream> {
    stream: S,
    received: Vec<u8>,
    unsent: Vec<u8>,
    sent: usize,
    /// When a whole frame last came, and when all was last sent or some of it taken.
    pub heard: Instant,
    pub flowed: Instant,
}

impl Wire {
    pub fn over(stream: TcpStream) -> std::io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        Ok(Self::new(stream))
    }
}

impl<S: Read + Write> Wire<S> {
    pub fn new(stream: S) -> Self {
        Self {
            stream,
            received: Vec::new(),
            unsent: Vec::new(),
            sent: 0,
            heard: Instant::now(),
            flowed: Instant::now(),
        }
    }

    pub fn send_frame(&mut self, bytes: &[u8]) {
        self.unsent.extend((bytes.len() as u32).to_le_bytes());
        self.unsent.extend(bytes);
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.send_frame(&stored::encode(message));
    }

    /// Tells whether all has been sent.
    pub fn flush(&mut self) -> Result<bool, String> {
        while self.sent < self.unsent.len() {
            match self.stream.write(&self.unsent[self.sent..]) {
                Ok(count @ 1..) => (self.sent, self.flowed) = (self.sent + count, Instant::now()),
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    return Ok(false);
                }
                _ => return Err("the connection was closed".into()),
            }
        }
        (self.sent, self.flowed) = (0, Instant::now());
        self.unsent.clear();
        Ok(true)
    }

    /// One that is too large is refused by its length, before any of it is kept.
    pub fn receive_frame(&mut self, largest: usize) -> Result<Option<Vec<u8>>, String> {
        loop {
            let length =
                self.received.first_chunk().map(|&length| u32::from_le_bytes(length) as usize);
            let missing = match length {
                Some(length) if length > largest => {
                    return Err(format!("a message has {length} bytes, and the most is {largest}"));
                }
                length => 4 + length.unwrap_or(0) - self.received.len(),
            };
            if missing == 0 {
                self.heard = Instant::now();
                return Ok(Some(std::mem::take(&mut self.received).split_off(4)));
            }
            let mut piece = [0; 1 << 14];
            match self.stream.read(&mut piece[..missing.min(1 << 14)]) {
                Ok(count @ 1..) => self.received.extend(&piece[..count]),
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    return Ok(None);
                }
                _ => return Err("the connection was closed".into()),
            }
        }
    }

    pub fn receive<T: DeserializeOwned>(&mut self, largest: usize) -> Result<Option<T>, String> {
        let decode = |frame: Vec<u8>| {
            stored::decode(&mut &frame[..])
                .map_err(|cause| format!("a message cannot be read: {cause}"))
        };
        self.receive_frame(largest)?.map(decode).transpose()
    }
}
