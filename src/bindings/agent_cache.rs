//! Callers pass the same few `user_agent` objects again and again. These are known by their identity,
//! so that no name need be read or looked up. A busy file remembers the choice of groups for each,
//! and a thread remembers its latest crawler for the files that are new.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::OnceLock;

use pyo3::prelude::*;

use super::arguments::{LONGEST_CACHED, agent_of, bytes_of, is_immutable};
use crate::crawlers::{Agent, is_set_or_list};
use crate::robots::GroupSetId;

/// What a file says to one crawler.
pub struct Known {
    /// To hold on to the object keeps any other from taking its address.
    user_agent: Py<PyAny>,
    choice: GroupSetId,
    pub crawl_delay: OnceLock<Option<f64>>,
}

type Slot = OnceLock<Known>;

#[derive(Default)]
pub struct AgentCache {
    first: Slot,
    /// Most files are asked for one crawler only, and never pay for these.
    others: OnceLock<Box<[Slot; 12]>>,
}

impl AgentCache {
    #[inline(always)]
    pub fn known(&self, user_agent: &Bound<'_, PyAny>) -> Option<&Known> {
        let is_it = |known: &&Known| known.user_agent.is(user_agent);
        Some(self.first.get()?)
            .filter(is_it)
            .or_else(|| self.others.get()?.iter().map_while(Slot::get).find(is_it))
    }

    #[inline(always)]
    pub fn find(&self, user_agent: &Bound<'_, PyAny>) -> Option<GroupSetId> {
        self.known(user_agent).map(|known| known.choice)
    }

    pub fn is_empty(&self) -> bool {
        self.first.get().is_none()
    }

    /// Does nothing once all slots are taken.
    pub fn remember(&self, user_agent: &Bound<'_, PyAny>, choose: impl FnOnce() -> GroupSetId) {
        let free = match self.first.get() {
            None => Some(&self.first),
            Some(_) => {
                self.others.get_or_init(Box::default).iter().find(|slot| slot.get().is_none())
            }
        };
        if let Some(slot) = free
            && can_be_kept(user_agent)
        {
            slot.get_or_init(|| Known {
                user_agent: user_agent.clone().unbind(),
                choice: choose(),
                crawl_delay: OnceLock::new(),
            });
        }
    }
}

fn can_be_kept(user_agent: &Bound<'_, PyAny>) -> bool {
    is_immutable(user_agent) && user_agent.len().is_ok_and(|length| length <= LONGEST_CACHED)
}

struct Latest {
    user_agent: Py<PyAny>,
    agent: Rc<Agent>,
    is_set_or_list: OnceCell<bool>,
}

thread_local! {
    static LATEST: RefCell<Option<Latest>> = const { RefCell::new(None) };
}

#[inline(always)]
fn read_latest<T>(user_agent: &Bound<'_, PyAny>, read: impl FnOnce(&Latest) -> T) -> Option<T> {
    LATEST
        .with_borrow(|latest| latest.as_ref().filter(|one| one.user_agent.is(user_agent)).map(read))
}

/// The crawler, if this is the very object that [`remembered_agent`] last kept on this thread.
#[inline(always)]
pub fn latest_agent(user_agent: &Bound<'_, PyAny>) -> Option<Rc<Agent>> {
    read_latest(user_agent, |latest| latest.agent.clone())
}

/// As [`agent_of`], and makes it the thread's latest crawler.
#[inline(always)]
pub fn remembered_agent(user_agent: &Bound<'_, PyAny>) -> PyResult<Rc<Agent>> {
    latest_agent(user_agent).map_or_else(|| make_latest(user_agent), Ok)
}

#[inline(never)]
fn make_latest(user_agent: &Bound<'_, PyAny>) -> PyResult<Rc<Agent>> {
    let agent = agent_of(user_agent)?;
    if can_be_kept(user_agent) {
        let user_agent = user_agent.clone().unbind();
        LATEST.set(Some(Latest {
            user_agent,
            agent: agent.clone(),
            is_set_or_list: OnceCell::new(),
        }));
    }
    Ok(agent)
}

/// The crawler, if `user_agent` is a valid name or header, and no set or list of names.
#[inline(always)]
pub fn single_agent(user_agent: &Bound<'_, PyAny>) -> Option<Rc<Agent>> {
    let agent = remembered_agent(user_agent).ok()?;
    let is_several = || bytes_of(user_agent).is_none_or(|text| is_set_or_list(&text));
    let known = read_latest(user_agent, |latest| *latest.is_set_or_list.get_or_init(is_several));
    (!known?).then_some(agent)
}

/// Whether this is the very object for which [`single_agent`] last gave a crawler on this thread.
#[inline(always)]
pub fn is_latest_single_agent(user_agent: &Bound<'_, PyAny>) -> bool {
    read_latest(user_agent, |latest| latest.is_set_or_list.get() == Some(&false)) == Some(true)
}
