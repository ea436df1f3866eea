//! Encodes instructions at their final addresses, and fills in jumps once their targets are known.
//!
//! Every jump takes a 32-bit distance. Code is then laid out in one pass, and a step site's jump
//! has the fixed size that the tracer patches.

use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::PROGRAM_CODE;
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(usize);

pub struct Assembler {
    encoder: Encoder,
    here: u32,
    labels: Vec<Option<u32>>,
    fixups: Vec<Fixup>,
}

/// The last four bytes of the instruction that ends at `end`.
struct Fixup {
    end: u32,
    target: Label,
    relative: bool,
}

/// Encodes one instruction: `op!(assembler, Add_r64_rm64, RAX, RCX)`.
macro_rules! op {
    ($assembler:expr, $code:ident) => {
        $assembler.encode(Ok(iced_x86::Instruction::with(iced_x86::Code::$code)))
    };
    ($assembler:expr, $code:ident, $a:expr) => {
        $assembler.encode(iced_x86::Instruction::with1(iced_x86::Code::$code, $a))
    };
    ($assembler:expr, $code:ident, $a:expr, $b:expr) => {
        $assembler.encode(iced_x86::Instruction::with2(iced_x86::Code::$code, $a, $b))
    };
}
pub(super) use op;

/// `[base + offset]`
pub fn at(base: Register, offset: impl Into<i64>) -> MemoryOperand {
    let offset = offset.into();
    MemoryOperand::with_base_displ_size(base, offset, u32::from(offset != 0))
}

/// `[base + index * scale + offset]`
pub fn indexed(base: Register, index: Register, scale: u32, offset: i64) -> MemoryOperand {
    let offset_bytes = if base == Register::None { 8 } else { u32::from(offset != 0) };
    MemoryOperand::with_base_index_scale_displ_size(base, index, scale, offset, offset_bytes)
}

/// A variable of the runtime.
pub fn global(address: Address) -> MemoryOperand {
    MemoryOperand::with_base_displ(Register::RIP, address.0 as i64)
}

impl Assembler {
    pub fn new() -> Assembler {
        let here = PROGRAM_CODE.0 as u32;
        Assembler { encoder: Encoder::new(64), here, labels: Vec::new(), fixups: Vec::new() }
    }

    pub fn here(&self) -> u32 {
        self.here
    }

    pub fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        let length =
            instruction.and_then(|instruction| self.encoder.encode(&instruction, self.here.into()));
        self.here += length.expect("the emitter asks only for instructions that exist") as u32;
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn label_at(&mut self, address: u32) -> Label {
        self.labels.push(Some(address));
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = Some(self.here);
    }

    pub fn is_bound(&self, label: Label) -> bool {
        self.labels[label.0].is_some()
    }

    /// A jump or call with a `rel32` operand.
    pub fn branch(&mut self, code: Code, target: Label) {
        self.encode(Instruction::with_branch(code, self.here.into()));
        self.fixups.push(Fixup { end: self.here, target, relative: true });
    }

    pub fn jump(&mut self, target: Label) {
        self.branch(Code::Jmp_rel32_64, target);
    }

    pub fn store_address(&mut self, to: MemoryOperand, target: Label) {
        op!(self, Mov_rm64_imm32, to, 0);
        self.fixups.push(Fixup { end: self.here, target, relative: false });
    }

    pub fn align(&mut self, bytes: u32) {
        while !self.here.is_multiple_of(bytes) {
            op!(self, Int3);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        let mut code = self.encoder.take_buffer();
        for Fixup { end, target, relative } in self.fixups {
            let address = self.labels[target.0].expect("every label that is used gets bound");
            let operand = if relative { address.wrapping_sub(end) } else { address };
            let end = (end - PROGRAM_CODE.0 as u32) as usize;
            code[end - 4..end].copy_from_slice(&operand.to_le_bytes());
        }
        code
    }
}
