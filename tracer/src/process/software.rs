//! A [`Process`] on the software machine.

use super::on_demand::OnDemand;
use super::{Footprint, Process, ProcessRegisters, Resume, Stop};
use crate::software::{Access, Computer, Pause, Silent, Span};
use crate::{Error, Interrupt, Memory, Program, Result, interrupt};
use garter_runtime::abi::{Address, Machine};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Between looks at the interrupt.
const SLICE: Span = Span::Blocks(20_000);
const PAGE_COPY: Duration = Duration::from_nanos(1500);

struct Emulated {
    computer: Mutex<Computer>,
    on_demand: OnDemand,
}

pub fn launch(program: &Program) -> Result<Arc<dyn Process>> {
    Ok(Emulated::of(Computer::load(program.executable())?, OnDemand::of(program)))
}

impl Emulated {
    fn of(computer: Computer, on_demand: OnDemand) -> Arc<dyn Process> {
        Arc::new(Emulated { computer: Mutex::new(computer), on_demand })
    }

    fn lock(&self) -> MutexGuard<'_, Computer> {
        self.computer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn map(&self, computer: &mut Computer, address: Address) -> bool {
        let is_absent = computer.read(address, &mut [0]) == 0;
        if is_absent {
            let (bytes, is_writable) = self.on_demand.mapping_for(address);
            computer.map(bytes, if is_writable { Access::Write } else { Access::Read });
        }
        is_absent
    }

    fn run(&self, computer: &mut Computer, how: Resume, interrupt: &Interrupt) -> Result<Stop> {
        if let Resume::WithFault = how {
            for address in self.on_demand.signal_frame(computer.registers().0.rsp) {
                self.map(computer, address);
            }
            computer.deliver_fault().then_some(()).ok_or(Error::Killed)?;
        }
        let (is_single, mut interrupted_at) = (matches!(how, Resume::OneInstruction), None);
        loop {
            match computer.run(if is_single { Span::OneInstruction } else { SLICE }, &mut Silent)? {
                Pause::Done if is_single => return Ok(Stop::Trap),
                Pause::Done if interrupt.is_raised() => {
                    if interrupted_at.get_or_insert_with(Instant::now).elapsed()
                        > interrupt::PATIENCE
                    {
                        return Ok(Stop::Stuck);
                    }
                }
                Pause::Done => {}
                Pause::Trap => return Ok(Stop::Trap),
                Pause::Fault(Some(at)) if self.on_demand.has(at) && self.map(computer, at) => {}
                Pause::Fault(_) => return Ok(Stop::Fault),
                Pause::Exited(_) => return Err(Error::Killed),
            }
        }
    }
}

impl Process for Emulated {
    fn machine(&self) -> Machine {
        Machine::Software
    }

    fn registers(&self) -> Result<ProcessRegisters> {
        let (general, flags) = self.lock().registers();
        Ok(ProcessRegisters { general, flags })
    }

    fn set_registers(&self, registers: &ProcessRegisters) -> Result<()> {
        self.lock().set_registers(&registers.general, registers.flags);
        Ok(())
    }

    fn resume(&self, how: Resume, interrupt: &Interrupt) -> Result<Stop> {
        self.run(&mut self.lock(), how, interrupt)
    }

    fn fork(&self) -> Result<Arc<dyn Process>> {
        Ok(Emulated::of(self.lock().fork(), self.on_demand))
    }

    fn read_mapped(&self, address: Address, bytes: &mut [u8]) -> Result<usize> {
        Ok(self.lock().read(address, bytes))
    }

    fn write(&self, address: Address, bytes: &[u8]) -> Result<()> {
        let cause = || std::io::Error::other("nothing is mapped there");
        let is_written = self.lock().write(address, bytes);
        is_written
            .then_some(())
            .ok_or_else(|| Error::System { action: "write to the program", cause: cause() })
    }

    fn patch(&self, patches: &[(Address, Vec<u8>)]) -> Result<()> {
        patches.iter().try_for_each(|(address, bytes)| self.write(*address, bytes))
    }

    fn ensure_mapped(&self, address: Address) -> Result<bool> {
        Ok(self.map(&mut self.lock(), address))
    }

    fn is_alive(&self) -> bool {
        true
    }

    fn processor_time(&self) -> Option<Duration> {
        None
    }

    fn footprint(&self) -> Footprint {
        let (resident, faulted) = self.lock().pages();
        Footprint { faulted, resident, charged: 0, fault_cost: PAGE_COPY.mul_f64(faulted as f64) }
    }

    fn take_writes(&self, take: &mut dyn FnMut(Address, u64)) -> bool {
        self.lock().take_writes(take);
        true
    }
}

impl Memory for Emulated {
    fn read(&self, address: Address, bytes: &mut [u8]) -> usize {
        self.on_demand.read(self, address, bytes)
    }
}
