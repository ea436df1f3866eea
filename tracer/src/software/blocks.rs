//! Decodes code as it is reached, a block at a time, and runs it.
//!
//! A block starts wherever a jump has led. It goes on past conditional jumps, and through direct jumps
//! and calls, since going from one block to another costs more than going from one op to the next.

use super::Span;
use super::cpu::{Cpu, Halt};
use super::decode;
use super::memory::Memory;
use super::op::{HALTED, Op};
use garter_runtime::abi::Address;
use iced_x86::{FlowControl, Mnemonic};
use rustc_hash::FxHashMap;

const LONGEST_BLOCK: usize = 48;
const RECENT_BLOCKS: usize = 2048;

pub struct Blocks {
    /// Each block ends with a jump, and one more op follows the last.
    ops: Vec<Op>,
    /// By its address, and whether it is just one instruction.
    starts: FxHashMap<(Address, bool), usize>,
    /// In front of `starts`, by the address's low bits.
    recent: Box<[(Address, usize); RECENT_BLOCKS]>,
    is_journalled: bool,
}

impl Blocks {
    pub fn new(is_journalled: bool) -> Blocks {
        // Each slot starts with an address that does not belong in it.
        let recent = Box::new(std::array::from_fn(|slot| (Address(slot as u64 + 1), 0)));
        Blocks { ops: Vec::new(), starts: FxHashMap::default(), recent, is_journalled }
    }

    pub fn run(&mut self, cpu: &mut Cpu, span: Span) -> Option<Halt> {
        let (mut address, mut left) = match span {
            Span::OneInstruction => (self.run_new(cpu, cpu.rip, true), 0),
            Span::Blocks(count) => (cpu.rip, count),
        };
        while left > 0 {
            left -= 1;
            let (known, start) = self.recent[address.0 as usize % RECENT_BLOCKS];
            address = match &self.ops[start..] {
                ops @ [first, ..] if known == address => (first.run)(cpu, ops),
                _ if cpu.halt.is_some() => break,
                _ => self.run_new(cpu, address, false),
            };
        }
        if cpu.halt.is_none() {
            cpu.rip = address;
        }
        cpu.halt.take()
    }

    #[cold]
    fn run_new(&mut self, cpu: &mut Cpu, address: Address, is_single: bool) -> Address {
        let known = self.starts.get(&(address, is_single)).copied();
        let Some(start) = known.or_else(|| self.decode(&cpu.memory, address, is_single)) else {
            (cpu.rip, cpu.halt) = (address, Some(Halt::PageFault(address)));
            return HALTED;
        };
        if !is_single {
            self.recent[address.0 as usize % RECENT_BLOCKS] = (address, start);
        }
        (self.ops[start].run)(cpu, &self.ops[start..])
    }

    /// Returns where the block's ops start. `None` if there is no code at `first`.
    fn decode(&mut self, memory: &Memory, first: Address, is_single: bool) -> Option<usize> {
        decode::fetch(memory, first)?;
        let (start, mut address) = (self.ops.len(), first);
        for _ in 0..if is_single { 1 } else { LONGEST_BLOCK } {
            let Some(instruction) = decode::fetch(memory, address) else { break };
            address = Address(instruction.next_ip());
            let is_direct_call = instruction.is_call_near();
            if is_direct_call || instruction.is_jmp_short_or_near() {
                address = Address(instruction.near_branch_target());
                let call = || decode::call_onward(&instruction, self.is_journalled);
                self.ops.extend(is_direct_call.then(call));
            } else if instruction.mnemonic() != Mnemonic::Nop {
                self.ops.push(decode::op(&instruction, self.is_journalled));
                let flow = instruction.flow_control();
                if !matches!(flow, FlowControl::Next | FlowControl::ConditionalBranch) {
                    break;
                }
            }
        }
        self.ops.extend([decode::jump_to(address); 2]);
        self.starts.insert((first, is_single), start);
        Some(start)
    }
}

impl Default for Blocks {
    fn default() -> Blocks {
        Blocks::new(false)
    }
}
