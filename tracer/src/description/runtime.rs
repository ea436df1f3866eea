//! Where an executable's runtime keeps its variables and tables, and what its codes stand for.

use super::records::{Reader, bytes_of};
use super::text::{Description, wrong};
use crate::Result;
use garter_runtime::abi::{
    Address, BlockRecord, BlockUse, Coded, Event, EventKind, Phase, State, Verdict,
};

const REGISTER_COUNT: u64 = 16;

pub struct Runtime {
    pub state: Address,
    pub state_reader: Reader<State>,
    pub data: Address,
    pub stack_bottom: Address,
    pub births: Address,
    pub marks: Address,
    pub forwards: Address,
    pub worklist: Address,
    pub remembered: Address,
    pub lines: Address,
    pub blocks: Address,
    pub block_reader: Reader<BlockRecord>,
    /// Standard output, then standard error, each in a ring of `stream_bytes`.
    pub streams: [Address; 2],
    pub stream_bytes: u64,
    /// Where the program's registers are kept during a service that preserves them.
    pub saved_registers: Address,
    /// The variables that compiled code reads, with the names that a listing gives them.
    pub labels: Vec<(Address, &'static str)>,
    /// The symbols of the services that a collection can happen in.
    pub collecting_services: Vec<String>,
    /// Registers are given by their DWARF numbers.
    pub top_register: usize,
    pub births_register: usize,
    /// At a step of the program: its value, its slot, and what that held.
    pub step_registers: [usize; 3],
    /// By this build's [`EventKind`]: the register of each field, or `None` if the executable has none.
    event_registers: Vec<[Option<usize>; 3]>,
    phases: Vec<Option<Phase>>,
    block_uses: Vec<Option<BlockUse>>,
    verdicts: Vec<Option<Verdict>>,
}

impl Runtime {
    pub fn new(description: Description) -> Result<Runtime> {
        let state = description.address("state")?;
        let variable = |name: &str| -> Result<Address> {
            Ok(state.plus_bytes(bytes_of(description, &format!("State.{name}"))?.start as i64))
        };
        let register =
            |name: &str| description.number(&format!("registers.{name}"), REGISTER_COUNT);
        let registers = |name: &str| -> Result<[usize; 3]> {
            Ok(description
                .numbers(&format!("registers.{name}"), REGISTER_COUNT)?
                .map(|it| it as usize))
        };
        let carriers = registers("event")?;
        let event_registers = |(name, kind): &(&str, EventKind)| {
            let theirs = description.text(&format!("event.{name}")).unwrap_or_default();
            [0, 1, 2].map(|index| {
                let field = kind.fields().get(index)?;
                carriers.get(theirs.split_whitespace().position(|it| it == *field)?).copied()
            })
        };
        let stream_bytes = Some(description.number("stream_bytes", 1 << 28)?).filter(|&it| it > 0);
        Ok(Runtime {
            state,
            state_reader: Reader::new(description, "State")?,
            data: description.address("data")?,
            stack_bottom: description.address("stack_bottom")?,
            births: description.address("births")?,
            marks: description.address("marks")?,
            forwards: description.address("forwards")?,
            worklist: description.address("worklist")?,
            remembered: description.address("remembered")?,
            lines: description.address("lines")?,
            blocks: description.address("blocks")?,
            block_reader: Reader::new(description, "BlockRecord")?,
            streams: [description.address("output")?, description.address("errors")?],
            stream_bytes: stream_bytes.ok_or_else(|| wrong("stream_bytes"))?,
            saved_registers: variable("registers")?,
            labels: vec![
                (variable("limit")?, "heap_limit"),
                (variable("spaces.barrier_floor")?, "barrier_floor"),
                (variable("stack_limit")?, "stack_limit"),
            ],
            collecting_services: description
                .words("collecting_services")?
                .map(String::from)
                .collect(),
            top_register: register("top")? as usize,
            births_register: register("births")? as usize,
            step_registers: registers("step")?,
            event_registers: EventKind::VARIANTS.iter().map(event_registers).collect(),
            phases: description.codes()?,
            block_uses: description.codes()?,
            verdicts: description.codes()?,
        })
    }

    /// `None` if the registers, by their DWARF numbers, hold no such event.
    pub fn event(&self, kind: EventKind, registers: &[u64; 16]) -> Option<Event> {
        let mut words = [0; 3];
        for (index, field) in kind.fields().iter().enumerate() {
            let word = registers[self.event_registers[kind as usize][index]?];
            words[index] = if *field == "phase" { self.phase(word)?.code().into() } else { word };
        }
        Event::decode(kind, words)
    }

    pub fn phase(&self, code: u64) -> Option<Phase> {
        *self.phases.get(code as usize)?
    }

    pub fn block_use(&self, code: u32) -> Option<BlockUse> {
        *self.block_uses.get(code as usize)?
    }

    pub fn verdict(&self, code: u64) -> Option<Verdict> {
        *self.verdicts.get(code as usize)?
    }

    /// The DWARF number of the register that is saved at `address`, if one is.
    pub fn register_at(&self, address: Address) -> Option<usize> {
        Some(address.words_from(self.saved_registers))
            .filter(|&it| it < REGISTER_COUNT)
            .map(|it| it as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_and_phases_are_known_by_their_names() {
        let changes = "event.Begin = old_top phase\nnames.Phase = Compact Polish Mark";
        let text = format!("{}{changes}", Description::FORMAT_1);
        let runtime = Runtime::new(Description::parse(&text).description()).unwrap();
        let begin = |phase| {
            let mut registers = [0; 16];
            (registers[5], registers[4]) = (64, phase);
            runtime.event(EventKind::Begin, &registers)
        };
        assert_eq!(begin(2), Some(Event::Begin { phase: Phase::Mark, old_top: Address(64) }));
        assert_eq!((begin(1), begin(3)), (None, None));
    }
}
