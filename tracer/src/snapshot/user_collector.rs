//! What the runtime has noted about a collector of the user's own.

use super::{Object, Snapshot};
use crate::Step;
use garter_runtime::abi::{Activity, Address, Birth, Value, Verdict};

/// Its latest call, and the runtime's check of it.
#[derive(Clone, Copy, Debug)]
pub struct UserCall {
    /// What `alloc` was asked for last, and what it answered.
    pub asked_words: u64,
    pub answer: Value,
    /// Whether this collection has called `phase` yet.
    pub has_named_phase: bool,
    /// As the latest check found it.
    pub live_words: u64,
    /// The step whose heap the check compares with.
    pub baseline_step: Step,
    pub verdict: Option<Verdict>,
}

/// A GC word as such a collector uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GcWord {
    pub is_marked: bool,
    /// From the heap's start. Zero is also what a word with no forwarding address has.
    pub forward_bytes: i64,
}

impl Snapshot {
    pub fn user_call(&self) -> UserCall {
        let user = &self.moment.state.user;
        let verdict = user.audit.verdict.checked_sub(1);
        UserCall {
            asked_words: user.asked_words,
            answer: user.answer,
            has_named_phase: user.phase_name != Value(0),
            live_words: user.audit.live_words,
            baseline_step: user.audit.baseline_step,
            verdict: verdict.and_then(|code| self.program.runtime.verdict(code)),
        }
    }

    pub fn activity(&self) -> Activity {
        self.moment.state.activity
    }

    /// This state with `object` known to have moved to `to`, if its copy is still there.
    ///
    /// When a collection ends, the runtime takes an object to be wherever the pointers to it lead.
    pub fn with_move(&self, object: Object, to: Address) -> Option<Snapshot> {
        self.object_at(object.address).filter(|it| it.id == object.id && !it.has_moved)?;
        let end = to.plus_words(object.shape.words());
        if self.shape_at(to)? != object.shape || self.objects_between(to, end).next().is_some() {
            return None;
        }
        let [old, new] = [object.address, to].map(|at| self.presence_word(at));
        let birth: Birth = self.read(old)?;
        let left = Birth { site: birth.site | Birth::HAS_MOVED, ..birth };
        Some(self.with_word(new, bytemuck::cast(birth)).with_word(old, bytemuck::cast(left)))
    }

    /// Of the object at `object`.
    pub fn gc_word(&self, object: Address) -> Option<GcWord> {
        self.value_at(self.encoding().gc_word(object)?).map(GcWord::of)
    }

    /// Whether `word` looks like a pointer, but one so low that it must be a GC word with its mark set.
    pub fn is_marked_gc_word(&self, word: Value) -> bool {
        self.encoding().target(word).is_some_and(|target| target < self.program.runtime.data)
    }

    /// The address that such a collector means by `number`.
    pub fn numbered_address(&self, number: Value) -> Option<Address> {
        Some(self.encoding().heap_start.plus_bytes(self.encoding().as_number(number)?))
    }
}

impl GcWord {
    pub fn of(word: Value) -> GcWord {
        GcWord { is_marked: word.0 & 1 == 1, forward_bytes: word.0 as i64 >> 1 }
    }
}
