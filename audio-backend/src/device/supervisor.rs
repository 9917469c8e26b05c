//! The thread that opens devices, and notices when one fails.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::shared::{FIRST_STREAM, PACER, Pulse, Stage};
use super::{Choice, Description, DeviceError, News, callback, hardware};

const TICK: Duration = Duration::from_millis(20);
const RETRY: Duration = Duration::from_secs(1);
/// Beyond its buffers.
const STALL: Duration = Duration::from_millis(400);
/// A device that comes later must first play silence for this long, so that a broken one gives no event.
const TRIAL: Duration = Duration::from_millis(500);
/// In a second. A healthy sound server can give a thousand as it starts.
const FLOOD: u64 = 10_000;

pub(super) struct Keeper {
    stage: Arc<Stage>,
    pacer: Thread,
    choice: Choice,
    news: Sender<News>,
    playing: Option<Stream>,
    next_turn: u64,
}

struct Stream {
    _inner: cpal::Stream,
    description: Description,
    turn: u64,
    pulse: Arc<Pulse>,
    health: Health,
}

impl Keeper {
    pub fn new(stage: Arc<Stage>, pacer: Thread, choice: Choice, news: Sender<News>) -> Self {
        Self { stage, pacer, choice, news, playing: None, next_turn: FIRST_STREAM }
    }

    pub fn keep(mut self, wishes: &Receiver<Option<Choice>>) {
        match self.open(&self.choice.clone()) {
            Ok(stream) => self.hand_over(stream, None),
            Err(trouble) => self.hand_over(None, Some(trouble)),
        }
        loop {
            match wishes.recv_timeout(if self.playing.is_some() { TICK } else { RETRY }) {
                Ok(None) | Err(RecvTimeoutError::Disconnected) => return self.fade_out(),
                Ok(Some(choice)) => self.switch(choice),
                Err(RecvTimeoutError::Timeout) if self.playing.is_some() => self.watch(),
                Err(RecvTimeoutError::Timeout) => {
                    if let Ok(stream @ Some(_)) = self.open_on_trial(&self.choice.clone()) {
                        self.hand_over(stream, None);
                    }
                }
            }
        }
    }

    fn open(&mut self, choice: &Choice) -> Result<Option<Stream>, DeviceError> {
        let name = match choice {
            Choice::None => return Ok(None),
            Choice::Default => None,
            Choice::Named(name) => Some(name.as_str()),
        };
        let (turn, pulse) = (self.next_turn, Arc::<Pulse>::default());
        self.next_turn += 1;
        let (inner, description) = hardware::open(name, &self.stage, turn, &pulse)?;
        Ok(Some(Stream { _inner: inner, description, turn, pulse, health: Health::new() }))
    }

    fn open_on_trial(&mut self, choice: &Choice) -> Result<Option<Stream>, DeviceError> {
        let Some(mut stream) = self.open(choice)? else { return Ok(None) };
        let began = Instant::now();
        while began.elapsed() < TRIAL || !stream.health.silent_for.is_zero() {
            thread::sleep(TICK);
            if let Some(trouble) = stream.trouble() {
                discard(stream);
                return Err(trouble);
            }
        }
        Ok(Some(stream))
    }

    /// If the new one cannot be had, all stays as it was.
    fn switch(&mut self, choice: Choice) {
        match self.open_on_trial(&choice) {
            Ok(stream) => {
                self.choice = choice;
                self.fade_out();
                self.hand_over(stream, None);
            }
            Err(trouble) => self.tell(Some(trouble)),
        }
    }

    fn watch(&mut self) {
        if let Some(stream) = &mut self.playing
            && let Some(trouble) = stream.trouble()
        {
            self.stage.owed.store(stream.health.silent_for.as_nanos() as u64, Relaxed);
            self.hand_over(None, Some(trouble));
        }
    }

    /// Lets a short fade reach the speakers, since stopping dead would click.
    fn fade_out(&self) {
        if let Some(Stream { pulse, .. }) = &self.playing {
            pulse.is_fading.store(true, Relaxed);
            thread::sleep(
                (2 * Duration::from_nanos(pulse.lead.load(Relaxed)) + callback::FADE)
                    .min(Duration::from_millis(300)),
            );
        }
    }

    fn hand_over(&mut self, stream: Option<Stream>, trouble: Option<DeviceError>) {
        self.stage.give_turn(stream.as_ref().map_or(PACER, |stream| stream.turn));
        self.pacer.unpark();
        std::mem::replace(&mut self.playing, stream).into_iter().for_each(discard);
        self.tell(trouble);
    }

    fn tell(&self, trouble: Option<DeviceError>) {
        _ = self.news.send(News {
            device: self.playing.as_ref().map(|stream| stream.description.clone()),
            trouble,
        });
    }
}

impl Drop for Keeper {
    /// Before the end of the news tells the game that the device is closed.
    fn drop(&mut self) {
        self.playing = None;
    }
}

/// Closing a stream waits for its driver, which may be the thing that hangs.
fn discard(stream: Stream) {
    _ = thread::Builder::new().name("spirant close".into()).spawn(move || {
        hardware::silence_this_thread();
        drop(stream);
    });
}

impl Stream {
    fn trouble(&mut self) -> Option<DeviceError> {
        let passed = std::mem::replace(&mut self.health.looked, Instant::now()).elapsed();
        self.health
            .check(&self.pulse, passed)
            .map(|what| DeviceError::Unavailable(format!("`{}` {what}", self.description.name)))
    }
}

struct Health {
    looked: Instant,
    asked: u64,
    silent_for: Duration,
    /// The length of the present second so far, and the audio and the errors at its start.
    second: (Duration, u64, u64),
}

impl Health {
    fn new() -> Self {
        Self {
            looked: Instant::now(),
            asked: 0,
            silent_for: Duration::ZERO,
            second: Default::default(),
        }
    }

    fn check(&mut self, pulse: &Pulse, passed: Duration) -> Option<&'static str> {
        let (asked, errors, lead) = (
            pulse.asked.load(Relaxed),
            pulse.errors.load(Relaxed),
            Duration::from_nanos(pulse.lead.load(Relaxed)),
        );
        // A process that was held in a debugger has not lost its device.
        self.silent_for = if std::mem::replace(&mut self.asked, asked) == asked {
            self.silent_for + passed.min(3 * TICK)
        } else {
            Duration::ZERO
        };
        let (length, asked_before, errors_before) =
            (self.second.0 + passed, self.second.1, self.second.2);
        self.second = if length < Duration::from_secs(1) {
            (length, asked_before, errors_before)
        } else {
            (Duration::ZERO, asked, errors)
        };
        match () {
            () if pulse.is_gone.load(Relaxed) => Some("is gone"),
            () if errors - errors_before > FLOOD => Some("gives only errors"),
            () if self.silent_for > if asked == 0 { 6 * STALL } else { STALL + 2 * lead } => {
                Some("has stopped asking for audio")
            }
            () if Duration::from_nanos(asked - asked_before)
                > length + 2 * lead + Duration::from_secs(5) =>
            {
                Some("keeps no time")
            }
            () => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After how many ticks a device is given up that, after a good one, asks for so much and errs so often in each.
    fn verdict(audio: Duration, errors: u64) -> Option<(u32, &'static str)> {
        let (pulse, mut health) = (Pulse { asked: 1.into(), ..Pulse::default() }, Health::new());
        assert_eq!(health.check(&pulse, TICK), None);
        (1..500).find_map(|tick| {
            pulse.asked.fetch_add(audio.as_nanos() as u64, Relaxed);
            pulse.errors.fetch_add(errors, Relaxed);
            Some((tick, health.check(&pulse, TICK)?))
        })
    }

    #[test]
    fn each_kind_of_failure_is_told_from_health() {
        assert_eq!(verdict(TICK, 20), None);
        assert_eq!(verdict(Duration::ZERO, 0), Some((21, "has stopped asking for audio")));
        assert_eq!(verdict(TICK, 9000), Some((2, "gives only errors")));
        assert_eq!(verdict(100 * TICK, 0), Some((3, "keeps no time")));
    }

    #[test]
    fn a_process_that_was_suspended_keeps_its_device() {
        assert_eq!(Health::new().check(&Pulse::default(), Duration::from_secs(600)), None);
    }
}
