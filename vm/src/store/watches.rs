//! Conditions and live settings. Each is looked at again only when something that it read last time
//! has changed, or is moving.

use super::lists::Lists;
use super::pool::Pool;
use super::{NIL, Paging};
use crate::op::{FunctionId, TextId};
use crate::program::Follower;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Until,
    /// `scope` counts the `during` blocks that the voice is in, this one too.
    During {
        exit: u32,
        scope: u32,
    },
    /// It has no function. `of` is the handle of a voice, and becomes 0 when the cue is heard.
    Cue {
        name: TextId,
        of: u64,
    },
    Live(Follower),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Queue {
    #[default]
    Idle,
    /// Conditions to test on this very frame.
    Now,
    NextGrid,
    /// Conditions of paused voices, to test when they run again.
    Held,
}

#[derive(Clone, Default)]
pub(crate) struct Watch {
    pub voice: u32,
    pub function: FunctionId,
    /// The window of the function that it stands in.
    pub base: u32,
    pub purpose: Purpose,
    /// The voice's next older watch.
    pub older: u32,
    pub reads_locals: bool,
    pub queue: Queue,
    pub first_subscription: u32,
    /// Of the topics that it is subscribed to, so that an evaluation that read the same need not visit them.
    pub digest: u64,
    pub first_mover: u32,
}

#[derive(Clone, Default)]
struct Subscription {
    watch: u32,
    topic: u32,
    next_of_watch: u32,
}

/// What one evaluation depended on.
pub(crate) struct Reads {
    topics: [u32; Self::CAPACITY],
    count: usize,
    digest: u64,
    overflowed: bool,
    pub moving: bool,
    pub locals: bool,
}

impl Reads {
    const CAPACITY: usize = 64;

    pub fn new() -> Self {
        Self {
            topics: [0; Self::CAPACITY],
            count: 0,
            digest: 0,
            overflowed: false,
            moving: false,
            locals: false,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, topic: u32) {
        if self.topics[..self.count].iter().rev().any(|&known| known == topic) {
            return;
        }
        match self.topics.get_mut(self.count) {
            Some(free) => {
                (*free, self.count, self.digest) = (
                    topic,
                    self.count + 1,
                    (self.digest.rotate_left(29) ^ (u64::from(topic) + 1))
                        .wrapping_mul(0x9E37_79B9_7F4A_7C15),
                )
            }
            None => self.overflowed = true,
        }
    }
}

pub(crate) struct Watches {
    pub pool: Pool<Watch>,
    queues: [u32; 4],
    queue_links: Lists,
    /// Those that are queued for the grid, or have been since it was last visited. Most of them are queued again
    /// and again, and a list in order lets their memory be asked for ahead.
    pub grid: Vec<u32>,
    is_on_grid: Vec<bool>,
    subscriptions: Pool<Subscription>,
    topics: Vec<u32>,
    topic_links: Lists,
    /// Evaluations whose reads found no room, so that the watch fell back on the grid.
    pub polled: u64,
}

impl Watches {
    pub fn new(capacity: usize, topics: usize, paging: Paging) -> Self {
        let subscriptions = capacity * 4 + Reads::CAPACITY;
        Self {
            pool: Pool::new(capacity, paging),
            queues: [NIL; 4],
            queue_links: Lists::new(capacity, paging),
            grid: paging.reserve(capacity),
            is_on_grid: paging.zeroed(capacity + 1),
            subscriptions: Pool::new(subscriptions, paging),
            topics: paging.zeroed(topics),
            topic_links: Lists::new(subscriptions, paging),
            polled: 0,
        }
    }

    pub fn remove(&mut self, watch: u32) {
        self.unsubscribe(watch);
        self.enqueue(watch, Queue::Idle);
        self.pool.remove(watch);
    }

    #[inline]
    pub fn enqueue(&mut self, watch: u32, queue: Queue) {
        let before = std::mem::replace(&mut self.pool[watch].queue, queue);
        if matches!(before, Queue::Now | Queue::Held) {
            self.queue_links.remove(&mut self.queues[before as usize], watch);
        }
        match queue {
            Queue::Now | Queue::Held => {
                self.queue_links.push(&mut self.queues[queue as usize], watch)
            }
            Queue::NextGrid if !std::mem::replace(&mut self.is_on_grid[watch as usize], true) => {
                self.grid.push(watch)
            }
            _ => {}
        }
    }

    #[inline]
    pub fn has_due(&self) -> bool {
        self.queues[Queue::Now as usize] != NIL
    }

    /// Leaves on the grid only those that are queued for it.
    pub fn tidy_grid(&mut self) {
        self.grid.retain(|&watch| {
            self.is_on_grid[watch as usize] = self.pool[watch].queue == Queue::NextGrid;
            self.is_on_grid[watch as usize]
        });
    }

    #[inline]
    pub fn pop(&mut self, queue: Queue) -> Option<u32> {
        let watch = Some(self.queues[queue as usize]).filter(|&first| first != NIL)?;
        self.enqueue(watch, Queue::Idle);
        Some(watch)
    }

    /// Queues whatever read the topic, and tells how many that were.
    pub fn notify(&mut self, topic: u32) -> u32 {
        let (mut subscription, mut count) = (self.topics[topic as usize], 0);
        while subscription != NIL {
            let watch = self.subscriptions[subscription].watch;
            match (self.pool[watch].purpose, self.pool[watch].queue) {
                (Purpose::Live(_), Queue::Idle) => self.enqueue(watch, Queue::NextGrid),
                (Purpose::Live(_), _) | (_, Queue::Now | Queue::Held) => {}
                _ => self.enqueue(watch, Queue::Now),
            }
            (subscription, count) = (self.topic_links.next(subscription), count + 1);
        }
        count
    }

    /// Queues those that wait for a cue under this topic.
    pub fn hear(&mut self, topic: u32, heard: TextId) {
        let mut subscription = self.topics[topic as usize];
        while subscription != NIL {
            let watch = self.subscriptions[subscription].watch;
            if matches!(self.pool[watch].purpose, Purpose::Cue { name, .. } if name == heard) {
                self.pool[watch].purpose = Purpose::Cue { name: heard, of: 0 };
                self.enqueue(watch, Queue::Now);
            }
            subscription = self.topic_links.next(subscription);
        }
    }

    /// Makes the watch depend on `reads`, and on nothing that it read before.
    pub fn follow(&mut self, watch: u32, reads: &Reads) {
        let topics = &reads.topics[..reads.count];
        let complete = self.pool[watch].digest == reads.digest || self.subscribe(watch, topics);
        self.pool[watch].digest = if complete { reads.digest } else { u64::MAX };
        let complete = complete && !reads.overflowed;
        self.polled += u64::from(!complete);
        self.pool[watch].reads_locals = reads.locals;
        if (reads.moving || !complete) && self.pool[watch].queue == Queue::Idle {
            self.enqueue(watch, Queue::NextGrid);
        }
    }

    fn subscribe(&mut self, watch: u32, topics: &[u32]) -> bool {
        self.unsubscribe(watch);
        topics.iter().all(|&topic| {
            let next_of_watch = self.pool[watch].first_subscription;
            let Some(slot) =
                self.subscriptions.insert(Subscription { watch, topic, next_of_watch })
            else {
                return false;
            };
            self.pool[watch].first_subscription = slot;
            self.topic_links.push(&mut self.topics[topic as usize], slot);
            true
        })
    }

    /// Only while nothing is subscribed.
    pub fn swap_topics(&mut self, topics: &mut Vec<u32>) {
        std::mem::swap(&mut self.topics, topics);
    }

    pub fn unsubscribe(&mut self, watch: u32) {
        self.pool[watch].digest = 0;
        let mut slot = std::mem::take(&mut self.pool[watch].first_subscription);
        while slot != NIL {
            let Subscription { topic, next_of_watch, .. } = self.subscriptions[slot];
            self.topic_links.remove(&mut self.topics[topic as usize], slot);
            self.subscriptions.remove(slot);
            slot = next_of_watch;
        }
    }
}
