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
    ThisGrid,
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
    overflowed: bool,
    pub moving: bool,
    pub locals: bool,
}

impl Reads {
    const CAPACITY: usize = 64;

    pub fn new() -> Self {
        Self { topics: [0; Self::CAPACITY], count: 0, overflowed: false, moving: false, locals: false }
    }

    pub fn add(&mut self, topic: u32) {
        if self.topics[..self.count].contains(&topic) {
            return;
        }
        match self.topics.get_mut(self.count) {
            Some(free) => (*free, self.count) = (topic, self.count + 1),
            None => self.overflowed = true,
        }
    }
}

pub(crate) struct Watches {
    pub pool: Pool<Watch>,
    queues: [u32; 5],
    queue_links: Lists,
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
            queues: [NIL; 5],
            queue_links: Lists::new(capacity, paging),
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

    pub fn enqueue(&mut self, watch: u32, queue: Queue) {
        let before = std::mem::replace(&mut self.pool[watch].queue, queue);
        if before != Queue::Idle {
            self.queue_links.remove(&mut self.queues[before as usize], watch);
        }
        if queue != Queue::Idle {
            self.queue_links.push(&mut self.queues[queue as usize], watch);
        }
    }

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
        let complete =
            (self.follows_exactly(watch, topics) || self.subscribe(watch, topics)) && !reads.overflowed;
        self.polled += u64::from(!complete);
        self.pool[watch].reads_locals = reads.locals;
        if (reads.moving || !complete) && self.pool[watch].queue == Queue::Idle {
            self.enqueue(watch, Queue::NextGrid);
        }
    }

    fn follows_exactly(&self, watch: u32, topics: &[u32]) -> bool {
        let rest = topics.iter().rev().try_fold(self.pool[watch].first_subscription, |slot, &topic| {
            let subscription = &self.subscriptions[slot];
            (slot != NIL && subscription.topic == topic).then_some(subscription.next_of_watch)
        });
        rest == Some(NIL)
    }

    fn subscribe(&mut self, watch: u32, topics: &[u32]) -> bool {
        self.unsubscribe(watch);
        topics.iter().all(|&topic| {
            let next_of_watch = self.pool[watch].first_subscription;
            let Some(slot) = self.subscriptions.insert(Subscription { watch, topic, next_of_watch }) else {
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
        let mut slot = std::mem::take(&mut self.pool[watch].first_subscription);
        while slot != NIL {
            let Subscription { topic, next_of_watch, .. } = self.subscriptions[slot];
            self.topic_links.remove(&mut self.topics[topic as usize], slot);
            self.subscriptions.remove(slot);
            slot = next_of_watch;
        }
    }
}
